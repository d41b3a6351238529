"""Secrets that stand for an account: API tokens, browser sign-ins and the set-up link."""

import hashlib
import secrets
from collections.abc import Sequence

from sqlmodel import Field, Session, SQLModel, col, delete, select, update

from foilsmith.storage.accounts import Account, Purpose, Token, administrators, tidy_name
from foilsmith.storage.database import Database, advisory_lock, now, require
from foilsmith.storage.errors import ConflictError, NotFoundError

SIGN_IN_SECONDS = 14 * 24 * 3600  # since it was last used
_TOUCH_SECONDS = 300  # so that reading a page seldom needs the write lock


class SigningKey(SQLModel, table=True):
    """Signs cookies and CSRF tokens. It signs nobody in: a cookie must also hold a token."""

    __tablename__ = "signing_key"

    id: int = Field(default=1, primary_key=True)
    key: str = Field(repr=False)


def signing_key(session: Session) -> str:
    advisory_lock(session)
    row = session.get(SigningKey, 1) or SigningKey(key=secrets.token_hex(32))
    session.add(row)
    return row.key


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def _issue(session: Session, purpose: Purpose, account_id: int | None, name: str = "") -> tuple[Token, str]:
    secret = f"fs_{secrets.token_hex(24)}"
    token = Token(
        account_id=account_id, purpose=purpose, name=name, digest=digest(secret), created_at=now(session)
    )
    session.add(token)
    session.flush()
    return token, secret


def issue_api_token(session: Session, account: Account, name: str) -> tuple[Token, str]:
    """The token and its secret, which cannot be had again."""
    if not account.enabled:
        raise ConflictError(f'The account "{account.name}" is disabled.')
    return _issue(session, Purpose.API, account.id, tidy_name(name))


def issue_sign_in(session: Session, account: Account) -> str:
    lapsed = col(Token.used_at) < now(session) - SIGN_IN_SECONDS
    session.exec(delete(Token).where(col(Token.purpose) == Purpose.BROWSER, lapsed))
    token, secret = _issue(session, Purpose.BROWSER, account.id)
    token.used_at = token.created_at
    return secret


def issue_setup(session: Session) -> str | None:
    """A secret that replaces any earlier one, or None when there is an administrator already."""
    session.exec(delete(Token).where(col(Token.purpose) == Purpose.SETUP))
    return None if administrators(session) else _issue(session, Purpose.SETUP, None)[1]


def find_token(session: Session, secret: str, purpose: Purpose) -> Token | None:
    return session.exec(select(Token).where(Token.digest == digest(secret), Token.purpose == purpose)).first()


def spend_token(session: Session, secret: str, purpose: Purpose) -> bool:
    """Deletes a token. Of several callers with the same secret, one is told True."""
    found = delete(Token).where(col(Token.digest) == digest(secret), col(Token.purpose) == purpose)
    return bool(session.exec(found).rowcount)


def identify(database: Database, secret: str, purpose: Purpose) -> Account | None:
    with database.read() as session:
        token = find_token(session, secret, purpose)
        if token is None or token.account_id is None:
            return None
        account, time = require(session, Account, token.account_id), now(session)
    idle = time - (token.used_at or 0)
    if not account.enabled or (purpose == Purpose.BROWSER and idle > SIGN_IN_SECONDS):
        return None
    if idle > _TOUCH_SECONDS:
        with database.write() as session:
            session.exec(update(Token).where(col(Token.id) == token.id).values(used_at=time))
    return account


def list_api_tokens(session: Session, viewer: Account) -> Sequence[tuple[Token, str]]:
    """With their owners' names. An administrator sees everyone's."""
    query = select(Token, Account.name).join(Account).where(Token.purpose == Purpose.API)
    if not viewer.is_administrator:
        query = query.where(Token.account_id == viewer.id)
    return session.exec(query.order_by(col(Token.id))).all()


def revoke_api_token(session: Session, token_id: int, viewer: Account) -> None:
    token = require(session, Token, token_id, lock=True)
    if token.purpose != Purpose.API or not (viewer.is_administrator or token.account_id == viewer.id):
        raise NotFoundError(f"There is no token {token_id}.")
    session.delete(token)
