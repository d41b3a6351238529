"""Lets code deep inside a job tell the user why it will take long, such as a first download."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_LISTENER: ContextVar[Callable[[str], None]] = ContextVar(
    "listener", default=logging.getLogger(__name__).warning
)


@contextmanager
def notices_to(listener: Callable[[str], None]) -> Iterator[None]:
    token = _LISTENER.set(listener)
    try:
        yield
    finally:
        _LISTENER.reset(token)


def notify(text: str) -> None:
    """It goes to the log, unless a job listens."""
    _LISTENER.get()(text)
