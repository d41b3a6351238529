"""Keeps the calls in flight within what a server can take."""

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager


class Throttle:
    """Halves its limit when the server is overloaded, and raises it slowly again, as TCP does.

    Calls start in the order in which they came.
    """

    def __init__(self, most: int) -> None:
        self._most, self._limit = most, float(most)
        self._running = 0
        self._waiting: deque[threading.Event] = deque()
        self._lock = threading.Lock()

    @contextmanager
    def slot(self) -> Iterator[int]:
        """Gives the limit under which the call starts."""
        turn = threading.Event()
        with self._lock:
            self._waiting.append(turn)
            self._admit()
        turn.wait()
        try:
            yield int(self._limit)
        finally:
            with self._lock:
                self._running -= 1
                self._admit()

    def overloaded(self, limit: int) -> None:
        """Calls that started under one limit and fail together lower it once."""
        with self._lock:
            self._limit = min(self._limit, max(1, limit // 2))

    def succeeded(self) -> None:
        with self._lock:
            self._limit = min(self._most, self._limit + 1 / (4 * self._limit))

    def _admit(self) -> None:
        while self._waiting and self._running < int(self._limit):
            self._running += 1
            self._waiting.popleft().set()
