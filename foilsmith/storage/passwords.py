"""Checking a password, with a limit on guesses."""

import math
import secrets
from functools import cache

from sqlalchemy import Double
from sqlmodel import Field, Session, col, delete, select
from werkzeug.security import check_password_hash, generate_password_hash

from foilsmith.core.errors import FoilsmithError
from foilsmith.core.wording import name_key
from foilsmith.storage.accounts import Account, find_account
from foilsmith.storage.database import Database, advisory_lock, now
from foilsmith.storage.tables import Numbered
from foilsmith.storage.tokens import digest

WINDOW_SECONDS = 15 * 60
# Tightest for one name from one address, so that a stranger elsewhere cannot cheaply lock its owner out.
MAX_FOR_PAIR = 5
MAX_FOR_ADDRESS = 30
MAX_FOR_NAME = 50


class ThrottledError(FoilsmithError):
    def __init__(self, seconds: float) -> None:
        self.seconds = math.ceil(seconds)
        super().__init__(f"Too many wrong passwords. Try again in {math.ceil(seconds / 60)} min.")


class SignInAttempt(Numbered, table=True):
    __tablename__ = "sign_in_attempt"

    name_digest: str  # hashed, because people type passwords into the wrong box
    address: str
    created_at: float = Field(sa_type=Double, index=True)


@cache
def _decoy_hash() -> str:
    return generate_password_hash(secrets.token_hex())


def _count_attempt(session: Session, name: str, address: str) -> None:
    advisory_lock(session)
    time = now(session)
    session.exec(delete(SignInAttempt).where(col(SignInAttempt.created_at) <= time - WINDOW_SECONDS))
    by_name = col(SignInAttempt.name_digest) == digest(name_key(name))
    by_address = col(SignInAttempt.address) == address
    newest_first = select(SignInAttempt.created_at).order_by(col(SignInAttempt.created_at).desc())
    limits = ((by_name & by_address, MAX_FOR_PAIR), (by_address, MAX_FOR_ADDRESS), (by_name, MAX_FOR_NAME))
    for condition, limit in limits:
        if oldest := session.exec(newest_first.where(condition).offset(limit - 1).limit(1)).first():
            raise ThrottledError(oldest + WINDOW_SECONDS - time)
    session.add(SignInAttempt(name_digest=digest(name_key(name)), address=address, created_at=time))


def forgive_attempts(session: Session, name: str, address: str | None = None) -> None:
    attempts = delete(SignInAttempt).where(col(SignInAttempt.name_digest) == digest(name_key(name)))
    session.exec(attempts if address is None else attempts.where(col(SignInAttempt.address) == address))


def verify_password(database: Database, name: str, password: str, address: str) -> Account | None:
    """An attempt is counted before it is checked, so that guesses made at once are limited too."""
    with database.write() as session:
        _count_attempt(session, name, address)
        account = find_account(session, name)
    # An unknown name takes as long to refuse as a wrong password.
    right = check_password_hash(account.password_hash if account else _decoy_hash(), password)
    if not (account and account.enabled and right):
        return None
    with database.write() as session:
        forgive_attempts(session, name, address)
    return account
