"""Puts a page's fragments in reading order, telling columns from tables."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from statistics import median
from typing import NamedTuple

from foilsmith.formats.documents.parts import BULLET, Run, length_in_words
from foilsmith.formats.documents.pdf.glyphs import Fragment, Page, Style, rows_of

_Row = list[Fragment]

_GUTTERS_TRIED = 12
_DEEPEST_SPLIT = 12


@dataclass(frozen=True)
class Line:
    runs: tuple[Run, ...]
    left: float
    right: float
    baseline: float
    style: Style
    page: int
    cells: tuple[tuple[Fragment, ...], ...] = ()  # of a table's row, each with its wrapped lines

    @cached_property
    def text(self) -> str:
        return "".join(run.text for run in self.runs)


class _Gutter(NamedTuple):
    weight: int  # characters on its emptier side
    x: float
    start: int
    end: int


def lines_in_order(page: Page) -> list[Line]:
    return list(_ordered(page.fragments, page.number, depth=0))


def _ordered(fragments: Sequence[Fragment], page: int, depth: int) -> Iterator[Line]:
    rows = rows_of(fragments)
    gutter = max(_gutters(rows), default=None) if depth < _DEEPEST_SPLIT else None
    if gutter is None:
        yield from (_line(row, page) for row in rows)
        return
    start, end = gutter.start, gutter.end
    inside = list(chain(*rows[start:end]))
    if _is_table(inside, gutter.x) and (table := _table_rows(inside, page)):
        taken = [fragment for line in table for cell in line.cells for fragment in cell]
        orders = {fragment.order for fragment in taken}
        rest = [fragment for fragment in fragments if fragment.order not in orders]
        yield from _ordered([f for f in rest if f.baseline < table[0].baseline], page, depth + 1)
        yield from table
        yield from _ordered([f for f in rest if f.baseline >= table[0].baseline], page, depth + 1)
        return
    # A heading under the left column, written after the right one, opens what follows both.
    last_right = max(fragment.order for fragment in inside if fragment.left > gutter.x)
    while end < len(rows) and all(f.left < gutter.x and f.order > last_right for f in rows[end - 1]):
        end -= 1
    # So does a box that stands well below both columns.
    bottom = max(fragment.baseline for fragment in inside if fragment.left > gutter.x)
    for index in range(end - 1, start, -1):
        above, below = rows[index - 1][0], rows[index][0]
        if below.baseline > bottom and below.baseline - above.baseline > 3 * below.style.size:
            end = index if below.order != above.order + 1 else end
    inside = list(chain(*rows[start:end]))
    left, right = [f for f in inside if f.left <= gutter.x], [f for f in inside if f.left > gutter.x]
    for region in (list(chain(*rows[:start])), left, right, list(chain(*rows[end:]))):
        yield from _ordered(region, page, depth + 1)


def _gutters(rows: Sequence[_Row]) -> Iterator[_Gutter]:
    """Upright strips of white with at least two lines of text on each side."""
    edges = Counter(round(fragment.left) - 1 for row in rows for fragment in row)
    for x, _ in edges.most_common(_GUTTERS_TRIED):
        crossing = [index for index, row in enumerate(rows) if any(f.left <= x < f.right for f in row)]
        for above, below in pairwise([-1, *crossing, len(rows)]):
            inside = list(chain(*rows[above + 1 : below]))
            left, right = [f for f in inside if f.left <= x], [f for f in inside if f.left > x]
            if len(left) < 2 or len(right) < 2 or all(BULLET.fullmatch(f.text + " ") for f in left):
                continue
            top = max(min(f.baseline for f in side) for side in (left, right))
            bottom = min(max(f.baseline for f in side) for side in (left, right))
            if top < bottom and _aligned(right) and (_is_wide(left, right) or _is_table(inside, x)):
                weight = min(sum(len(f.text) for f in side) for side in (left, right))
                yield _Gutter(weight, x, above + 1, below)


def _is_wide(left: Sequence[Fragment], right: Sequence[Fragment]) -> bool:
    """Whether the strip could part two columns of text, rather than the last words from their lines."""
    gap = min(f.left for f in right) - max(f.right for f in left)
    return gap > 0.5 * right[0].style.size and max(f.right - f.left for f in right) > 4 * right[0].style.size


def _aligned(fragments: Sequence[Fragment]) -> bool:
    """Wide spaces in justified lines can meet by chance, but the words after them do not line up."""
    starts = [row[0] for row in rows_of(fragments)]
    return len(starts) > 4 or any(
        abs(a.left - b.left) < 1 or abs(a.left + a.right - b.left - b.right) < 2 for a, b in pairwise(starts)
    )


def _is_table(fragments: Sequence[Fragment], x: float) -> bool:
    """A table is written across, row by row. So are some columns, but their sentences run down."""
    written = sorted(fragments, key=lambda fragment: fragment.order)
    crossings = sum(
        a.left <= x < b.left and b.baseline < a.baseline + 2 * a.style.size for a, b in pairwise(written)
    )
    left = [fragment for fragment in written if fragment.left <= x]
    if crossings < 2 or len(left) > 4 * crossings:
        return False
    running_on = sum(fragment.text[0].islower() for fragment in left)
    return median(length_in_words(fragment.text) for fragment in left) < 4 or 3 * running_on < len(left)


def _table_rows(fragments: Sequence[Fragment], page: int) -> list[Line]:
    cells: list[list[Fragment]] = []
    for fragment in sorted(fragments, key=lambda fragment: fragment.order):
        above = cells[-1][-1] if cells else None
        if above and _wraps(above, fragment):
            cells[-1].append(fragment)
        else:
            cells.append([fragment])
    rows: list[list[list[Fragment]]] = []
    bottom = float("-inf")
    for cell in sorted(cells, key=lambda cell: cell[0].baseline):
        if cell[0].baseline > bottom + 0.6 * cell[0].style.size:
            rows.append([])
        rows[-1].append(cell)
        bottom = max(bottom, cell[-1].baseline)
    # Short lines above and below the table are not its rows.
    across = [index for index, row in enumerate(rows) if len(row) > 1]
    if len(across) < 2:
        return []
    return [
        _table_row(sorted(row, key=lambda cell: cell[0].left), page)
        for row in rows[across[0] : across[-1] + 1]
    ]


def _wraps(above: Fragment, below: Fragment) -> bool:
    stacked = 0 < below.baseline - above.baseline < 1.6 * below.style.size
    return (
        stacked
        and below.left < above.right
        and above.left < below.right
        and above.style.size == below.style.size
    )


def _table_row(cells: Sequence[Sequence[Fragment]], page: int) -> Line:
    first, fragments = cells[0][0], list(chain(*cells))
    style = first.style._replace(bold=all(fragment.style.bold for fragment in fragments))
    right = max(fragment.right for fragment in fragments)
    return Line(_spaced(fragments), first.left, right, first.baseline, style, page, tuple(map(tuple, cells)))


def _line(row: _Row, page: int) -> Line:
    main = max(row, key=lambda fragment: len(fragment.text))
    if any(b.left - a.right > 4 * main.style.size for a, b in pairwise(row)):
        return _table_row([[fragment] for fragment in row], page)
    return Line(_spaced(row), row[0].left, row[-1].right, main.baseline, main.style, page)


def _spaced(fragments: Sequence[Fragment]) -> tuple[Run, ...]:
    return tuple(chain(*((Run(" ", f.runs[0].emphasised), *f.runs) for f in fragments)))[1:]
