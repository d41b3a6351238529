"""Changes to a bank's members, as the pages and the API ask for them."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import Field
from sqlmodel import Session

from foilsmith.storage import accounts, members
from foilsmith.storage.database import require
from foilsmith.storage.errors import ConflictError, ForbiddenError
from foilsmith.storage.members import Right
from foilsmith.storage.tables import Bank
from foilsmith.web.context import account, database
from foilsmith.web.inputs import Input, Named


class MemberChange(Named):
    right: Right = Field(description="Each includes those before it.")


class Sharing(Input):
    shared: bool = Field(description="Whether every account may view, edit and approve.")


@contextmanager
def _managing(bank_id: int) -> Iterator[Session]:
    with database().write() as session:
        require(session, Bank, bank_id, lock=True)
        if not members.manages(session, bank_id, account()):
            raise ForbiddenError("Only a member who may approve, or an administrator, can do that.")
        yield session
        rights = [right for member, right in members.list_members(session, bank_id) if member.enabled]
        if Right.APPROVE not in rights and not account().is_administrator:
            raise ConflictError("You are the only member who may approve. Give another that right first.")


def set_member(bank_id: int, change: MemberChange) -> None:
    with _managing(bank_id) as session:
        members.set_member(session, bank_id, accounts.account_named(session, change.name), change.right)


def remove_member(bank_id: int, account_id: int) -> None:
    with _managing(bank_id) as session:
        members.remove_member(session, bank_id, require(session, accounts.Account, account_id))


def set_shared(bank_id: int, sharing: Sharing) -> None:
    with _managing(bank_id) as session:
        members.set_shared(session, bank_id, sharing.shared)
