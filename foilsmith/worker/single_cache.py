"""A cache of one, for things that are large and slow to make."""

from collections.abc import Callable
from typing import Generic, TypeVar

Value = TypeVar("Value")


class SingleCache(Generic[Value]):
    """The value for the key last asked for."""

    def __init__(self) -> None:
        self._held: tuple[object, Value] | None = None

    def get(self, key: object, make: Callable[[], Value]) -> Value:
        if self._held is None or self._held[0] != key:
            self._held = None  # so that two are never in memory at once
            self._held = key, make()
        return self._held[1]
