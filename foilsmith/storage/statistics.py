"""Totals over the whole store, for monitoring. None of them reads the questions or the finished chunks."""

from collections.abc import Sequence

from sqlmodel import Session, col, func, select

from foilsmith.core.jobs import OPEN_STATES, JobState, Queue
from foilsmith.storage.database import now
from foilsmith.storage.tables import Chunk, Job, QuestionState, Tally


def jobs_by_state(session: Session) -> Sequence[tuple[str, str, int, int]]:
    """Each type and state, with its number of jobs and the items that they have done."""
    query = select(Job.type, Job.state, func.count(), func.sum(Job.done))
    return session.exec(query.group_by(col(Job.type), col(Job.state))).all()


def open_chunks(session: Session) -> dict[tuple[str, str], int]:
    query = select(Chunk.queue, Chunk.state, func.count()).where(col(Chunk.state).in_(OPEN_STATES))
    rows = session.exec(query.group_by(col(Chunk.queue), col(Chunk.state)))
    nothing: dict[tuple[str, str], int] = {(queue, state): 0 for queue in Queue for state in OPEN_STATES}
    return nothing | {(queue, state): number for queue, state, number in rows}


def longest_wait(session: Session) -> float:
    """The seconds for which the oldest job that has not started has waited."""
    oldest = session.exec(select(func.min(Job.created_at)).where(Job.state == JobState.QUEUED)).one()
    return 0.0 if oldest is None else now(session) - oldest


def questions_by_state(session: Session) -> dict[str, int]:
    rows = session.exec(select(Tally.state, func.sum(Tally.questions)).group_by(col(Tally.state)))
    return dict.fromkeys(QuestionState, 0) | dict(rows.all())
