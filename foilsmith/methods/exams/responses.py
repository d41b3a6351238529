"""Students' answers as parallel arrays, with an entry for each question that a student was shown."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.integer[Any]]
Floats = NDArray[np.float64]


class Item(NamedTuple):
    """One version of a question."""

    options: tuple[str, ...]
    key: int


@dataclass(frozen=True)
class Responses:
    student: Integers  # any number for each attempt, which has an item at most once
    item: Integers  # a place in `items`
    choice: Integers  # a place in the item's options, or `core.responses`' BLANK or SPOILT
    items: Sequence[Item]
    sitting: Integers | None = None  # any number for each class, since classes differ in ability


@dataclass(frozen=True)
class Marks:
    """Scored answers. Students are numbered from 0, with no gaps."""

    student: Integers
    item: Integers
    mark: Floats  # from 0 to 1
    items: int

    def by_item(self, values: Floats | None = None) -> Floats:
        """Each item's sum of `values`, or its number of answers."""
        return np.bincount(self.item, values, self.items).astype(float)

    def by_student(self, values: Floats | None = None) -> Floats:
        return np.bincount(self.student, values).astype(float)
