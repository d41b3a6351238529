"""Jobs: creating, cancelling, retrying and describing them."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from sqlmodel import Session, col, select, update

from foilsmith.core.errors import InputError
from foilsmith.core.estimates import Estimate
from foilsmith.core.jobs import (
    MAX_NAME_LENGTH,
    OPEN_STATES,
    TRAINING_TYPES,
    JobSpec,
    JobState,
    parse_spec,
)
from foilsmith.core.questions import Rejection
from foilsmith.storage import uploads
from foilsmith.storage.database import now, require
from foilsmith.storage.errors import ConflictError
from foilsmith.storage.paging import PAGE_SIZE, Page, paginate
from foilsmith.storage.replies import Usage, ask_again, forget_texts, job_usage
from foilsmith.storage.tables import Chunk, Job, Score, Source, StoredRejection
from foilsmith.storage.workers import live_workers


@dataclass(frozen=True)
class JobStatus:
    job: Job  # has state, done, total, shortfall and error
    worker_alive: bool  # whether any process could run it now
    seconds_left: float | None
    rejections: dict[str, int]  # by rule, commonest first
    notice: str | None  # why an open job is not moving
    usage: Usage  # of a chat model

    @property
    def finished(self) -> bool:
        return self.job.state not in OPEN_STATES


def find_submission(session: Session, spec: JobSpec, author: str, idempotency_key: str | None) -> Job | None:
    """The job that this author has already submitted under this key."""
    if idempotency_key is None:
        return None
    if not 0 < len(idempotency_key) <= MAX_NAME_LENGTH:
        raise InputError(f"An idempotency key must be 1 to {MAX_NAME_LENGTH} characters.")
    job = session.exec(
        select(Job).where(Job.author == author, Job.idempotency_key == idempotency_key)
    ).first()
    if job and parse_spec(job.spec) != spec:
        raise ConflictError(f"That idempotency key was used for a different request, job {job.id}.")
    return job


def is_private(spec: JobSpec) -> bool:
    """A job is its bank's, unless it has none, or works on its author's own questions or corpus."""
    return spec.bank_id is None or bool(uploads.named_in(spec.model_dump(mode="json")).keys() - {Source})


def create_job(session: Session, spec: JobSpec, author: str, idempotency_key: str | None = None) -> Job:
    """Stores a job with the chunk that will plan it."""
    job = Job(
        type=spec.type,
        spec=spec.model_dump(mode="json"),
        bank_id=spec.bank_id,
        author=author,
        private=is_private(spec),
        idempotency_key=idempotency_key,
        created_at=now(session),
    )
    session.add(job)
    session.flush()
    session.add(Chunk(job_id=job.id, queue=spec.queue))
    return job


def close_job(session: Session, job: Job, state: JobState, error: str | None = None) -> None:
    """Ends a job. Its open chunks are cancelled: their workers notice, and can store nothing."""
    job.state, job.error, job.finished_at = state, error, now(session)
    if state != JobState.FAILED:
        job.folder = None  # a checkpoint is gigabytes
    if state == JobState.SUCCEEDED or job.type == "rewrite":  # whose retry should try something new
        forget_texts(session, [job.id])
    unfinished = update(Chunk).where(col(Chunk.job_id) == job.id, col(Chunk.state).in_(OPEN_STATES))
    session.exec(unfinished.values(state=JobState.CANCELLED))


def cancel_job(session: Session, job_id: int) -> Job:
    """What the job has stored stays."""
    job = require(session, Job, job_id, lock=True)
    if job.state in OPEN_STATES:
        close_job(session, job, JobState.CANCELLED)
    elif job.state != JobState.CANCELLED:
        raise ConflictError(f"Job {job_id} has already {job.state}.")
    return job


def retry_job(session: Session, job_id: int) -> Job:
    """Resumes a failed or cancelled job where it stopped."""
    job = require(session, Job, job_id, lock=True)
    stopped = (JobState.FAILED, JobState.CANCELLED)
    if job.state not in stopped:
        raise ConflictError(f"Only a failed or cancelled job can be retried; job {job_id} is {job.state}.")
    chunks = update(Chunk).where(col(Chunk.job_id) == job_id, col(Chunk.state).in_(stopped))
    session.exec(chunks.values(state=JobState.QUEUED, crashes=0, errors=0, error=None))
    ask_again(session, job_id)
    if job.type in TRAINING_TYPES and job.folder is None:
        job.done, job.started_at, job.progressed_at = 0, None, None  # with no checkpoint, it starts again
    # The idle time is left out of the job's pace, which the time left is worked out from.
    if job.started_at and job.progressed_at:
        time = now(session)
        job.started_at, job.progressed_at = job.started_at + time - job.progressed_at, time
    job.state, job.error, job.finished_at = JobState.QUEUED, None, None
    return job


def list_jobs(
    session: Session,
    bank_id: int | None = None,
    state: JobState | None = None,
    after: int | None = None,
    limit: int = PAGE_SIZE,
    types: Collection[str] = (),
) -> Page[Job]:
    """The newest first."""
    query = select(Job).where(col(Job.type).in_(types)) if types else select(Job)
    if bank_id is not None:
        query = query.where(Job.bank_id == bank_id)
    if state is not None:
        query = query.where(Job.state == state)
    return paginate(session, query, col(Job.id), after, limit, newest_first=True)


def job_status(session: Session, job_id: int) -> JobStatus:
    job = require(session, Job, job_id)
    queue, living = parse_spec(job.spec).queue, live_workers(session)
    alive = any(queue in worker.queues or worker.only_job_id == job_id for worker in living)
    seconds_left = notice = None
    if job.state in OPEN_STATES:
        setback = select(Chunk.error).where(
            Chunk.job_id == job_id, col(Chunk.state).in_(OPEN_STATES), col(Chunk.error).is_not(None)
        )
        if not alive:
            serving = f" on the {queue} queue" if any(worker.queues for worker in living) else ""
            notice = f"No worker is alive{serving}. The job will go on when one starts."
        elif error := session.exec(setback).first():
            notice = f"{error} Trying again."
        if alive and job.done and job.started_at and job.progressed_at:
            pace = (job.progressed_at - job.started_at) / job.done
            left = pace * (job.total - job.done) - (now(session) - job.progressed_at)
            seconds_left = left if left > 0 else None  # an estimate that has run out says nothing
    rejections = dict(Counter(job.rejections).most_common())
    return JobStatus(job, alive, seconds_left, rejections, notice, job_usage(session, job_id))


def record_rejections(session: Session, job: Job, rejections: Sequence[Rejection]) -> None:
    session.add_all(
        StoredRejection(job_id=job.id, kind=r.kind, stem=r.stem, answer=r.answer, **r.flag.model_dump())
        for r in rejections
    )
    job.rejections = dict(Counter(job.rejections) + Counter(r.flag.rule for r in rejections))


def list_rejections(
    session: Session, job_id: int, rule: str | None = None, after: int | None = None, limit: int = PAGE_SIZE
) -> Page[StoredRejection]:
    query = select(StoredRejection).where(StoredRejection.job_id == job_id)
    if rule is not None:
        query = query.where(StoredRejection.rule == rule)
    return paginate(session, query, col(StoredRejection.id), after, limit)


def record_scores(session: Session, job_id: int, scores: Mapping[str, Estimate]) -> None:
    session.add_all(Score(job_id=job_id, name=name, **score._asdict()) for name, score in scores.items())


def list_scores(session: Session, job_id: int) -> Sequence[Score]:
    return session.exec(select(Score).where(Score.job_id == job_id).order_by(col(Score.id))).all()


def last_scheduled(session: Session, job: Job) -> Job | None:
    """The run of the same schedule that last succeeded."""
    query = select(Job).where(Job.schedule_id == job.schedule_id, Job.state == JobState.SUCCEEDED)
    return session.exec(query.order_by(col(Job.id).desc()).limit(1)).first() if job.schedule_id else None
