"""Accounts and API tokens."""

from typing import Any

from pydantic import Field

from foilsmith.storage import accounts, tokens
from foilsmith.storage.accounts import Role
from foilsmith.web import access
from foilsmith.web.access import administrators_only
from foilsmith.web.api.routing import route
from foilsmith.web.api.shapes import NO_CONTENT, Output, PageOf, Time, present_list
from foilsmith.web.context import account, database
from foilsmith.web.inputs import AccountChange, Named, NewAccount, Paging, PasswordChange


class Account(Output):
    id: int
    name: str
    role: Role
    enabled: bool
    created_at: Time


class Token(Output):
    id: int
    name: str
    account_id: int
    created_at: Time
    used_at: Time | None


class IssuedToken(Token):
    secret: str = Field(description="Shown this once.")


@route("GET", "/me", Account)
def get_own_account() -> Account:
    """Get the account that the token belongs to."""
    return Account.model_validate(account())


@route("PUT", "/me/password", status=204)
def set_own_password(json: PasswordChange) -> tuple[str, int]:
    """Change your password, which signs you out of every browser and revokes your other tokens."""
    access.change_own_password(json.current, json.new)
    return NO_CONTENT


@route("GET", "/accounts", PageOf[Account])
@administrators_only
def list_accounts(query: Paging) -> dict[str, Any]:
    """List accounts. Administrators only."""
    with database().read() as session:
        return present_list(
            accounts.list_accounts(session), lambda row: row.id, query, Account.model_validate
        )


@route("POST", "/accounts", Account, 201)
@administrators_only
def create_account(json: NewAccount) -> tuple[Account, int]:
    """Add an account. Administrators only."""
    with database().write() as session:
        return Account.model_validate(
            accounts.create_account(session, json.name, json.password, json.role)
        ), 201


@route("PATCH", "/accounts/<int:account_id>", Account)
@administrators_only
def change_account(account_id: int, json: AccountChange) -> Account:
    """Change an account's role, disable it, or reset another's password and tokens. Administrators only."""
    return Account.model_validate(access.change_account(account_id, json))


@route("GET", "/tokens", PageOf[Token])
def list_tokens(query: Paging) -> dict[str, Any]:
    """List your tokens or, for an administrator, everyone's."""
    with database().read() as session:
        rows = [token for token, _ in tokens.list_api_tokens(session, account())]
    return present_list(rows, lambda token: token.id, query, Token.model_validate)


@route("POST", "/tokens", IssuedToken, 201)
def create_token(json: Named) -> tuple[IssuedToken, int]:
    """Make a token that acts as you."""
    with database().write() as session:
        token, secret = tokens.issue_api_token(session, account(), json.name)
    return IssuedToken(**token.model_dump(), secret=secret), 201


@route("DELETE", "/tokens/<int:token_id>", status=204)
def revoke_token(token_id: int) -> tuple[str, int]:
    """Revoke a token."""
    with database().write() as session:
        tokens.revoke_api_token(session, token_id, account())
    return NO_CONTENT
