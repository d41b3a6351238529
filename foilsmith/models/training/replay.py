"""Replays a training pass as a CUDA graph.

A batch of short questions is thousands of tiny kernels, and Python takes several times as long to launch them
as the GPU takes to run them. Unlike `torch.compile`, recording them costs no more than a few steps.
"""

import logging
import warnings
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import torch
from torch import Tensor

Tensors = dict[str, Tensor]
Pass = Callable[[Tensors], Tensor]

_MAX_GRAPHS = 64
_MAX_TOKENS = 8192  # a larger batch keeps the GPU busy by itself, and its graph would only hold memory

logger = logging.getLogger(__name__)


class _Recording(NamedTuple):
    graph: torch.cuda.CUDAGraph
    inputs: Tensors
    result: Tensor


@contextmanager
def _refusing_waits() -> Iterator[None]:
    """Raises before the GPU is waited for. A wait during a recording would spoil CUDA's state."""
    with warnings.catch_warnings(action="ignore"):  # that the mode is a prototype
        torch.cuda.set_sync_debug_mode("error")
    try:
        yield
    finally:
        torch.cuda.set_sync_debug_mode("default")


class Replay:
    """Of one pass, which reads only its tensors and the weights, and adds to gradients that stay in place."""

    def __init__(self) -> None:
        self._seen: set[Hashable] = set()
        self._recordings: dict[Hashable, _Recording] = {}
        self._recordable = True

    def __call__(self, run: Pass, inputs: Tensors) -> Tensor:
        """The result holds until the next call."""
        try:
            return self._replay(run, inputs)
        except Exception:
            self._give_up()  # the smaller passes that follow a lack of memory need the graphs' share too
            raise

    def _replay(self, run: Pass, inputs: Tensors) -> Tensor:
        shapes = tuple((name, each.shape) for name, each in inputs.items())
        small = max(each.numel() for each in inputs.values()) <= _MAX_TOKENS
        room = self._recordable and len(self._recordings) < _MAX_GRAPHS
        # A shape's first pass is an ordinary one: it sets up the libraries, which a recording cannot.
        if small and room and shapes in self._seen and shapes not in self._recordings:
            self._record(shapes, run, inputs)
        if not (recording := self._recordings.get(shapes)):
            result = run(inputs)
            self._seen.add(shapes)
            return result
        for name, each in inputs.items():
            recording.inputs[name].copy_(each)
        recording.graph.replay()
        return recording.result

    def _record(self, shapes: Hashable, run: Pass, inputs: Tensors) -> None:
        graph = torch.cuda.CUDAGraph()
        # Graphs run one at a time, so all can work in the same memory.
        pool = next((each.graph.pool() for each in self._recordings.values()), None)
        try:
            with torch.cuda.graph(graph, pool), _refusing_waits():
                self._recordings[shapes] = _Recording(graph, inputs, run(inputs))
        except RuntimeError as error:
            self._give_up()
            logger.warning("Training goes on without CUDA graphs, and so more slowly: %s", error)

    def _give_up(self) -> None:
        self._recordings.clear()
        self._recordable = False
