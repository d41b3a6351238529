"""Keeps a process's models within a memory budget. The least recently used go first, and load again later."""

import ctypes
import gc
import itertools
import logging
import platform
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast
from weakref import WeakSet

import psutil

Model = TypeVar("Model")

MEGABYTE = 2**20
_DEFAULT_SHARE = 0.5  # of the device; the rest is for activations, tokenizers and the text in hand
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
# Only a few of torch's, CTranslate2's and ONNX Runtime's failures to allocate have a type of their own.
_OUT_OF_MEMORY = re.compile(
    "out of memory|not enough memory|(can't|cannot|failed to) allocate memory|alloc_failed|bad_alloc", re.I
)

logger = logging.getLogger(__name__)
_clock = itertools.count()


def is_out_of_memory(error: Exception) -> bool:
    return isinstance(error, MemoryError) or bool(_OUT_OF_MEMORY.search(str(error)))


def release_memory() -> None:
    gc.collect()
    if torch := sys.modules.get("torch"):
        torch.cuda.empty_cache()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)  # it would keep the pages of all but the largest tensors


def default_budget() -> int:
    if (torch := sys.modules.get("torch")) and torch.cuda.is_available():
        return int(_DEFAULT_SHARE * torch.cuda.mem_get_info()[1])
    total = psutil.virtual_memory().total
    with suppress(OSError, ValueError):  # outside a container, or in one without a limit
        total = min(total, int(_CONTAINER_LIMIT.read_text()))
    return int(_DEFAULT_SHARE * total)


def _weights(thing: Any, seen: set[int]) -> Iterator[tuple[int, int]]:
    """The address and size of each tensor and engine that a model holds."""
    if id(thing) in seen or isinstance(thing, _Resident):
        return
    seen.add(id(thing))
    torch = sys.modules.get("torch")
    if torch and isinstance(thing, torch.Tensor):
        yield thing.untyped_storage().data_ptr(), thing.untyped_storage().nbytes()
    elif hasattr(thing, "weight_bytes"):
        yield id(thing), thing.weight_bytes
    elif type(thing) is dict:
        for part in thing.values():
            yield from _weights(part, seen)
    elif type(thing).__module__.startswith("foilsmith.") or (torch and isinstance(thing, torch.nn.Module)):
        yield from _weights(getattr(thing, "__dict__", None), seen)


def weight_bytes(model: Any) -> int:
    """Tied weights count once. An engine that is not torch's states its own `weight_bytes`."""
    return sum(dict(_weights(model, set())).values())


class LoadedModels:
    """The models that are loaded. The one in use always stays, however large it is."""

    def __init__(self, budget: int | None = None) -> None:
        self.budget = budget  # in bytes
        self._residents: WeakSet[_Resident] = WeakSet()
        self._reloading = False

    def resident(self, load: Callable[[], Model]) -> Model:
        """Stands for the model, which loads when an attribute is first used, and again if it was dropped."""
        resident = _Resident(self, load)
        self._residents.add(resident)
        return cast(Model, resident)

    def expect(self, estimate: int) -> None:
        """Makes room for weights about to be read, unless their true size is known from an earlier load."""
        if not self._reloading:
            self.make_room(estimate)

    def make_room(self, needed: int) -> None:
        self._shrink_to((self.budget or default_budget()) - needed)

    def clear(self) -> bool:
        """Drops all but the model in use. Says whether there were any."""
        return self._shrink_to(-1)

    def clear_caches(self) -> None:
        """Of the loaded models that keep one. It loads none."""
        for each in self._residents:
            if hasattr(each._model, "clear_cache"):
                each._model.clear_cache()

    def _shrink_to(self, room: int) -> bool:
        by_age = sorted(self._residents, key=lambda each: each._used)
        loaded = [each for each in by_age if each._model is not None]
        for each in loaded:
            each._size = weight_bytes(each._model)  # afresh, since some load a part of themselves late
        held, dropped = sum(each._size for each in loaded), False
        for each in loaded:
            if held <= room or each is by_age[-1]:
                break
            logger.info("Unloading a %s to free %d MB.", type(each._model).__name__, each._size // MEGABYTE)
            each._model, held, dropped = None, held - each._size, True
        if dropped:
            release_memory()
        return dropped

    def _admit(self, resident: "_Resident") -> None:
        self.make_room(resident._size)
        self._reloading = resident._size > 0
        try:
            while resident._model is None:
                try:
                    resident._model = resident._load()
                except Exception as error:
                    if not (is_out_of_memory(error) and self.clear()):
                        raise
        finally:
            self._reloading = False
        self.make_room(0)


class _Resident:
    """Its own attributes are private, so that they hide none of the model's."""

    def __init__(self, owner: LoadedModels, load: Callable[[], Any]) -> None:
        self._owner, self._load = owner, load
        self._model: Any = None
        self._size, self._used = 0, -1

    def __getattr__(self, attribute: str) -> Any:
        self._used = next(_clock)
        if self._model is None:
            self._owner._admit(self)
        return getattr(self._model, attribute)


LOADED_MODELS = LoadedModels()  # a process has one device, and so one budget
resident = LOADED_MODELS.resident
