"""A measurement with its 95% interval."""

from collections.abc import Sequence
from typing import NamedTuple

_RESAMPLES = 2000


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    n: int


def mean_of(values: Sequence[float]) -> Estimate:
    """By a seeded bootstrap over items. For a paired interval, pass each item's difference."""
    import numpy as np  # slow to import, and every command reads this module

    levels, counts = np.unique(np.asarray(values, dtype=float), return_counts=True)
    chance, n = np.random.default_rng(0), len(values)
    means = [chance.multinomial(n, counts / n) @ levels / n for _ in range(_RESAMPLES)]
    low, high = np.quantile(means, [0.025, 0.975])
    return Estimate(float(np.mean(values)), float(low), float(high), n)
