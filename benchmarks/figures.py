"""A measured figure with its target, and what the parts of `python -m benchmarks` share."""

import multiprocessing
import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from typing import Any, NamedTuple, TypeVar

import psutil

Result = TypeVar("Result")


class Figure(NamedTuple):
    name: str
    value: float
    least: float | None = None
    most: float | None = None

    @property
    def met(self) -> bool:
        return (self.least is None or self.value >= self.least) and (
            self.most is None or self.value <= self.most
        )

    @property
    def target(self) -> str:
        if self.least is not None:
            return f"at least {self.least:g}"
        return "" if self.most is None else f"at most {self.most:g}"


def default_environment(home: str) -> dict[str, str]:
    """With none of the user's settings, so that no benchmark touches their database."""
    others = {key: value for key, value in os.environ.items() if not key.startswith("FOILSMITH_")}
    return others | {"FOILSMITH_HOME": home}


def in_fresh_process(function: Callable[..., Result], *arguments: Any) -> Result:
    """With nothing loaded and nothing cached. It may start processes of its own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


@dataclass
class Peak:
    gigabytes: float = 0.0


@contextmanager
def peak_memory() -> Iterator[Peak]:
    """The most that this process or any one below it holds during the block, sampled every 0.2 s."""
    peak, done, own = Peak(), threading.Event(), psutil.Process()

    def sample() -> None:
        for turn in count():
            if turn % 25 == 0:  # finding them reads the whole process table, which would weigh on the timings
                processes = [own, *own.children(recursive=True)]
            for process in processes:
                with suppress(psutil.Error):  # it has just ended
                    peak.gigabytes = max(peak.gigabytes, process.memory_info().rss / 1e9)
            if done.wait(0.2):
                return

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield peak
    finally:
        done.set()
        sampler.join()
