"""Batches of examples of like length, so that little is spent on padding."""

import math
import random
from collections.abc import Sequence

_POOL_BATCHES = 16  # sorting the whole set would put the same examples together in every epoch


def in_order(lengths: Sequence[int], size: int, indices: Sequence[int] | None = None) -> list[list[int]]:
    ordered = sorted(range(len(lengths)) if indices is None else indices, key=lengths.__getitem__)
    return [ordered[start : start + size] for start in range(0, len(ordered), size)]


def shuffled(lengths: Sequence[int], size: int, seed: str) -> list[list[int]]:
    chance = random.Random(seed)
    indices = chance.sample(range(len(lengths)), len(lengths))
    pool = size * _POOL_BATCHES
    batches = [
        batch
        for start in range(0, len(indices), pool)
        for batch in in_order(lengths, size, indices[start : start + pool])
    ]
    chance.shuffle(batches)
    return batches


def parts(batch: Sequence[int], lengths: Sequence[int], max_tokens: int) -> list[Sequence[int]]:
    """A batch too large for one pass, in even parts."""
    longest = max(lengths[index] for index in batch)
    size = math.ceil(len(batch) / math.ceil(len(batch) * longest / max_tokens))
    return [batch[start : start + size] for start in range(0, len(batch), size)]
