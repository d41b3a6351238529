"""The geometry of charts. Templates draw them as inline SVG, with no script and no inline style."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from foilsmith.core.markup import to_plain
from foilsmith.core.questions import Question
from foilsmith.core.training import Progress
from foilsmith.core.wording import counted
from foilsmith.storage.rad import Cluster
from foilsmith.storage.tables import Score
from foilsmith.tasks.results import Entry

_GRID_LINES = 4
_MARGIN = 0.06  # of the range of losses, above and below
_LARGEST_MARK = 2.6  # times the width of one question's


class Point(NamedTuple):
    """Percentages of the plot from its top left, so that it can stretch while its text does not."""

    x: float
    y: float
    step: int
    value: float


@dataclass(frozen=True)
class LossChart:
    training: list[Point]
    validation: list[Point]
    grid: list[Point]


def loss_chart(progress: Progress) -> LossChart | None:
    training = [(each.step, each.loss) for each in progress.curve]
    validation = [(each.step, each.validation) for each in progress.curve if each.validation is not None]
    if not (losses := [loss for _, loss in (*training, *validation)]):
        return None
    margin = _MARGIN * (max(losses) - min(losses) or 1)
    low, high = min(losses) - margin, max(losses) + margin

    def place(step: int, loss: float) -> Point:
        return Point(
            round(100 * step / progress.steps, 2), round(100 * (high - loss) / (high - low), 2), step, loss
        )

    levels = [low + (high - low) * line / (_GRID_LINES - 1) for line in range(_GRID_LINES)]
    return LossChart(
        [place(*each) for each in training],
        [place(*each) for each in validation],
        [place(0, level) for level in levels],
    )


class Mark(NamedTuple):
    """`x` and `y` are percentages, as in `Point`."""

    x: float
    y: float
    scale: float
    cluster: Cluster


def scatter(clusters: Sequence[Cluster]) -> list[Mark]:
    """The largest first, so that none hides a smaller."""
    most = max((cluster.questions for cluster in clusters), default=1)
    growth = min(0.5, math.log(_LARGEST_MARK) / math.log(most + 1))
    return [
        Mark(
            round(100 * each.closed_book, 1),
            round(100 * (1 - each.open_book), 1),
            round(each.questions**growth, 2),
            each,
        )
        for each in sorted(clusters, key=lambda each: -each.questions)
    ]


@dataclass(frozen=True)
class IntervalAxis:
    """One scale for several intervals. It always has room on both sides of zero."""

    low: float
    high: float

    @classmethod
    def around(cls, scores: Sequence[Score]) -> Self:
        ends = [-0.1, 0.1, *(end for score in scores for end in (score.low, score.high) if end is not None)]
        return cls(math.floor(10 * min(ends)) / 10, math.ceil(10 * max(ends)) / 10)

    def place(self, value: float) -> float:
        return round(100 * (value - self.low) / (self.high - self.low), 1)


class Bar(NamedTuple):
    """In percentages, as in `Point`."""

    x: float
    width: float
    height: float
    students: int


def histogram(counts: Sequence[int]) -> list[Bar]:
    width, most = 100 / len(counts), max(*counts, 1)
    return [
        Bar(place * width, width, round(100 * count / most, 1), count) for place, count in enumerate(counts)
    ]


class ItemMark(NamedTuple):
    x: int
    y: int
    kind: str  # "suspect-key", "flagged" or "sound"
    label: str


class ItemPlot(NamedTuple):
    """Facility across and discrimination up. `grid` has a discrimination by its `y`."""

    marks: list[ItemMark]
    grid: dict[int, float]


def item_plot(entries: Sequence[Entry]) -> ItemPlot:
    """Questions on one spot share a mark. The first entries are drawn last, so that none hides them."""
    points = [
        (each, figures.facility.value, figures.discrimination.value)
        for each in entries
        if (figures := each.statistics).facility and figures.discrimination
    ]
    levels = [-0.1, 0.6, *(discrimination for _, _, discrimination in points)]
    low, high = math.floor(5 * min(levels)), math.ceil(5 * max(levels))  # in steps of 0.2

    def height(discrimination: float) -> int:
        return round(100 * (high - 5 * discrimination) / (high - low))

    spots: dict[tuple[int, int, str], list[Question]] = defaultdict(list)
    for each, facility, discrimination in reversed(points):
        kind = "suspect-key" if each.has_suspect_key else "flagged" if each.statistics.flags else "sound"
        spots[round(100 * facility), height(discrimination), kind].append(each.question)
    marks = [
        ItemMark(
            *spot, counted(len(there), "question") if there[1:] else to_plain(there[0].stem, there[0].marked)
        )
        for spot, there in spots.items()
    ]
    return ItemPlot(marks, {height(step / 5): step / 5 for step in range(low, high + 1)})
