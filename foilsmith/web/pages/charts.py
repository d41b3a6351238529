"""The geometry of charts. Templates draw them as inline SVG, with no script and no inline style."""

from dataclasses import dataclass
from typing import NamedTuple

from foilsmith.core.training import Progress

_GRID_LINES = 4
_MARGIN = 0.06  # of the range of losses, above and below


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
