"""How long sources, question sets and texts are kept: while anything names them, or a hold lasts.

A new upload is held until its first job or schedule, however long that takes.
`held_until` is also when the sweep next looks at it.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from sqlmodel import Session, col, delete, func, select, update

from foilsmith.core.jobs import JobSpec, JobState
from foilsmith.storage.database import Database, now, take_turns
from foilsmith.storage.errors import NotFoundError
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
)

_UNTIL_USED = 1e11  # seconds: thousands of years

# How the fields of specs and plans end that hold an upload's id.
_FIELDS: dict[type[Upload], tuple[str, ...]] = {
    Source: ("source_id", "source_ids"),
    QuestionSet: ("set_id", "set_ids"),
    StoredText: ("text_ids", "tags_id"),
}
_COLUMNS: list[tuple[type[Upload], Any]] = [
    (Source, BankSource.source_id),
    (Source, StoredQuestion.source_id),
    (QuestionSet, TrainedModel.held_out_set_id),
    (QuestionSet, ModelVersion.training_set_id),
]


def _named_in(values: Iterable[Any]) -> dict[type[Upload], set[int]]:
    """The uploads that specs or plans name, at any depth."""
    named: dict[type[Upload], set[int]] = defaultdict(set)
    pending = [("", value) for value in values]
    while pending:
        field, value = pending.pop()
        if field == "parts":  # of a generation's plan; a span begins with its source's id
            named[Source].update(span[0] for part in value for span in part)
        elif isinstance(value, dict):
            pending += value.items()
        elif isinstance(value, list):
            pending += ((field, each) for each in value)
        elif isinstance(value, int):
            for table, endings in _FIELDS.items():
                if field.endswith(endings):
                    named[table].add(value)
    return named


def hold(session: Session, table: type[Upload], ids: Collection[int], seconds: float = _UNTIL_USED) -> None:
    """Keeps them for at least this long. Then the sweep deletes those that nothing names."""
    until = now(session) + seconds
    sooner = col(table.id).in_(ids), func.coalesce(table.held_until, 0) < until
    session.exec(update(table).where(*sooner).values(held_until=until))


def take_up(session: Session, spec: JobSpec) -> None:
    """Ends the holds on the uploads of a job or schedule that this transaction makes."""
    take_turns(session)
    for table, ids in _named_in([spec.model_dump(mode="json")]).items():
        taken = update(table).where(col(table.id).in_(ids)).values(held_until=None).returning(col(table.id))
        if gone := ids - set(session.exec(taken).scalars()):
            raise NotFoundError(f"There is no {str(table.__tablename__).replace('_', ' ')} {min(gone)}.")


def let_go(session: Session, spec: dict[str, Any]) -> None:
    """For a spec that is deleted: the next sweep looks at its uploads."""
    for table, ids in _named_in([spec]).items():
        hold(session, table, ids, 0)


def delete_unused(session: Session) -> None:
    """If the transaction locks a bank, it must `take_turns` before that."""
    take_turns(session)
    # Read in the order in which an upload changes hands, so that none is missed.
    specs = [*session.exec(select(Schedule.spec)), *session.exec(select(Job.spec))]
    used = _named_in([*specs, *session.exec(select(Job.plan).where(Job.state != JobState.SUCCEEDED))])
    for table, column in _COLUMNS:
        used[table].update(session.exec(select(column).distinct()))
    time = now(session)
    for table in _FIELDS:
        free = session.exec(select(table.id).where(func.coalesce(table.held_until, 0) <= time))
        for unused in set(free) - used[table]:
            session.exec(delete(table).where(col(table.id) == unused))
        session.exec(update(table).where(col(table.held_until) <= time).values(held_until=None))


def sweep(database: Database) -> None:
    with database.read() as session:
        time = now(session)
        lapsed = (select(table.id).where(col(table.held_until) <= time).limit(1) for table in _FIELDS)
        if not any(session.exec(query).first() for query in lapsed):
            return
    with database.write() as session:
        delete_unused(session)
