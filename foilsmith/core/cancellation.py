"""Lets code deep inside a job stop when the job is cancelled, with no callback handed down to it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_CHECKPOINT: ContextVar[Callable[[], None]] = ContextVar("checkpoint", default=lambda: None)


@contextmanager
def cancellable(checkpoint: Callable[[], None]) -> Iterator[None]:
    """`checkpoint` raises when the work in this block should be dropped."""
    token = _CHECKPOINT.set(checkpoint)
    try:
        yield
    finally:
        _CHECKPOINT.reset(token)


def stop_if_cancelled() -> None:
    """It costs next to nothing, so call it in any loop that can run for seconds."""
    _CHECKPOINT.get()()
