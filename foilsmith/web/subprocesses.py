"""Runs heavy work in child processes of the web server, while the request waits.

A thread could not be stopped, and would hold the interpreter lock that every other request needs.
The job queue would make an upload wait for a worker, and behind that worker's model.
"""

import atexit
import os
import pickle
import subprocess
import sys
import threading
import time
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import Any, BinaryIO, Concatenate, ParamSpec, TypeVar, cast

import psutil
from sqlalchemy.exc import DBAPIError
from werkzeug.exceptions import ServiceUnavailable

from foilsmith.core.errors import FoilsmithError, InputError
from foilsmith.core.settings import Settings
from foilsmith.formats.limits import MEGABYTE
from foilsmith.storage.accounts import Account
from foilsmith.storage.database import Database
from foilsmith.storage.permissions import seen_by
from foilsmith.web import context
from foilsmith.web.errors import DetailedError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

MAX_REQUESTS = 32  # running or waiting; the server has a thread for each, beside those for pages
# What reading one file may take. Processor time, so that a busy machine refuses no more than an idle one.
BASE_SECONDS = 8.0
SECONDS_PER_MEGABYTE = 20.0
MAX_SECONDS = 180.0
MAX_MEMORY = 2000 * MEGABYTE

_MAX_IDLE_MEMORY = 300 * MEGABYTE  # a larger process is replaced, since Python gives little memory back
_WATCH_SECONDS = 0.1
_LOW_PRIORITY = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 5)  # Windows has classes
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"

_admitted = threading.Semaphore(MAX_REQUESTS)
_idle: SimpleQueue["_Child"] = SimpleQueue()
_to_server: BinaryIO  # set in a child


class UnreadableError(DetailedError):
    """The fault lies in one uploaded file."""

    def __init__(self, file_name: str, message: str, details: Sequence[str] = ()) -> None:
        super().__init__(message, details)
        self.file_name = file_name


@dataclass(frozen=True)
class _Reading:
    name: str
    size: int
    began: float  # by the child's processor time

    def check(self, process: psutil.Process) -> None:
        seconds = min(BASE_SECONDS + SECONDS_PER_MEGABYTE * self.size / MEGABYTE, MAX_SECONDS)
        if sum(process.cpu_times()[:2]) - self.began > seconds:
            raise self.refusal(f"takes more than the {seconds:.0f} seconds that a file of its size may take")
        if process.memory_info().rss > MAX_MEMORY:
            raise self.refusal(f"needs more than the limit of {MAX_MEMORY // MEGABYTE:,} MB of memory")

    def refusal(self, cause: str) -> UnreadableError:
        advice = "Split it, or save it again in another format."
        return UnreadableError(self.name, f"Reading {self.name} {cause}. {advice}")


def _send(pipe: Any, message: object) -> None:
    pipe.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    pipe.flush()


class _Child:
    def __init__(self) -> None:
        # In its own group, so that Ctrl-C reaches only the server.
        self._popen = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            process_group=0,
        )
        self._process = psutil.Process(self._popen.pid)
        with suppress(psutil.AccessDenied):  # the server's own priority is lower still
            self._process.nice(_LOW_PRIORITY)
        self._messages: SimpleQueue[tuple[str, Any]] = SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        try:
            with cast(BinaryIO, self._popen.stdout) as pipe, suppress(EOFError, pickle.UnpicklingError):
                while True:
                    self._messages.put(pickle.load(pipe))
        finally:
            self._messages.put(("ended", None))

    def call(self, task: object) -> tuple[str, Any]:
        """Its last message. If this raises, the child is of no further use."""
        with suppress(BrokenPipeError):  # the next message says that it has ended
            _send(self._popen.stdin, task)
        reading: _Reading | None = None
        while True:
            try:
                kind, content = self._messages.get(timeout=_WATCH_SECONDS)
            except Empty:
                if reading:
                    reading.check(self._process)
                continue
            if kind == "ended":
                raise reading.refusal("failed") if reading else RuntimeError("A child process ended early.")
            if kind != "reading":
                return kind, content
            reading = content

    def is_reusable(self) -> bool:
        return self._popen.poll() is None and self._process.memory_info().rss < _MAX_IDLE_MEMORY

    def stop(self) -> None:
        self._popen.kill()
        self._popen.wait()
        with suppress(BrokenPipeError):
            cast(BinaryIO, self._popen.stdin).close()


def warm_up() -> None:
    """Starts a child, so that the first upload need not wait for one."""
    _idle.put(_Child())


@atexit.register
def _stop_idle() -> None:
    while not _idle.empty():
        _idle.get().stop()


def _take_child() -> _Child:
    with suppress(Empty):
        while not (child := _idle.get_nowait()).is_reusable():
            child.stop()
        return child
    return _Child()


class _Slots:
    """So many children at once. One account can take all but one, so that others' work goes on."""

    def __init__(self, count: int) -> None:
        self._all = threading.Semaphore(count)
        self._own: dict[int, threading.Semaphore] = defaultdict(lambda: threading.Semaphore(count - 1))

    @contextmanager
    def turn(self) -> Iterator[None]:
        if not _admitted.acquire(blocking=False):
            raise ServiceUnavailable(
                "The server is busy with other files. Try again shortly.", retry_after=10
            )
        try:
            with self._own[context.account().id], self._all:
                yield
        finally:
            _admitted.release()


# Apart, so that a chapter never waits for the export of a large bank.
_upload_slots, _store_slots = _Slots(3), _Slots(3)


def _run(function: Callable[..., Result], args: Sequence[Any], kwargs: dict[str, Any]) -> Result:
    child = _take_child()
    try:
        kind, content = child.call((context.queue().settings, context.account(), function, args, kwargs))
    except BaseException:
        child.stop()
        raise
    if child.is_reusable():
        _idle.put(child)
    else:
        child.stop()
    if kind == "raised":
        error_type, error_args, fields = content
        error = error_type.__new__(error_type, *error_args)  # its __init__ may want other arguments
        vars(error).update(fields)
        raise error
    return cast(Result, content)


def on_store(
    function: Callable[Concatenate[Database, Arguments], Result],
    *args: Arguments.args,
    **kwargs: Arguments.kwargs,
) -> Result:
    """Calls `function(database, ...)` in a child. It has no request there, and its result should be small."""
    with _store_slots.turn():
        return _run(function, args, kwargs)


def on_uploads(
    function: Callable[Concatenate[Database, Arguments], Result],
    *args: Arguments.args,
    **kwargs: Arguments.kwargs,
) -> Result:
    """The same, for a function that reads uploads. It should read each inside `reading`."""
    with _upload_slots.turn():
        return _run(function, args, kwargs)


@contextmanager
def reading(name: str, size: int) -> Iterator[None]:
    """In a child: the server kills it if this block passes the limits for a file of this size."""
    _send(_to_server, ("reading", _Reading(name, size, time.process_time())))
    try:
        yield
    except InputError as error:
        raise UnreadableError(name, str(error), getattr(error, "details", ())) from error
    finally:
        _send(_to_server, ("reading", None))


def serve() -> None:
    """A child's life: one task after another, until the server has gone."""
    global _to_server
    _to_server = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints must not end up among the messages
    threading.Thread(target=_end_with, args=(psutil.Process(os.getppid()),), daemon=True).start()
    with suppress(EOFError, BrokenPipeError):
        while True:
            _send(_to_server, _attempt(*pickle.load(sys.stdin.buffer)))


def _attempt(
    settings: Settings, account: Account, function: Callable[..., Any], args: Any, kwargs: Any
) -> tuple[str, Any]:
    try:
        with closing(Database(settings)) as database:
            return "returned", function(seen_by(database, account), *args, **kwargs)
    except (FoilsmithError, DBAPIError) as error:
        return "raised", (type(error), error.args, vars(error))
    except Exception:
        return "raised", (RuntimeError, (f"In a child process:\n{traceback.format_exc()}",), {})


def _end_with(server: psutil.Process) -> None:
    """Or a killed server would leave a file being read with nobody to hold it to the limits."""
    while server.is_running():
        time.sleep(1)
    os._exit(1)
