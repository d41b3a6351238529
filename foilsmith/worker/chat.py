"""A job's chat models, with its stored replies and its token budget."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import chain

from sqlalchemy.exc import IntegrityError

from foilsmith.core.batching import batches
from foilsmith.core.chat import PREFIX, Item, Result
from foilsmith.core.errors import ModelError
from foilsmith.core.jobs import JobState
from foilsmith.methods.gate.solver import chat_gate
from foilsmith.methods.planning import CALL_QUESTIONS
from foilsmith.models.chat.backend import RawReply
from foilsmith.models.chat.client import Journal, chat_clients
from foilsmith.storage import chunks
from foilsmith.storage.database import find
from foilsmith.storage.replies import StoredReply, job_usage
from foilsmith.storage.tables import Job
from foilsmith.worker.handler import Work


class _AbandonedError(Exception):
    """Ends a thread whose result nobody waits for any more."""


class JobJournal(Journal):
    def __init__(self, work: Work) -> None:
        self._work, self._job_id = work, work.claim.job_id
        self._own_thread = threading.current_thread()
        self._lock = threading.Lock()  # so that many calls take one database connection
        self._abandoned = False
        self._outage: str | None = None
        with work.database.read() as session:
            self._spent = job_usage(session, self._job_id).tokens

    @property
    def tokens_left(self) -> int:
        return self._work.settings.chat.token_budget - self._spent

    def checkpoint(self) -> None:
        if self._abandoned:
            raise _AbandonedError
        if threading.current_thread() is self._own_thread:
            self._work.checkpoint()

    def abandon(self) -> None:
        self._abandoned = True

    def require_budget(self) -> None:
        if self.tokens_left <= 0:
            raise ModelError(
                f"The job has spent its budget of {self._work.settings.chat.token_budget:,} tokens. "
                f"To go on, raise {PREFIX}TOKEN_BUDGET and retry it."
            )

    def find(self, digest: str) -> str | None:
        with self._lock, self._work.database.read() as session:
            stored = session.get(StoredReply, (self._job_id, digest))
            return stored.text if stored else None

    def save(self, digest: str, reply: RawReply) -> None:
        """Also after the chunk was lost, for the next attempt's sake. That one may have saved it first."""
        with self._lock, suppress(IntegrityError), self._work.database.write() as session:
            self._spent += reply.tokens
            job = find(session, Job, self._job_id, lock=True)
            if job and job.state != JobState.SUCCEEDED:
                text = reply.text.replace("\0", "")
                session.add(StoredReply(job_id=job.id, request=digest, text=text, tokens=reply.tokens))

    def report_outage(self, cause: str | None) -> None:
        with self._lock:
            if cause != self._outage:
                self._outage = cause
                with self._work.database.write() as session:
                    chunks.report_setback(session, self._work.claim, cause)


class JobChat:
    """Make calls inside `author.map`, so that a cancel is noticed while they are in flight."""

    def __init__(self, work: Work, began_with: str) -> None:
        """`began_with` is the model that the job's first chunk had."""
        settings = work.settings.chat
        if began_with != settings.model:
            raise ModelError(
                f"This job began with the chat model {began_with}, and this worker has "
                f"{settings.model or 'none'}. Give all workers the same settings, and retry it."
            )
        self.journal = JobJournal(work)
        self.author, checker = chat_clients(settings, self.journal)
        self.gate = chat_gate(checker)

    def in_calls(
        self, ask: Callable[[Sequence[Item]], list[Result]], questions: Sequence[Item]
    ) -> list[Result]:
        """One result a question, from calls about a few each."""
        return list(chain.from_iterable(self.author.map(ask, batches(questions, CALL_QUESTIONS))))


def chunk_size(work: Work) -> int:
    """Enough of a user's questions to keep the server busy."""
    return 3 * CALL_QUESTIONS * work.settings.chat.concurrency
