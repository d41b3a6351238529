"""Who belongs to a bank, and with which right. `storage.permissions` says what follows from that."""

from collections.abc import Sequence
from enum import StrEnum

from sqlmodel import Field, Session, SQLModel, col, delete, select

from foilsmith.storage.accounts import Account
from foilsmith.storage.database import require
from foilsmith.storage.errors import NotFoundError
from foilsmith.storage.tables import Bank, _choice, _owner


class Right(StrEnum):
    """Each includes those before it."""

    VIEW = "view"
    EDIT = "edit"
    APPROVE = "approve"

    @property
    def and_above(self) -> list["Right"]:
        rights = list(Right)
        return rights[rights.index(self) :]


class Member(SQLModel, table=True):
    bank_id: int = _owner("bank", primary_key=True)
    account_id: int = _owner("account", primary_key=True, index=True)
    right: Right = Field(sa_type=_choice(Right))


def list_members(session: Session, bank_id: int) -> Sequence[tuple[Account, Right]]:
    require(session, Bank, bank_id)
    query = select(Account, col(Member.right)).join(Member).where(Member.bank_id == bank_id)
    return session.exec(query.order_by(Account.name_key)).all()


def set_member(session: Session, bank_id: int, account: Account, right: Right) -> None:
    require(session, Bank, bank_id, lock=True)
    session.merge(Member(bank_id=bank_id, account_id=account.id, right=right))


def remove_member(session: Session, bank_id: int, account: Account) -> None:
    bank = require(session, Bank, bank_id, lock=True)
    found = delete(Member).where(col(Member.bank_id) == bank_id, col(Member.account_id) == account.id)
    if not session.exec(found).rowcount:
        raise NotFoundError(f'{account.name} is no member of "{bank.name}".')


def set_shared(session: Session, bank_id: int, shared: bool) -> None:
    require(session, Bank, bank_id, lock=True).shared = shared


def manages(session: Session, bank_id: int, account: Account) -> bool:
    """Sharing a bank lets everyone approve, but not choose its members: anyone could lock the rest out."""
    member = session.get(Member, (bank_id, account.id))
    return account.is_administrator or (member is not None and member.right == Right.APPROVE)
