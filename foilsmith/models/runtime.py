"""Chooses how models run on this hardware, and feeds them in batches."""

import logging
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeVar

from foilsmith.core.cancellation import stop_if_cancelled
from foilsmith.core.errors import InputError
from foilsmith.models.residency import LOADED_MODELS, is_out_of_memory, release_memory

Item = TypeVar("Item")
Result = TypeVar("Result")
Precision = Literal["float32", "bfloat16"]

logger = logging.getLogger(__name__)


class BatchLimit:
    """A batch size, in any unit. It halves when memory runs out, and stays where the work then fitted."""

    def __init__(self, size: int) -> None:
        self.size = size

    def run(self, attempt: Callable[[int], Result], whole: int, least: int = 1) -> Result:
        """`whole` is the size that takes all the work at once, and `least` one that takes it item by item."""
        size = self.size
        while True:
            stop_if_cancelled()
            try:
                result = attempt(size)
            except Exception as error:
                if not is_out_of_memory(error):
                    raise
                if min(size, whole) <= least and not LOADED_MODELS.clear():
                    raise MemoryError("memory ran out even for one item at a time") from error
            else:
                self.size = size
                return result
            release_memory()  # here, where the traceback no longer holds the failed batch's tensors
            size = max(least, min(size, whole) // 2)
            logger.warning("Memory ran out; trying again with batches of size %d.", size)


@dataclass(frozen=True)
class Runtime:
    device: Literal["cpu", "cuda"]
    precision: Precision  # of the models that torch runs
    batch_tokens: int
    ctranslate2: bool = False  # for the models that generate
    trim_attention: bool = True
    pack_encoders: bool = False  # those of BERT's family then run in int8, whatever the precision

    @cached_property
    def _limit(self) -> BatchLimit:
        return BatchLimit(self.batch_tokens)

    def in_batches(
        self, items: Sequence[Item], lengths: Sequence[int], run: Callable[[list[Item]], Sequence[Result]]
    ) -> list[Result]:
        """Runs items of like length together, so that little is spent on padding. Keeps their order."""
        order = sorted(range(len(items)), key=lambda index: lengths[index])
        results: dict[int, Result] = {}

        def run_the_rest(tokens: int) -> None:
            batches: list[list[int]] = []
            for index in order[len(results) :]:
                if not batches or (len(batches[-1]) + 1) * lengths[index] > tokens:
                    batches.append([])
                batches[-1].append(index)
            for batch in batches:
                stop_if_cancelled()
                results.update(zip(batch, run([items[index] for index in batch]), strict=True))

        if items:
            self._limit.run(run_the_rest, len(items) * max(lengths), max(1, min(lengths)))
        return [results[index] for index in range(len(items))]


# What the benchmarks compare with: unmodified models, one item at a time.
PLAIN = Runtime("cpu", "float32", batch_tokens=1, trim_attention=False)


def take_device(device: str) -> None:
    """Hides all other devices from this process. Call it before any model loads."""
    if device == "auto":
        return
    kind, _, number = device.partition(":")
    # Numbered among those that the process was given, as torch numbers them.
    given, index = os.environ.get("CUDA_VISIBLE_DEVICES"), int(number or 0)
    chosen = [str(index)] if given is None else given.split(",")[index : index + 1]
    os.environ["CUDA_VISIBLE_DEVICES"] = chosen[0] if kind == "cuda" and chosen else "-1"
    if kind == "cuda" and detect_runtime().device != "cuda":
        raise InputError(
            f"The device {device} cannot be used: there is no such GPU, no driver, or no CUDA build of torch."
        )


def detect_runtime() -> Runtime:
    import torch

    if torch.cuda.is_available():
        # cuDNN's attention can give NaN gradients under a mask, and takes up to a second over each new shape.
        torch.backends.cuda.enable_cudnn_sdp(False)
        native_bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
        return Runtime("cuda", "bfloat16" if native_bf16 else "float32", batch_tokens=16384)
    features = torch.cpu.get_capabilities()
    precision: Precision = "float32"
    if features.get("amx_bf16") or features.get("avx512_bf16"):
        precision = "bfloat16"
    pack = precision != "bfloat16" and bool(features.get("avx2"))
    # Small enough that a batch's activations stay in the processor's cache.
    return Runtime("cpu", precision, batch_tokens=512, ctranslate2=True, pack_encoders=pack)
