"""How long sources, question sets and texts are kept: while anything names them, or a hold lasts.

A new upload is held until its first job or schedule, for a day at most.
`held_until` is also when the sweep next looks at it.
"""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from sqlalchemy import Double
from sqlmodel import Field, Session, SQLModel, col, delete, func, select, update

from foilsmith.core.jobs import JobSpec, JobState
from foilsmith.core.jobs.references import ids_in
from foilsmith.storage.accounts import acting
from foilsmith.storage.database import Database, advisory_lock, mark_erased, missing, now
from foilsmith.storage.quotations import forget_source
from foilsmith.storage.tables import (
    BankSource,
    Job,
    ModelVersion,
    QuestionSet,
    Schedule,
    Source,
    StoredQuestion,
    StoredText,
    TrainedModel,
    Upload,
    _owner,
)

_UNUSED_SECONDS = 86400

# How the fields of specs and plans end that hold an upload's id.
_FIELDS: dict[type[Upload], tuple[str, ...]] = {
    Source: ("source_id", "source_ids"),
    QuestionSet: ("set_id", "set_ids"),
    StoredText: ("text_id", "text_ids", "tags_id"),
}
TABLES = tuple(_FIELDS)
_COLUMNS: list[tuple[type[Upload], Any]] = [
    (Source, BankSource.source_id),
    (Source, StoredQuestion.source_id),
    (QuestionSet, TrainedModel.held_out_set_id),
    (QuestionSet, ModelVersion.training_set_id),
]


class UploadOwner(SQLModel, table=True):
    """An upload is stored once, and belongs to each person who sent it."""

    __tablename__ = "upload_owner"

    kind: str = Field(primary_key=True)  # the name of its table
    upload_id: int = Field(primary_key=True)
    account_id: int = _owner("account", primary_key=True, index=True)
    created_at: float = Field(sa_type=Double)


def table_named_by(field: str) -> type[Upload] | None:
    return next((table for table, endings in _FIELDS.items() if field.endswith(endings)), None)


def named_in(data: Any) -> dict[type[Upload], set[int]]:
    """The uploads that specs or plans name."""
    named: dict[type[Upload], set[int]] = defaultdict(set)
    for field, ids in ids_in(data).items():
        if table := table_named_by(field):
            named[table] |= ids
    return named


def owners_of(table: type[Upload], upload_id: Any) -> tuple[Any, ...]:
    return col(UploadOwner.kind) == table.__tablename__, col(UploadOwner.upload_id) == upload_id


def receive(session: Session, table: type[Upload], upload_id: int) -> None:
    """For an upload that was sent just now, and has no use yet."""
    hold(session, table, [upload_id], _UNUSED_SECONDS)
    if account := acting(session):
        key: dict[str, Any] = {"kind": table.__tablename__, "upload_id": upload_id, "account_id": account.id}
        session.merge(UploadOwner(**key, created_at=now(session)))


def hold(session: Session, table: type[Upload], ids: Collection[int], seconds: float) -> None:
    """Keeps them for at least this long. Then the sweep deletes those that nothing names."""
    until = now(session) + seconds
    sooner = col(table.id).in_(ids), func.coalesce(table.held_until, 0) < until
    session.exec(update(table).where(*sooner).values(held_until=until))


def take_up(session: Session, spec: JobSpec) -> None:
    """Ends the holds on the uploads of a job or schedule that this transaction makes."""
    advisory_lock(session)
    for table, ids in named_in(spec.model_dump(mode="json")).items():
        if gone := ids - set(session.exec(select(table.id).where(col(table.id).in_(ids)))):
            raise missing(str(table.__tablename__), min(gone))
        # With a second owner, the hold may be that one's.
        owners = select(func.count()).where(*owners_of(table, table.id)).scalar_subquery()
        session.exec(update(table).where(col(table.id).in_(ids), owners < 2).values(held_until=None))


def let_go(session: Session, spec: dict[str, Any]) -> None:
    """For a spec that is deleted: the next sweep looks at its uploads."""
    for table, ids in named_in(spec).items():
        hold(session, table, ids, 0)


def delete_unused(session: Session) -> None:
    """If the transaction locks a bank, it must `advisory_lock` before that."""
    advisory_lock(session)
    # Read in the order in which an upload changes hands, so that none is missed.
    specs = [*session.exec(select(Schedule.spec)), *session.exec(select(Job.spec))]
    used = named_in([*specs, *session.exec(select(Job.plan).where(Job.state != JobState.SUCCEEDED))])
    for table, column in _COLUMNS:
        used[table].update(session.exec(select(column).distinct()))
    time = now(session)
    for table in _FIELDS:
        free = session.exec(select(table.id).where(func.coalesce(table.held_until, 0) <= time))
        for unused in set(free) - used[table]:
            if table is Source:
                forget_source(session, unused)
            session.exec(delete(table).where(col(table.id) == unused))
            session.exec(delete(UploadOwner).where(*owners_of(table, unused)))
            mark_erased(session)
        session.exec(update(table).where(col(table.held_until) <= time).values(held_until=None))


def sweep(database: Database) -> None:
    with database.read() as session:
        time = now(session)
        lapsed = (select(table.id).where(col(table.held_until) <= time).limit(1) for table in _FIELDS)
        if not any(session.exec(query).first() for query in lapsed):
            return
    with database.write() as session:
        delete_unused(session)
