"""Claims a chunk, runs it and stores its result. Celery workers and waiting commands both use this."""

import logging
import threading
import time
import uuid
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module

from sqlalchemy.exc import DBAPIError
from sqlmodel import Session

from foilsmith.core.cancellation import cancellable
from foilsmith.core.errors import FoilsmithError
from foilsmith.core.jobs import TRAINING_TYPES, JobState, Queue, parse_spec
from foilsmith.core.logs import log_context
from foilsmith.core.notices import notices_to
from foilsmith.models.residency import LOADED_MODELS
from foilsmith.storage import chunks, jobs, workers
from foilsmith.storage.chunks import Claim
from foilsmith.storage.database import now, outage
from foilsmith.storage.tables import Chunk, Job
from foilsmith.tasks.presence import presence_file, presence_lock
from foilsmith.tasks.queue import JobQueue, log_setback
from foilsmith.worker.handler import Handler, Outcome, Pipelines, Work
from foilsmith.worker.jobs.training import Training

# The module of each job type. Some take seconds to import, so each waits until it has work.
HANDLERS = {
    "generate": "generation",
    "replenish": "generation",
    "rewrite": "rewriting",
    "heal": "healing",
    "check": "checking",
    "complete": "completion",
    "train-distractors": "distractor_training",
    "train-answerer": "answerer_training",
    "train-morphology": "morphology_training",
    "evaluate-rad": "rad",
    "evaluate-distractors": "distractor_evaluation",
    "evaluate-answerer": "answerer_evaluation",
    "pick-questions": "datasets",
    "convert-exam": "datasets",
}

_BEAT_SECONDS = 2.0  # also how soon a cancelled job's worker finds out
_POLL_SECONDS = 0.25
_PATIENT_ATTEMPTS = 25  # after so many, what looks like an outage is counted as the chunk's own fault

logger = logging.getLogger(__name__)


class _Dropped(BaseException):
    """The chunk in hand is no longer this worker's to finish. No `except Exception` may swallow that."""


def _warn(work: Work, text: str) -> None:
    def add(_session: Session, job: Job) -> None:
        job.warnings = list(dict.fromkeys([*job.warnings, text]))

    work.store_part(add)


def _handler(job_type: str) -> Handler:
    module = import_module(f"foilsmith.worker.jobs.{HANDLERS[job_type]}")
    return Training(module) if job_type in TRAINING_TYPES else module


class Runner:
    def __init__(
        self,
        queue: JobQueue,
        pipelines: Pipelines,
        only_job_id: int | None = None,
        queues: Collection[Queue] = tuple(Queue),
    ) -> None:
        self.id = uuid.uuid4().hex[:12]
        self.stopping = False  # set it to have the chunk in hand given back
        self._database, self._settings = queue.database, queue.settings
        self._pipelines, self._only_job_id = pipelines, only_job_id
        self._folders, self._queues = queue.folders, () if only_job_id else queues
        self._dispatch = queue.dispatch
        self._fanned_out = False  # the last chunk may have added work for other workers
        self._rest = 0.0  # seconds to wait after the last chunk, because it met an outage
        self._held: Claim | None = None
        self._lost: Claim | None = None

    @contextmanager
    def alive(self) -> Iterator[None]:
        """Shows this worker as alive, and keeps the lease on whatever it is running."""
        done = threading.Event()
        heart = threading.Thread(target=self._beat_until, args=(done,), daemon=True)
        with presence_lock(self._settings, self.id):
            self._beat()
            heart.start()
            try:
                yield
            finally:
                done.set()
                heart.join()
                self._insist(partial(workers.remove_worker, worker_id=self.id), seconds=0)
        presence_file(self._settings, self.id).unlink(missing_ok=True)

    def _beat(self) -> None:
        claim, lease = self._held, self._settings.lease_seconds
        with self._database.write() as session:
            chat = self._settings.chat
            workers.record_heartbeat(session, self.id, self._only_job_id, lease, self._queues, chat)
            if claim and not chunks.renew_lease(session, claim, lease):
                self._lost = claim

    def _beat_until(self, done: threading.Event) -> None:
        while not done.wait(min(_BEAT_SECONDS, self._settings.lease_seconds / 4)):
            try:
                self._beat()
            except Exception as error:
                log_setback("A heartbeat", error)

    def _checkpoint(self) -> None:
        if self.stopping or self._lost is self._held:
            raise _Dropped

    def _should_yield(self) -> bool:
        if Queue.GENERAL not in self._queues:
            return False
        with self._database.read() as session:
            free = sum(w.id != self.id and Queue.GENERAL in w.queues for w in workers.idle_workers(session))
            return len(chunks.waiting_chunks(session, free + 1)) > free

    def serve(self, chunk_id: int) -> None:
        """Answers a message: runs its chunk, and then whatever else waits, which needs no message."""
        try:
            last = None if self.stopping else self.run(chunk_id)
            while not self.stopping and (claim := self._claim_next(last)):
                last = self._work_on(claim)
        except Exception as error:
            log_setback("Claiming work", error)

    def run(self, chunk_id: int) -> Queue | None:
        """Runs one chunk if it can be had, and returns its queue."""
        with self._database.read() as session:
            chunk = session.get(Chunk, chunk_id)
        if chunk and chunk.queue == Queue.TRAINING and self._should_yield():
            return None  # it is published again when a worker is free
        with self._database.write() as session:
            claim = chunks.claim_chunk(session, chunk_id, self.id, self._settings.lease_seconds)
        return self._work_on(claim) if claim else None

    def _claim_next(self, last: Queue | None) -> Claim | None:
        queues = [queue for queue in Queue if queue in self._queues]
        if last == Queue.TRAINING and not self._should_yield():
            queues.reverse()
        for queue in queues:
            while True:
                with self._database.write() as session:
                    if claim := chunks.claim_next(session, queue, self.id, self._settings.lease_seconds):
                        return claim
                    if not chunks.waiting_chunks(session, 1, queue=queue):
                        break
        return None

    def _work_on(self, claim: Claim) -> Queue:
        self._rest = 0.0
        self._held = claim  # only once it is committed, or the heartbeat would not find it
        try:
            with log_context(job_id=claim.job_id, chunk_id=claim.chunk_id, attempt=claim.attempt):
                if ending := self._attempt(claim):
                    self._insist(ending, self._settings.lease_seconds if self._queues else 0)
        finally:
            self._held = None
        self._pause(self._rest)
        if claim.spec.queue == Queue.TRAINING:
            self._folders.delete_unused()  # a command that runs its own job does not sweep meanwhile
        return claim.spec.queue

    def _attempt(self, claim: Claim) -> Callable[[Session], None] | None:
        """Runs a chunk and stores its result, or else returns the change that says why not."""
        try:
            if self._fanned_out and self._queues:
                self._fanned_out = False
                self._dispatch()
            if not claim.payload:  # a job starts, and its result must not depend on the one before
                LOADED_MODELS.clear_caches()
            handler = _handler(claim.spec.type)
            work = Work(
                claim,
                self._database,
                self._pipelines,
                self._checkpoint,
                self._settings,
                self._folders,
                self._should_yield,
            )
            with cancellable(self._checkpoint), notices_to(partial(_warn, work)):
                outcome = handler.run(work)
            self._commit(claim, handler, outcome)
        except KeyboardInterrupt:
            self._insist(partial(chunks.release_chunk, claim=claim), seconds=0)
            raise
        except _Dropped:
            return partial(chunks.release_chunk, claim=claim)
        except FoilsmithError as error:
            logger.info("Job %d failed: %s", claim.job_id, error)
            return partial(chunks.fail_job, claim=claim, cause=str(error))
        except Exception as error:
            return self._set_back(claim, error)
        return None

    def _set_back(self, claim: Claim, error: Exception) -> Callable[[Session], None]:
        cause = outage(error)
        # A command's user would rather be told than kept waiting.
        if cause and self._queues and claim.attempt < _PATIENT_ATTEMPTS:
            log_setback(f"Chunk {claim.chunk_id} of job {claim.job_id}", error)
            self._rest = claim.attempt * self._settings.sweep_seconds
            return partial(chunks.release_chunk, claim=claim, cause=cause)
        logger.exception("Job %d failed in chunk %d.", claim.job_id, claim.chunk_id)
        what = f"{type(error).__name__}: {error}".splitlines()[0][:260]
        cause = cause or f"An unexpected error stopped the work ({what})."
        return partial(chunks.record_error, claim=claim, cause=cause, max_errors=self._settings.max_errors)

    def _pause(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while not self.stopping and time.monotonic() < until:
            time.sleep(_POLL_SECONDS)

    def _insist(self, change: Callable[[Session], None], seconds: float) -> None:
        """Waits so long for a database that is away. After that, the lease's end has the same effect."""
        deadline = time.monotonic() + seconds
        while True:
            try:
                with self._database.write() as session:
                    return change(session)
            except DBAPIError as error:
                if not outage(error):
                    raise
                if self.stopping or time.monotonic() >= deadline:
                    return logger.warning("%s", outage(error))
            self._pause(self._settings.sweep_seconds)

    def _commit(self, claim: Claim, handler: Handler, outcome: Outcome) -> None:
        with self._database.write() as session:
            job = chunks.complete_chunk(session, claim, outcome.result)
            if job is None:
                logger.info(
                    "Job %d: chunk %d is no longer ours; its result is dropped.", claim.job_id, claim.chunk_id
                )
                return
            done_before = job.done
            outcome.store(session, job)
            if job.done > done_before:
                job.progressed_at = now(session)
                logger.info("Job %d: %d of %d done.", job.id, job.done, job.total)
            if chunks.has_open_chunks(session, job.id):
                self._fanned_out = not claim.payload
                return
            self._fanned_out = True
            if cause := chunks.first_failure(session, job.id):
                jobs.close_job(session, job, JobState.FAILED, cause)
                return
            handler.conclude(session, job)
            if not chunks.has_open_chunks(session, job.id):
                jobs.close_job(session, job, JobState.SUCCEEDED)


@contextmanager
def _reporting(report: Callable[[], None]) -> Iterator[None]:
    """Reports from a thread, so that a stretch of training shows its steps as it takes them."""
    done = threading.Event()

    def repeat() -> None:
        while not done.wait(_BEAT_SECONDS):
            report()

    thread = threading.Thread(target=repeat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def run_until_done(
    queue: JobQueue, job_id: int, pipelines: Pipelines, report: Callable[[jobs.JobStatus], None]
) -> jobs.JobStatus:
    """Waits for a job to end, and does the work itself whenever no worker serves its queue."""
    while True:
        queue.sweep()
        with queue.database.read() as session:
            status = jobs.job_status(session, job_id)
            needed = parse_spec(status.job.spec).queue
            unattended = all(needed not in worker.queues for worker in workers.live_workers(session))
            waiting = chunks.waiting_chunks(session, 1, job_id)
        if unattended and waiting:
            runner = Runner(queue, pipelines, job_id)
            with runner.alive(), _reporting(lambda: report(queue.status(job_id))):
                while waiting:
                    report(queue.status(job_id))
                    runner.run(waiting[0])
                    with queue.database.read() as session:
                        waiting = chunks.waiting_chunks(session, 1, job_id)
            continue
        report(status)
        if status.finished:
            return status
        time.sleep(_POLL_SECONDS)
