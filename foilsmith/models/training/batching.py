"""Batches of examples of like length, so that little is spent on padding."""

import math
import random
from collections.abc import Sequence

from foilsmith.core.batching import batches

_POOL_BATCHES = 16  # sorting the whole set would put the same examples together in every epoch


def in_order(lengths: Sequence[int], size: int, indices: Sequence[int] | None = None) -> list[list[int]]:
    ordered = sorted(range(len(lengths)) if indices is None else indices, key=lengths.__getitem__)
    return batches(ordered, size)


def shuffled(lengths: Sequence[int], size: int, seed: str) -> list[list[int]]:
    chance = random.Random(seed)
    indices = chance.sample(range(len(lengths)), len(lengths))
    pools = batches(indices, size * _POOL_BATCHES)
    found = [batch for pool in pools for batch in in_order(lengths, size, pool)]
    chance.shuffle(found)
    return found


def parts(batch: Sequence[int], lengths: Sequence[int], max_tokens: int) -> list[list[int]]:
    """A batch too large for one pass, in even parts."""
    longest = max(lengths[index] for index in batch)
    size = math.ceil(len(batch) / math.ceil(len(batch) * longest / max_tokens))
    return batches(batch, size)
