"""Asks a chat model for replies in a schema. It pays for none twice, and waits out the server's outages."""

import hashlib
import json
import random
import time
import uuid
from collections import deque
from collections.abc import Callable, Generator, Iterable
from functools import cache
from itertools import islice
from multiprocessing.pool import ThreadPool
from typing import Any

from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import from_json

from foilsmith.core.chat import (
    ChatRequest,
    ChatSettings,
    Item,
    NoReplyError,
    Reply,
    Result,
    Shape,
    TooLongError,
    chat_name,
)
from foilsmith.core.errors import ModelError
from foilsmith.models.chat.backend import ContextFullError, OutageError, RawReply, Schema, backend_for
from foilsmith.models.chat.throttle import Throttle

MAX_UNUSABLE_IN_A_ROW = 8
_AGAIN = "\n\nAn earlier reply could not be read. Reply with one JSON object that follows the schema."
_FIRST_CONTACT_SECONDS = 20
_LONGEST_PAUSE = 30
_POLL_SECONDS = 0.1
_THREADS_A_SLOT = 4  # so that a call is always waiting for a free slot


class Journal:
    """A job's side of its calls. This one belongs to no job, and keeps nothing."""

    def checkpoint(self) -> None:
        """Raises if the work should be dropped."""

    def abandon(self) -> None:
        """Makes `checkpoint` raise from now on."""

    def require_budget(self) -> None:
        """Raises if no more may be spent."""

    def find(self, digest: str) -> str | None:
        """The reply that was saved for this request."""

    def save(self, digest: str, reply: RawReply) -> None:
        """Called once for each reply that was paid for."""

    def report_outage(self, cause: str | None) -> None:
        """None means that it is over."""


class _WithoutTitles(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


@cache
def _schema(shape: type[Shape]) -> Schema:
    return shape.model_json_schema(schema_generator=_WithoutTitles)


def _read(text: str, shape: type[Reply]) -> Reply | None:
    """What a reply holds before it is cut off is kept. No database stores a NUL."""
    try:
        return shape.model_validate(
            from_json(text[text.index("{") :].replace("\\u0000", ""), allow_partial=True)
        )
    except ValueError:
        return None


def chat_clients(settings: ChatSettings, journal: Journal) -> tuple["ChatClient", "ChatClient"]:
    """The author and the checker. They share a server, and so its limit on calls."""
    throttle = Throttle(settings.concurrency)
    author = ChatClient(settings, settings.model, journal, throttle)
    return author, ChatClient(settings, settings.checker or settings.model, journal, throttle)


class ChatClient:
    def __init__(self, settings: ChatSettings, model: str, journal: Journal, throttle: Throttle) -> None:
        self.name = chat_name(model)
        self._settings, self._model, self._journal, self._throttle = settings, model, journal, throttle
        self._backend = backend_for(settings, model)
        self._backend.expect_change()
        self._unusable = 0
        self._replied_at = 0.0

    def ask(self, request: ChatRequest, shape: type[Reply]) -> Reply:
        for attempt in (request, request._replace(instructions=request.instructions + _AGAIN)):
            if (reply := self._reply(attempt, shape)) is not None:
                self._unusable = 0
                return reply
        self._unusable += 1
        if self._unusable >= MAX_UNUSABLE_IN_A_ROW:
            raise ModelError(
                f"The chat model {self._model} gave {self._unusable} unusable replies in a row. "
                "Choose a stronger one."
            )
        raise NoReplyError(f"The chat model {self._model} did not reply in the form that it was asked for.")

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Generator[Result]:
        """Unlike an executor's, this pool's threads do not keep a stopping process waiting for a server."""
        remaining = iter(items)
        first = list(islice(remaining, _THREADS_A_SLOT * self._settings.concurrency))
        with ThreadPool(len(first) or 1) as pool:
            started = deque(pool.apply_async(work, (item,)) for item in first)
            try:
                while started:
                    self._journal.checkpoint()
                    started[0].wait(_POLL_SECONDS)
                    if started[0].ready():
                        yield started.popleft().get()
                        started.extend(pool.apply_async(work, (item,)) for item in islice(remaining, 1))
            finally:
                if started:
                    self._journal.abandon()

    def _reply(self, request: ChatRequest, shape: type[Reply]) -> Reply | None:
        asked = [self._model, self._settings.reasoning_effort, request, _schema(shape)]
        digest = hashlib.sha256(json.dumps(asked).encode()).hexdigest()
        stored = self._journal.find(digest)
        return self._call(digest, request, shape) if stored is None else _read(stored, shape)

    def _call(self, digest: str, request: ChatRequest, shape: type[Reply]) -> Reply | None:
        failed_at, failures = 0.0, 0
        while True:
            with self._throttle.slot() as limit:
                self._journal.checkpoint()
                self._journal.require_budget()
                try:
                    reply = self._backend.reply(request, _schema(shape), self._journal.checkpoint)
                except NoReplyError as error:
                    if error.tokens:
                        self._journal.save(uuid.uuid4().hex, RawReply("", error.tokens))
                    raise
                except OutageError as error:
                    outage = error
                    if isinstance(outage, ContextFullError) and limit == 1 and failures:
                        raise TooLongError(str(outage)) from None
                    if outage.overloaded:
                        self._throttle.overloaded(limit)
                else:
                    parsed = _read(reply.text, shape)
                    self._journal.save(digest, reply._replace(text="") if parsed is None else reply)
                    self._throttle.succeeded()
                    self._replied_at = time.monotonic()
                    self._journal.report_outage(None)
                    return parsed
            failed_at, failures = failed_at or time.monotonic(), failures + 1
            self._wait_out(outage, max(failed_at, self._replied_at), failures)

    def _wait_out(self, outage: OutageError, since: float, failures: int) -> None:
        patience = self._settings.outage_seconds
        if not self._backend.has_answered:
            patience = min(patience, _FIRST_CONTACT_SECONDS)
        left = since + patience - time.monotonic()
        if left <= 0 or outage.retry_after > left:
            limit = f" A job waits up to {patience:g} s for that to pass." if patience else ""
            raise ModelError(f"{outage}{limit}")
        self._journal.report_outage(str(outage))
        backoff = min(_LONGEST_PAUSE, 2.0 ** min(failures - 2, 10)) * random.uniform(0.5, 1)
        until = time.monotonic() + min(left, max(outage.retry_after, backoff))
        while time.monotonic() < until:
            self._journal.checkpoint()
            time.sleep(_POLL_SECONDS)
