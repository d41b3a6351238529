"""People who may sign in. An account is disabled, never deleted, so that histories keep their meaning."""

from collections.abc import Sequence
from enum import StrEnum

from sqlalchemy import Double
from sqlmodel import Field, Session, col, delete, select
from werkzeug.security import generate_password_hash

from foilsmith.core.errors import InputError
from foilsmith.core.wording import name_key
from foilsmith.storage.database import advisory_lock, now, require
from foilsmith.storage.errors import ConflictError, NotFoundError
from foilsmith.storage.tables import _NO_REUSE, Numbered, _choice, _owner

MAX_NAME_LENGTH = 100
MIN_PASSWORD_LENGTH = 10
MAX_PASSWORD_LENGTH = 1000


class Role(StrEnum):
    ADMINISTRATOR = "administrator"
    EDITOR = "editor"


class Purpose(StrEnum):
    API = "api"
    BROWSER = "browser"  # one sign-in
    SETUP = "setup"  # the link that creates the first administrator


class Account(Numbered, table=True):
    __table_args__ = _NO_REUSE

    name: str
    name_key: str = Field(unique=True)
    role: Role = Field(sa_type=_choice(Role))
    password_hash: str = Field(repr=False)
    enabled: bool = True
    created_at: float = Field(sa_type=Double)

    @property
    def is_administrator(self) -> bool:
        return self.role == Role.ADMINISTRATOR


class Token(Numbered, table=True):
    """A random secret, of which only the hash is kept."""

    __table_args__ = _NO_REUSE

    account_id: int | None = _owner("account", default=None, index=True)
    purpose: Purpose = Field(sa_type=_choice(Purpose))
    name: str = ""
    digest: str = Field(unique=True, repr=False)
    created_at: float = Field(sa_type=Double)
    used_at: float | None = Field(default=None, sa_type=Double)


def acting(session: Session) -> Account | None:
    """Who is signed in; nobody for a command or a worker. See `permissions.seen_by`."""
    account: Account | None = session.info.get("account")
    return account


def tidy_name(text: str) -> str:
    name = " ".join(text.split())
    if not 0 < len(name) <= MAX_NAME_LENGTH or not name.isprintable():
        raise InputError(f"A name must be 1 to {MAX_NAME_LENGTH} characters of text.")
    return name


def _hash(password: str) -> str:
    if not MIN_PASSWORD_LENGTH <= len(password) <= MAX_PASSWORD_LENGTH:
        raise InputError(
            f"A password needs at least {MIN_PASSWORD_LENGTH} characters, and at most {MAX_PASSWORD_LENGTH}."
        )
    return generate_password_hash(password)


def find_account(session: Session, name: str) -> Account | None:
    return session.exec(select(Account).where(Account.name_key == name_key(name))).first()


def account_named(session: Session, name: str) -> Account:
    account = find_account(session, name)
    if account is None:
        raise NotFoundError(f'There is no account named "{name}".')
    return account


def list_accounts(session: Session) -> Sequence[Account]:
    return session.exec(select(Account).order_by(Account.name_key)).all()


def administrators(session: Session, *, lock: bool = False) -> Sequence[Account]:
    query = select(Account).where(Account.role == Role.ADMINISTRATOR, Account.enabled)
    return session.exec(query.with_for_update() if lock else query).all()


def create_account(session: Session, name: str, password: str, role: Role) -> Account:
    name = tidy_name(name)
    advisory_lock(session)
    if find_account(session, name):
        raise ConflictError(f'An account named "{name}" exists already.')
    account = Account(
        name=name, name_key=name_key(name), role=role, password_hash=_hash(password), created_at=now(session)
    )
    session.add(account)
    if account.is_administrator:
        session.exec(delete(Token).where(col(Token.purpose) == Purpose.SETUP))
    session.flush()
    return account


def change_account(
    session: Session,
    account_id: int,
    *,
    role: Role | None = None,
    enabled: bool | None = None,
    password: str | None = None,
    spared_digest: str = "",
) -> Account:
    """Disabling it, or a new password, ends its sign-ins and API tokens, but for one that may be spared."""
    in_charge = [each.id for each in administrators(session, lock=True)]
    account = require(session, Account, account_id, lock=True)
    if in_charge == [account_id] and (role == Role.EDITOR or enabled is False):
        raise ConflictError(f"{account.name} is the only administrator. Appoint another first.")
    its_tokens = delete(Token).where(col(Token.account_id) == account_id)
    account.role = role or account.role
    if password is not None:
        account.password_hash = _hash(password)
        session.exec(its_tokens.where(col(Token.digest) != spared_digest))
    if enabled is not None:
        account.enabled = enabled
    if not account.enabled:
        session.exec(its_tokens)
    return account
