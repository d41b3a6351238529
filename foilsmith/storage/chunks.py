"""The life of a chunk. Each step is one guarded update that names the state and attempt it may leave.

A step that can end a job locks the job first, so that two chunks never both think themselves not the last.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from sqlmodel import Session, col, select, update
from sqlmodel.sql.expression import SelectOfScalar

from foilsmith.core.jobs import OPEN_STATES, JobSpec, JobState, Queue, parse_spec
from foilsmith.core.questions import Question
from foilsmith.storage.database import ROW_LOCK, find, now, require
from foilsmith.storage.jobs import close_job
from foilsmith.storage.tables import Chunk, Job


@dataclass(frozen=True)
class Claim:
    """The right to store one chunk's result, for as long as no later attempt has begun."""

    chunk_id: int
    attempt: int
    job_id: int
    lane: int
    spec: JobSpec
    payload: dict[str, Any]


def add_chunk(
    session: Session, job_id: int, lane: int, payload: dict[str, Any], queue: Queue = Queue.GENERAL
) -> None:
    session.add(Chunk(job_id=job_id, lane=lane, payload=payload, queue=queue))


def _waiting(job_id: Any) -> SelectOfScalar[int]:
    query = select(Chunk.id).where(Chunk.job_id == job_id, Chunk.state == JobState.QUEUED)
    return query.order_by(col(Chunk.lane), col(Chunk.id))


@cache
def _in_turn(queue: Queue) -> SelectOfScalar[Job]:
    """Jobs with a waiting chunk, those with the least left to do first.

    So a small job passes a bulk one, and a worker stays with its job, whose text it has analysed.
    """
    first = _waiting(Job.id).where(Chunk.queue == queue).limit(1).scalar_subquery()
    query = select(Job).where(col(Job.state).in_(OPEN_STATES), first.is_not(None))
    return query.order_by(col(Job.total) - col(Job.done), col(Job.id))


def waiting_chunks(
    session: Session, limit: int, job_id: int | None = None, queue: Queue = Queue.GENERAL
) -> Sequence[int]:
    """The chunks to run next: of one job, or else of one queue."""
    if job_id is not None:
        return session.exec(_waiting(job_id).limit(limit)).all()
    found: list[int] = []
    for job in session.exec(_in_turn(queue).limit(limit)).all() if limit else ():
        if len(found) < limit:
            found += session.exec(_waiting(job.id).where(Chunk.queue == queue).limit(limit - len(found)))
    return found


def chunk_results(session: Session, job_id: int, lane: int | None = None) -> Sequence[Mapping[str, Any]]:
    query = select(Chunk.result).where(Chunk.job_id == job_id, Chunk.state == JobState.SUCCEEDED)
    if lane is not None:
        query = query.where(Chunk.lane == lane)
    return session.exec(query.order_by(col(Chunk.lane), col(Chunk.id))).all()


def check_verdicts(session: Session, job_id: int) -> list[dict[str, Any]]:
    """What a check job has found so far: `{"id", "stem", "flags"}` for each question, in order."""
    return [verdict for result in chunk_results(session, job_id) for verdict in result.get("verdicts", ())]


def completed_questions(session: Session, job_id: int, lane: int | None = None) -> list[Question]:
    """A complete job's questions, in the file's order. Those that it has not reached are as they came."""
    query = select(Chunk.payload, Chunk.result).where(Chunk.job_id == job_id)
    if lane is not None:
        query = query.where(Chunk.lane == lane)
    rows = session.exec(query.order_by(col(Chunk.lane)))
    return [Question(**each) for payload, result in rows for each in (result or payload).get("questions", ())]


def has_lane(session: Session, job_id: int, lane: int) -> bool:
    return (
        session.exec(select(Chunk.id).where(Chunk.job_id == job_id, Chunk.lane == lane)).first() is not None
    )


def _job_of(session: Session, chunk_id: int) -> Job | None:
    query = select(Job).join(Chunk).where(Chunk.id == chunk_id)
    return session.exec(query.with_for_update(of=Job, **ROW_LOCK)).first()


def claim_chunk(session: Session, chunk_id: int, worker: str, lease_seconds: float) -> Claim | None:
    """Takes a waiting chunk. A duplicate or stale message claims nothing."""
    job = _job_of(session, chunk_id)
    return _take(session, job, chunk_id, worker, lease_seconds) if job else None


def claim_next(session: Session, queue: Queue, worker: str, lease_seconds: float) -> Claim | None:
    """Takes the chunk whose turn it is. It gets none if another worker has just taken that job's last."""
    if job := session.exec(_in_turn(queue).limit(1).with_for_update(of=Job, **ROW_LOCK)).first():
        chunk_id = session.exec(_waiting(job.id).where(Chunk.queue == queue).limit(1)).first()
        return _take(session, job, chunk_id, worker, lease_seconds) if chunk_id else None
    return None


def _take(session: Session, job: Job, chunk_id: int, worker: str, lease_seconds: float) -> Claim | None:
    time = now(session)
    taken = session.exec(
        update(Chunk)
        .where(col(Chunk.id) == chunk_id, col(Chunk.state) == JobState.QUEUED)
        .values(
            state=JobState.RUNNING, attempt=Chunk.attempt + 1, worker=worker, lease_until=time + lease_seconds
        )
    )
    if not taken.rowcount:
        return None
    chunk = require(session, Chunk, chunk_id)
    job.state, job.started_at = JobState.RUNNING, job.started_at or time
    return Claim(chunk.id, chunk.attempt, job.id, chunk.lane, parse_spec(job.spec), chunk.payload)


def _fenced(session: Session, chunk_id: int, attempt: int, **values: Any) -> bool:
    """Updates a chunk only if this attempt still holds it."""
    held = (col(Chunk.id) == chunk_id, col(Chunk.state) == JobState.RUNNING, col(Chunk.attempt) == attempt)
    return bool(session.exec(update(Chunk).where(*held).values(**values)).rowcount)


def renew_lease(session: Session, claim: Claim, lease_seconds: float) -> bool:
    """False when the chunk was cancelled or given to another worker."""
    return _fenced(session, claim.chunk_id, claim.attempt, lease_until=now(session) + lease_seconds)


def job_if_held(session: Session, claim: Claim) -> Job | None:
    """The locked job, for a running chunk to show its progress on, or None if the claim is stale."""
    job = find(session, Job, claim.job_id, lock=True)
    return job if _fenced(session, claim.chunk_id, claim.attempt, state=JobState.RUNNING) else None


def report_setback(session: Session, claim: Claim, cause: str | None) -> None:
    """Says why a running chunk is waiting, or with None that it goes on."""
    _fenced(session, claim.chunk_id, claim.attempt, error=cause)


def release_chunk(session: Session, claim: Claim, cause: str | None = None) -> None:
    """Hands a chunk back with nothing counted against it: its worker is stopping, or met an outage."""
    _fenced(session, claim.chunk_id, claim.attempt, state=JobState.QUEUED, error=cause)


def complete_chunk(session: Session, claim: Claim, result: dict[str, Any]) -> Job | None:
    """Marks a chunk done and returns its locked job, or None if the claim is stale: then store nothing."""
    job = find(session, Job, claim.job_id, lock=True)
    done = _fenced(
        session, claim.chunk_id, claim.attempt, state=JobState.SUCCEEDED, result=result, error=None
    )
    return job if done else None


def has_open_chunks(session: Session, job_id: int) -> bool:
    query = select(Chunk.id).where(Chunk.job_id == job_id, col(Chunk.state).in_(OPEN_STATES))
    return session.exec(query.limit(1)).first() is not None


def first_failure(session: Session, job_id: int) -> str | None:
    query = select(Chunk.error).where(Chunk.job_id == job_id, Chunk.state == JobState.FAILED)
    return session.exec(query.limit(1)).first()


def fail_job(session: Session, claim: Claim, cause: str) -> None:
    """Ends the job at once, for a cause that every chunk would meet."""
    job = find(session, Job, claim.job_id, lock=True)
    if job and _fenced(session, claim.chunk_id, claim.attempt, state=JobState.FAILED, error=cause):
        close_job(session, job, JobState.FAILED, cause)


def record_error(session: Session, claim: Claim, cause: str, max_errors: int) -> None:
    """Requeues a chunk that raised, or fails it alone when it has done so too often."""
    job = find(session, Job, claim.job_id, lock=True)
    if job:
        errors = require(session, Chunk, claim.chunk_id).errors + 1
        _set_back(
            session, job, claim.chunk_id, claim.attempt, errors < max_errors, errors=errors, error=cause
        )


def expired_chunks(session: Session) -> Sequence[int]:
    query = select(Chunk.id).where(Chunk.state == JobState.RUNNING, col(Chunk.lease_until) < now(session))
    return session.exec(query).all()


def record_crash(session: Session, chunk_id: int, max_crashes: int) -> None:
    """Requeues a chunk whose lease has run out, or fails it alone when that has happened too often."""
    job, chunk = _job_of(session, chunk_id), find(session, Chunk, chunk_id, lock=True)
    if job is None or chunk is None or (chunk.lease_until or 0) >= now(session):
        return
    crashes = chunk.crashes + 1
    again = crashes < max_crashes
    cause = (
        "A worker stopped in the middle of this job."
        if again
        else f"Workers stopped {crashes} times on the same piece of work; they may be running out of memory."
    )
    _set_back(session, job, chunk_id, chunk.attempt, again, crashes=crashes, error=cause)


def _set_back(session: Session, job: Job, chunk_id: int, attempt: int, again: bool, **values: Any) -> None:
    state = JobState.QUEUED if again else JobState.FAILED
    if _fenced(session, chunk_id, attempt, state=state, **values) and not has_open_chunks(session, job.id):
        close_job(session, job, JobState.FAILED, values["error"])
