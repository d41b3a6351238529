"""Who may work in a bank."""

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from foilsmith.storage import accounts, banks, members
from foilsmith.storage.database import find
from foilsmith.storage.members import Right
from foilsmith.storage.tables import Bank
from foilsmith.web import membership
from foilsmith.web.context import account, database
from foilsmith.web.membership import MemberChange, Sharing
from foilsmith.web.pages.forms import done, read, shows_errors_on

blueprint = Blueprint("members", __name__, url_prefix="/banks/<int:bank_id>/members")


@blueprint.get("")
def index(bank_id: int) -> ResponseReturnValue:
    with database().read() as session:
        found = members.list_members(session, bank_id)
        inside = {member.id for member, _ in found}
        return render_template(
            "members.html",
            bank=banks.get_bank(session, bank_id),
            members=found,
            manages=members.manages(session, bank_id, account()),
            others=[
                each for each in accounts.list_accounts(session) if each.enabled and each.id not in inside
            ],
            rights=tuple(Right),
        )


def _back(bank_id: int, message: str) -> ResponseReturnValue:
    with database().read() as session:
        left = find(session, Bank, bank_id) is None
    return done(url_for("banks.index") if left else url_for(".index", bank_id=bank_id), message)


@blueprint.post("")
@shows_errors_on(index)
def change(bank_id: int) -> ResponseReturnValue:
    wanted = read(MemberChange, request.form)
    membership.set_member(bank_id, wanted)
    return _back(bank_id, f"{wanted.name} may now {wanted.right}.")


@blueprint.post("/<int:account_id>/remove")
@shows_errors_on(index)
def remove(bank_id: int, account_id: int) -> ResponseReturnValue:
    membership.remove_member(bank_id, account_id)
    return _back(bank_id, "The member is removed.")


@blueprint.post("/sharing")
@shows_errors_on(index)
def share(bank_id: int) -> ResponseReturnValue:
    wanted = read(Sharing, request.form)
    membership.set_shared(bank_id, wanted)
    return _back(bank_id, "The bank is shared with everyone." if wanted.shared else "The bank is private.")
