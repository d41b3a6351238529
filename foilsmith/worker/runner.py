"""Claims a chunk, runs it and stores its result. Celery workers and waiting commands both use this."""

import logging
import threading
import time
import uuid
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from importlib import import_module

from foilsmith.core.errors import FoilsmithError
from foilsmith.core.jobs import TRAINING_TYPES, JobState, Queue, parse_spec
from foilsmith.storage import chunks, jobs, workers
from foilsmith.storage.chunks import Claim
from foilsmith.storage.database import now
from foilsmith.storage.tables import Chunk
from foilsmith.tasks.presence import presence_file, presence_lock
from foilsmith.tasks.queue import JobQueue
from foilsmith.worker.handler import Handler, Outcome, Toolkit, Work
from foilsmith.worker.training import Training

# The module of each job type. Some take seconds to import, so each waits until it has work.
HANDLERS = {
    "generate": "generation",
    "replenish": "generation",
    "check": "checking",
    "complete": "completion",
    "train-distractors": "distractor_training",
    "train-answerer": "answerer_training",
    "train-morphology": "morphology_training",
    "evaluate-rad": "rad",
    "evaluate-distractors": "distractor_evaluation",
    "evaluate-answerer": "answerer_evaluation",
}

_BEAT_SECONDS = 2.0  # also how soon a cancelled job's worker finds out
_POLL_SECONDS = 0.25

logger = logging.getLogger(__name__)


class _Dropped(BaseException):
    """The chunk in hand is no longer this worker's to finish. No `except Exception` may swallow that."""


def _handler(job_type: str) -> Handler:
    module = import_module(f"foilsmith.worker.{HANDLERS[job_type]}")
    return Training(module) if job_type in TRAINING_TYPES else module


class Runner:
    def __init__(
        self,
        queue: JobQueue,
        toolkit: Toolkit,
        only_job_id: int | None = None,
        queues: Collection[Queue] = tuple(Queue),
    ) -> None:
        self.id = uuid.uuid4().hex[:12]
        self.stopping = False  # set it to have the chunk in hand given back
        self._database, self._settings = queue.database, queue.settings
        self._toolkit, self._only_job_id = toolkit, only_job_id
        self._folders, self._queues = queue.folders, () if only_job_id else queues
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
                with self._database.write() as session:
                    workers.remove_worker(session, self.id)
        presence_file(self._settings, self.id).unlink(missing_ok=True)

    def _beat(self) -> None:
        claim, lease = self._held, self._settings.lease_seconds
        with self._database.write() as session:
            workers.record_heartbeat(session, self.id, self._only_job_id, lease, self._queues)
            if claim and not chunks.renew_lease(session, claim, lease):
                self._lost = claim

    def _beat_until(self, done: threading.Event) -> None:
        while not done.wait(min(_BEAT_SECONDS, self._settings.lease_seconds / 4)):
            try:
                self._beat()
            except Exception:
                logger.exception("A heartbeat failed; the next one will try again.")

    def _checkpoint(self) -> None:
        if self.stopping or self._lost is self._held:
            raise _Dropped

    def _should_yield(self) -> bool:
        if Queue.GENERAL not in self._queues:
            return False
        with self._database.read() as session:
            free = sum(w.id != self.id and Queue.GENERAL in w.queues for w in workers.idle_workers(session))
            return len(chunks.waiting_chunks(session, free + 1)) > free

    def run(self, chunk_id: int) -> None:
        with self._database.read() as session:
            chunk = session.get(Chunk, chunk_id)
        if chunk and chunk.queue == Queue.TRAINING and self._should_yield():
            return  # it is published again when a worker is free
        with self._database.write() as session:
            claim = self._held = chunks.claim_chunk(session, chunk_id, self.id, self._settings.lease_seconds)
        if claim is None:
            return
        try:
            handler = _handler(claim.spec.type)
            work = Work(
                claim,
                self._database,
                self._toolkit,
                self._checkpoint,
                self._settings,
                self._folders,
                self._should_yield,
            )
            self._commit(claim, handler, handler.run(work))
        except (_Dropped, KeyboardInterrupt) as interruption:
            with self._database.write() as session:
                chunks.release_chunk(session, claim)
            if isinstance(interruption, KeyboardInterrupt):
                raise
        except FoilsmithError as error:
            logger.info("Job %d failed: %s", claim.job_id, error)
            with self._database.write() as session:
                chunks.fail_job(session, claim, str(error))
        except Exception as error:
            logger.exception("Job %d failed in chunk %d.", claim.job_id, chunk_id)
            cause = f"An unexpected error stopped the work ({type(error).__name__}: {error}".splitlines()[0]
            with self._database.write() as session:
                chunks.record_error(session, claim, f"{cause[:300]}).", self._settings.max_errors)
        finally:
            self._held = None
        if claim.spec.queue == Queue.TRAINING:
            self._folders.delete_unused()  # a command that runs its own job does not sweep meanwhile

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
                return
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


def see_through(
    queue: JobQueue, job_id: int, toolkit: Toolkit, report: Callable[[jobs.JobStatus], None]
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
            runner = Runner(queue, toolkit, job_id)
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
