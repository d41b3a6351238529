"""Submitting work, and keeping it moving."""

import logging
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

from sqlalchemy.exc import DBAPIError, IntegrityError

from foilsmith.core.errors import FoilsmithError
from foilsmith.core.jobs import GenerateSpec, JobSpec, Queue, parse_spec
from foilsmith.core.settings import Settings
from foilsmith.storage import chunks, deletion, jobs, schedules, sources, uploads, workers
from foilsmith.storage.accounts import Account
from foilsmith.storage.database import Database, outage, require
from foilsmith.storage.folders import Folders
from foilsmith.storage.indexes import Indexes
from foilsmith.storage.permissions import seen_by
from foilsmith.storage.tables import Job, Schedule, Upload
from foilsmith.tasks.presence import has_died, presence_file
from foilsmith.tasks.refusals import refuse_if_hopeless, refuse_if_under_way, refuse_unlisted_base
from foilsmith.tasks.rights import require_spec

logger = logging.getLogger(__name__)


def _unpublished(waiting: Sequence[int], published: int) -> Sequence[int]:
    return waiting[published:]


def log_setback(what: str, error: Exception) -> None:
    """For something that is tried again and again. An outage gets one line, and a bug its traceback."""
    cause = outage(error)
    logger.warning("%s failed, and will be tried again. %s", what, cause or "", exc_info=not cause)


class JobQueue:
    """One for each process. Its methods open their own transactions, so call them outside yours."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.database = Database(settings)
        self.folders = Folders(settings, self.database)
        self.indexes = Indexes(settings, self.database)

    @cached_property
    def celery(self) -> Any:
        from foilsmith.tasks.broker import create_celery  # a command that runs its own job needs no broker

        return create_celery(self.settings)

    def submit(
        self,
        spec: JobSpec,
        author: str,
        idempotency_key: str | None = None,
        *,
        any_base: bool = False,
        warnings: Sequence[str] = (),
    ) -> Job:
        """Accepts a job. An author who repeats a key gets the same job back. Its sources join its bank.

        `any_base` is for the command line, whose user can change the settings anyway. `warnings` are what
        reading its files gave, to be shown with the job.
        """
        if not any_base:
            refuse_unlisted_base(spec, self.settings)
        if earlier := self._submitted(spec, author, idempotency_key):
            return earlier
        with self.database.read() as session:
            require_spec(session, author, spec)
            refuse_if_under_way(session, spec)
            refuse_if_hopeless(session, spec, self.settings)
        try:
            with self.database.write() as session:
                uploads.take_up(session, spec)
                if isinstance(spec, GenerateSpec) and spec.bank_id is not None:
                    for source_id in spec.source_ids:
                        sources.attach_source(session, spec.bank_id, source_id)
                job = jobs.create_job(session, spec, author, idempotency_key)
                job.warnings = list(warnings)
        except IntegrityError:
            if earlier := self._submitted(spec, author, idempotency_key):
                return earlier  # the same request arrived twice at once
            raise
        logger.info("Job %d accepted.", job.id, extra={"job_id": job.id})
        with suppress(DBAPIError):  # it is accepted all the same, and a sweep will publish it
            self.dispatch()
        return job

    def _submitted(self, spec: JobSpec, author: str, idempotency_key: str | None) -> Job | None:
        with self.database.read() as session:
            earlier = jobs.find_submission(session, spec, author, idempotency_key)
        if earlier:
            with self.database.write() as session:
                uploads.take_up(session, spec)  # or files that were sent again would outlast their job
        return earlier

    def schedule(self, spec: JobSpec, cron: str, timezone: str, author: str) -> Schedule:
        refuse_unlisted_base(spec, self.settings)
        with self.database.read() as session:
            require_spec(session, author, spec)
            refuse_if_hopeless(session, spec, self.settings)
        with self.database.write() as session:
            schedule = schedules.create_schedule(session, spec, cron, timezone, author)
            schedule.private = jobs.is_private(spec)
            return schedule

    def _fire(self, schedule: Schedule) -> None:
        """A bank's schedule runs for the bank. A person's own pauses when they lose what it uses."""
        with self.database.write() as session:
            try:
                if schedule.private:
                    require_spec(session, schedule.author, parse_spec(schedule.spec), again=True)
            except FoilsmithError:
                schedules.set_enabled(session, schedule.id, False)
            else:
                schedules.fire_schedule(session, schedule)

    def cancel(self, job_id: int) -> Job:
        with self.database.write() as session:
            job = jobs.cancel_job(session, job_id)
        self.folders.delete_unused()
        return job

    def retry(self, job_id: int, author: str = "") -> Job:
        """`author` is who asks, if they are signed in."""
        with self.database.write() as session:
            spec = parse_spec(require(session, Job, job_id).spec)
            require_spec(session, author, spec, again=True)
            job = jobs.retry_job(session, job_id)
        self.dispatch()
        return job

    def delete(self, job_id: int) -> None:
        with self.database.write() as session:
            deletion.delete_job(session, job_id)
        self.delete_unused_files()

    def delete_upload(self, table: type[Upload], upload_id: int, account: Account | None = None) -> int:
        """Returns how many jobs went with it."""
        with seen_by(self.database, account).write() as session:
            deleted = deletion.delete_upload(session, table, upload_id)
        self.delete_unused_files()
        return deleted

    def delete_unused_files(self) -> None:
        """In this home. Each other home sees to its own at its next sweep."""
        self.folders.delete_unused()
        self.indexes.delete_unused()

    def status(self, job_id: int) -> jobs.JobStatus:
        with self.database.read() as session:
            return jobs.job_status(session, job_id)

    def dispatch(self) -> None:
        """Publishes one waiting chunk for each idle worker, general work before training.

        So the backlog stays in SQL, where it is ordered and can be cancelled, and a lost message is replaced.
        """
        with self.database.read() as session:
            idle = sorted(workers.idle_workers(session), key=lambda worker: len(worker.queues))
            waiting = {}
            for queue in Queue:
                able = [worker for worker in idle if queue in worker.queues]
                if chosen := chunks.waiting_chunks(session, len(able), queue=queue):
                    waiting[queue] = chosen
                    idle = [worker for worker in idle if worker not in able[: len(chosen)]]
        for queue, chosen in waiting.items():
            from foilsmith.tasks.broker import top_up

            top_up(self.celery, partial(_unpublished, chosen), queue)

    def sweep(self) -> None:
        """Recovers dead workers' work, fires schedules, publishes and tidies. Anyone may, at any time."""
        with self.database.read() as session:
            silent = workers.silent_workers(session)
            known = [*(worker.id for worker in workers.live_workers(session)), *silent]
        dead = [worker_id for worker_id in known if has_died(self.settings, worker_id)]
        for worker_id in dead:
            with self.database.write() as session:
                workers.remove_worker(session, worker_id)
            presence_file(self.settings, worker_id).unlink(missing_ok=True)
        for worker_id in silent:
            with self.database.write() as session:
                workers.forget_if_silent(session, worker_id)
        with self.database.read() as session:
            expired, due = chunks.expired_chunks(session), schedules.due_schedules(session)
        for chunk_id in expired:
            with self.database.write() as session:
                chunks.record_crash(session, chunk_id, self.settings.max_crashes)
        for schedule in due:
            self._fire(schedule)
        self.dispatch()
        self.delete_unused_files()
        uploads.sweep(self.database)
        self.database.empty_log()

    def sweep_until(self, stop: threading.Event, swept: Callable[[], None] = lambda: None) -> None:
        """`swept` is called after each sweep that worked."""
        while not stop.is_set():
            try:
                self.sweep()
                swept()
            except Exception as error:
                log_setback("A sweep", error)
            stop.wait(self.settings.sweep_seconds)
