"""Chooses how models run on this hardware, and feeds them in batches."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
Precision = Literal["float32", "bfloat16", "int8"]


@dataclass(frozen=True)
class Runtime:
    device: Literal["cpu", "cuda"]
    precision: Precision  # of the models that torch runs
    batch_tokens: int
    ctranslate2: bool = False  # for the models that generate
    trim_attention: bool = True

    def in_batches(
        self, items: Sequence[Item], lengths: Sequence[int], run: Callable[[list[Item]], Sequence[Result]]
    ) -> list[Result]:
        """Runs items of like length together, so that little is spent on padding. Keeps their order."""
        batches: list[list[int]] = []
        for index in sorted(range(len(items)), key=lambda index: lengths[index]):
            if not batches or (len(batches[-1]) + 1) * lengths[index] > self.batch_tokens:
                batches.append([])
            batches[-1].append(index)
        results: dict[int, Result] = {}
        for batch in batches:
            results.update(zip(batch, run([items[index] for index in batch]), strict=True))
        return [results[index] for index in range(len(items))]


# What the benchmarks compare with: unmodified models, one item at a time.
PLAIN = Runtime("cpu", "float32", batch_tokens=1, trim_attention=False)


def detect_runtime() -> Runtime:
    import torch

    if torch.cuda.is_available():
        native_bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
        return Runtime("cuda", "bfloat16" if native_bf16 else "float32", batch_tokens=16384)
    features = torch.cpu.get_capabilities()
    precision: Precision = "float32"
    if features.get("amx_bf16") or features.get("avx512_bf16"):
        precision = "bfloat16"
    elif features.get("avx512_vnni"):
        precision = "int8"
    # Small enough that a batch's activations stay in the processor's cache.
    return Runtime("cpu", precision, batch_tokens=512, ctranslate2=True)
