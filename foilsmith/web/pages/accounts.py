"""Everyone's accounts, for administrators; and one's own password and tokens."""

from flask import Blueprint, g, render_template, request, url_for
from flask.typing import ResponseReturnValue

from foilsmith.core.errors import InputError
from foilsmith.storage import accounts, tokens
from foilsmith.storage.accounts import Account
from foilsmith.storage.database import require
from foilsmith.storage.errors import ConflictError
from foilsmith.web import access
from foilsmith.web.access import administrators_only
from foilsmith.web.context import account, database
from foilsmith.web.inputs import AccountChange, Named, NewAccount, PasswordChange
from foilsmith.web.pages.forms import done, read, shows_errors_on

blueprint = Blueprint("accounts", __name__, url_prefix="/accounts")
profile = Blueprint("profile", __name__, url_prefix="/profile")


@blueprint.get("")
@administrators_only
def index() -> ResponseReturnValue:
    with database().read() as session:
        return render_template("accounts.html", accounts=accounts.list_accounts(session))


@blueprint.post("")
@administrators_only
@shows_errors_on(index)
def create() -> ResponseReturnValue:
    wanted = read(NewAccount, request.form)
    with database().write() as session:
        added = accounts.create_account(session, wanted.name, wanted.password, wanted.role)
    return done(url_for(".index"), f"{added.name} can now sign in.")


@blueprint.post("/<int:account_id>")
@administrators_only
@shows_errors_on(index)
def change(account_id: int) -> ResponseReturnValue:
    changed = access.change_account(account_id, read(AccountChange, request.form))
    demoted = changed.id == account().id and not changed.is_administrator
    return done(
        url_for("profile.show" if demoted else ".index"), f"The account of {changed.name} is updated."
    )


@profile.get("")
def show() -> ResponseReturnValue:
    with database().read() as session:
        return render_template("profile.html", tokens=tokens.list_api_tokens(session, account()))


@profile.post("/password")
@shows_errors_on(show)
def change_password() -> ResponseReturnValue:
    wanted = read(PasswordChange, request.form)
    if wanted.new != request.form.get("again"):
        raise InputError("The two new passwords differ.")
    access.change_own_password(wanted.current, wanted.new)
    return done(
        url_for(".show"), "Your password is changed. Other browsers are signed out, and your tokens revoked."
    )


@profile.post("/tokens")
@shows_errors_on(show)
def create_token() -> ResponseReturnValue:
    name = accounts.tidy_name(read(Named, request.form).name)
    with database().write() as session:
        require(session, Account, account().id, lock=True)
        held = [token for token, _ in tokens.list_api_tokens(session, account())]
        if any((token.account_id, token.name) == (account().id, name) for token in held):  # as on a reload
            raise ConflictError(f'You have a token for "{name}" already. If it is lost, revoke it first.')
        _, g.new_secret = tokens.issue_api_token(session, account(), name)
    return show()  # not a redirect, which would have to carry the secret in a cookie


@profile.post("/tokens/<int:token_id>/revoke")
@shows_errors_on(show)
def revoke_token(token_id: int) -> ResponseReturnValue:
    with database().write() as session:
        tokens.revoke_api_token(session, token_id, account())
    return done(url_for(".show"), "The token is revoked.")
