"""Who may see and change which row. Administrators and the command line may do anything.

A row belongs to a bank or to a person. A new table needs no rule here if its rows are deleted with a bank's
or a job's, directly or through other tables. Any other table is closed until it has a rule here.
"""

from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Table, case, event, exists, or_, true
from sqlalchemy.orm import ORMExecuteState
from sqlmodel import Session, SQLModel, select

from foilsmith.core.batching import batches
from foilsmith.core.jobs import MAX_ID
from foilsmith.storage import uploads
from foilsmith.storage.accounts import Account
from foilsmith.storage.database import Database, missing
from foilsmith.storage.errors import ForbiddenError
from foilsmith.storage.members import Member, Right
from foilsmith.storage.tables import Bank, BankSource, Job, ModelVersion, Schedule, Source, TrainedModel

_BATCH = 5000  # ids in one query


def _table(model: type[SQLModel]) -> Table:
    return SQLModel.metadata.tables[str(model.__tablename__)]


class _Person(NamedTuple):
    id: int
    name: str


def _ids(table: Table, account: _Person, right: Right) -> Any:
    return select(table.c.id).where(_condition(table, account, right)).correlate(None)


def allowed(table: Table, account: Account, right: Right) -> ColumnElement[bool]:
    """The condition that an editor has this right to a row of the table."""
    return _condition(table, _Person(account.id, account.name), right)


@lru_cache(maxsize=2048)  # building one takes longer than running it
def _condition(table: Table, account: _Person, right: Right) -> ColumnElement[bool]:
    row = table.c
    if table is _table(Bank):
        member = _table(Member).c
        own = select(member.bank_id).where(member.account_id == account.id, member.right.in_(right.and_above))
        return or_(row.shared, row.id.in_(own.correlate(None)))
    banks = _ids(_table(Bank), account, right)
    if table in (_table(Job), _table(Schedule)):
        # Even its author needs its bank, whose questions a private job may have borrowed.
        in_reach = case((row.bank_id.is_(None), true()), else_=row.bank_id.in_(banks))
        return in_reach & or_(~row.private, row.author == account.name)
    if table is _table(TrainedModel):
        version = _table(ModelVersion).alias().c
        learnt_secrets = exists().where(
            version.model_id == row.id, version.bank_id.is_not(None), version.bank_id.not_in(banks)
        )
        return or_(row.owner.is_(None), row.owner == account.name) & ~learnt_secrets
    if table in map(_table, uploads.TABLES):
        owner = _table(uploads.UploadOwner).c
        own = select(owner.upload_id).where(owner.kind == table.name, owner.account_id == account.id)
        link = _table(BankSource).c
        banked = [select(link.source_id).where(link.bank_id.in_(banks))] if table is _table(Source) else []
        return or_(*(row.id.in_(ids) for ids in (own, *banked)))
    if not (parents := _parents(table)):
        raise LookupError(f"No rule says who may reach the table {table.name}.")
    # The first parent that is set decides. As a CASE, it never tempts the planner off a list's own index.
    return case(
        *((column.is_not(None), column.in_(_ids(parent, account, right))) for column, parent in parents),
        else_=False,
    )


@cache
def _parents(table: Table) -> list[tuple[Any, Table]]:
    """The columns that name what its rows are deleted with, the bank first."""
    keys = [key for key in table.foreign_keys if key.ondelete == "CASCADE"]
    keys.sort(key=lambda key: (key.column.table is not _table(Bank), key.parent.name))
    return [(key.parent, key.column.table) for key in keys if key.column.table is not _table(Account)]


@cache
def has_rule(table: Table) -> bool:
    """Whether an id of this table can be traced to a bank or a person."""
    with suppress(LookupError):
        _condition(table, _Person(0, ""), Right.VIEW)
        return "id" in table.c
    return False


def seen_by(database: Database, account: Account | None) -> Database:
    """The store as this person works in it: what they make is theirs, and `read()` hides what is not.

    `write()` hides nothing, since keeping the store in order takes all its rows. Check ids beforehand.
    """
    return database.with_info(account=account)


@event.listens_for(Session, "do_orm_execute")
def _hide_others_rows(state: ORMExecuteState) -> None:
    account = state.session.info.get("account")
    if account and not account.is_administrator and state.session.info.get("reads") and state.is_select:
        for table in {_table(mapper.class_) for mapper in state.all_mappers}:
            if "bank_id" in table.c or table in (_table(Bank), _table(TrainedModel)):
                state.statement = state.statement.where(allowed(table, account, Right.VIEW))  # type: ignore[attr-defined]


def table_named_by(field: str) -> Table | None:
    """The table whose ids a field of a request or a spec holds, such as `bank` for `bank_id`."""
    if upload := uploads.table_named_by(field):
        return _table(upload)
    name, _, ending = field.rpartition("_")
    if ending not in ("id", "ids"):
        return None
    return _table(TrainedModel) if name == "model" else SQLModel.metadata.tables.get(name)


def _refused(session: Session, account: Account, right: Right, table: Table, ids: list[int]) -> Iterator[int]:
    if not has_rule(table):
        yield from ids
        return
    for batch in batches(ids, _BATCH):
        possible = table.c.id.in_([each for each in batch if 0 < each <= MAX_ID])
        granted = set(session.exec(select(table.c.id).where(possible, allowed(table, account, right))))
        yield from (each for each in batch if each not in granted)


def may(session: Session, account: Account, right: Right, model: type[SQLModel], row_id: int) -> bool:
    return account.is_administrator or not [*_refused(session, account, right, _table(model), [row_id])]


def require_right(
    session: Session, account: Account, right: Right, table: Table | type[SQLModel], ids: Collection[int]
) -> None:
    """A row that the person may not even see is refused just as one that does not exist."""
    table = table if isinstance(table, Table) else _table(table)
    if account.is_administrator or not (refused := [*_refused(session, account, right, table, sorted(ids))]):
        return
    for unseen in _refused(session, account, Right.VIEW, table, refused):
        raise missing(table.name, unseen)
    raise ForbiddenError(
        f"That needs the right to {right} in the bank. Ask one of its members who may approve for it."
    )
