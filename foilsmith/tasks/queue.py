"""Submitting work, and keeping it moving."""

import logging
import threading
from functools import cached_property
from typing import Any

from sqlalchemy.exc import IntegrityError
from sqlmodel import Session

from foilsmith.core.errors import InputError
from foilsmith.core.jobs import CheckSpec, GenerateSpec, JobSpec, ReplenishSpec
from foilsmith.core.languages import resolve_language
from foilsmith.core.settings import Settings
from foilsmith.storage import banks, chunks, jobs, schedules, sources, workers
from foilsmith.storage.database import Database, require
from foilsmith.storage.tables import Job, QuestionSet, Schedule
from foilsmith.tasks.presence import has_died, presence_file

logger = logging.getLogger(__name__)


class JobQueue:
    """One for each process. Its methods open their own transactions, so call them outside yours."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.database = Database(settings)

    @cached_property
    def celery(self) -> Any:
        from foilsmith.tasks.broker import create_celery  # a command that runs its own job needs no broker

        return create_celery(self.settings)

    def submit(self, spec: JobSpec, author: str, idempotency_key: str | None = None) -> Job:
        """Accepts a job. An author who repeats a key gets the same job back. Its sources join its bank."""
        with self.database.read() as session:
            if earlier := jobs.find_submission(session, spec, author, idempotency_key):
                return earlier
            _refuse_if_hopeless(session, spec)
        try:
            with self.database.write() as session:
                if isinstance(spec, GenerateSpec) and spec.bank_id is not None:
                    for source_id in spec.source_ids:
                        sources.attach_source(session, spec.bank_id, source_id)
                job = jobs.create_job(session, spec, author, idempotency_key)
        except IntegrityError:
            with self.database.read() as session:
                if earlier := jobs.find_submission(session, spec, author, idempotency_key):
                    return earlier  # the same request arrived twice at once
            raise
        self.dispatch()
        return job

    def schedule(self, spec: JobSpec, cron: str, timezone: str, author: str) -> Schedule:
        with self.database.read() as session:
            _refuse_if_hopeless(session, spec)
        with self.database.write() as session:
            return schedules.create_schedule(session, spec, cron, timezone, author)

    def cancel(self, job_id: int) -> Job:
        with self.database.write() as session:
            return jobs.cancel_job(session, job_id)

    def retry(self, job_id: int) -> Job:
        with self.database.write() as session:
            job = jobs.retry_job(session, job_id)
        self.dispatch()
        return job

    def status(self, job_id: int) -> jobs.JobStatus:
        with self.database.read() as session:
            return jobs.job_status(session, job_id)

    def dispatch(self) -> None:
        """Publishes one waiting chunk for each idle worker.

        So the backlog stays in SQL, where it is ordered and can be cancelled, and a lost message is replaced.
        """
        with self.database.read() as session:
            busy = workers.current_jobs(session)
            idle = sum(w.only_job_id is None and w.id not in busy for w in workers.live_workers(session))
            waiting = chunks.waiting_chunks(session, idle)
        if waiting:
            from foilsmith.tasks.broker import top_up

            top_up(self.celery, lambda published: waiting[published:])

    def sweep(self) -> None:
        """Recovers the work of dead workers, fires schedules and publishes. Anyone may, at any time."""
        with self.database.read() as session:
            dead = [w.id for w in workers.live_workers(session) if has_died(self.settings, w.id)]
            silent = workers.silent_workers(session)
        for worker_id in (*dead, *silent):
            with self.database.write() as session:
                workers.remove_worker(session, worker_id)
            if has_died(self.settings, worker_id):
                presence_file(self.settings, worker_id).unlink(missing_ok=True)
        with self.database.read() as session:
            expired, due = chunks.expired_chunks(session), schedules.due_schedules(session)
        for chunk_id in expired:
            with self.database.write() as session:
                chunks.record_crash(session, chunk_id, self.settings.max_crashes)
        for schedule in due:
            with self.database.write() as session:
                schedules.fire_schedule(session, schedule)
        self.dispatch()

    def sweep_until(self, stop: threading.Event) -> None:
        while not stop.is_set():
            try:
                self.sweep()
            except Exception:
                logger.exception("A sweep failed; the next one will try again.")
            stop.wait(self.settings.sweep_seconds)


def _refuse_if_hopeless(session: Session, spec: JobSpec) -> None:
    """Raises for what would only fail later, when the user is no longer looking."""
    bank = None if spec.bank_id is None else banks.bank_status(session, spec.bank_id)
    documents = list(sources.job_documents(session, spec).values())
    if isinstance(spec, CheckSpec):
        if spec.question_set_id is not None:
            require(session, QuestionSet, spec.question_set_id)
        elif bank and not bank.overall.live:
            raise InputError(f'The bank "{bank.bank.name}" has no questions to check.')
        return
    if bank and not documents:
        raise InputError(f'The bank "{bank.bank.name}" has no sources to make questions from. Add one first.')
    if bank and isinstance(spec, ReplenishSpec) and not any(s.target for s in (bank.overall, *bank.topics)):
        raise InputError(f'The bank "{bank.bank.name}" has no target to replenish to. Set one first.')
    resolve_language(documents, spec.language)
