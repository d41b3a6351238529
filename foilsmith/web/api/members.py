"""Who may work in a bank."""

from foilsmith.storage import banks, members
from foilsmith.storage.members import Right
from foilsmith.web import membership
from foilsmith.web.api.routing import route
from foilsmith.web.api.shapes import NO_CONTENT, Output
from foilsmith.web.context import database
from foilsmith.web.membership import MemberChange, Sharing


class Member(Output):
    account_id: int
    name: str
    right: Right


class Members(Sharing):
    items: list[Member]


@route("GET", "/banks/<int:bank_id>/members", Members)
def list_members(bank_id: int) -> Members:
    """List a bank's members, and say whether it is shared with everyone."""
    with database().read() as session:
        found, bank = members.list_members(session, bank_id), banks.get_bank(session, bank_id)
    items = [Member(account_id=account.id, name=account.name, right=right) for account, right in found]
    return Members(shared=bank.shared, items=items)


@route("POST", "/banks/<int:bank_id>/members", status=204)
def set_member(bank_id: int, json: MemberChange) -> tuple[str, int]:
    """Add a member by the account's name, or change their right."""
    membership.set_member(bank_id, json)
    return NO_CONTENT


@route("DELETE", "/banks/<int:bank_id>/members/<int:account_id>", status=204)
def remove_member(bank_id: int, account_id: int) -> tuple[str, int]:
    """Remove a member."""
    membership.remove_member(bank_id, account_id)
    return NO_CONTENT


@route("PUT", "/banks/<int:bank_id>/sharing", status=204)
def set_sharing(bank_id: int, json: Sharing) -> tuple[str, int]:
    """Open a bank to every account, or keep it to its members."""
    membership.set_shared(bank_id, json)
    return NO_CONTENT
