"""A table, both whole and as rows that can be read by themselves."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from foilsmith.core.markup import Table, plain_of, write
from foilsmith.formats.documents.parts import Passage, Run, nodes_of, row_of, text_of, with_typed_formulas

Row = Sequence[Sequence[Run]]

_MAX_CHARS = 4000  # a longer table is divided, and each part has the headings
_GLOSSARY = re.compile(r"definitions?|meanings?|définition|definición|bedeutung|определение|定义", re.I)
_NUMBER = re.compile(r"\W{0,2}\d[\d.,\s]*\D{0,8}")


def table_passages(rows: Sequence[Row], headed: bool, place: str = "") -> list[Passage]:
    """`headed` says that the file marks the first row as headings. Otherwise the cells may show it."""
    rows = [list(map(with_typed_formulas, row)) for row in rows]
    headed = headed and bool(rows) and any(map(text_of, rows[0]))
    rows = [row for row in rows if any(map(text_of, row))]
    if not rows:
        return []
    headed = headed or _names_columns(rows)
    headings = [text_of(cell).rstrip(":") for cell in rows[0]] if headed else []
    if len(headings) == 2 and _GLOSSARY.fullmatch(headings[1]):
        headings = []  # "term: meaning" says it already
    passages: list[Passage] = []
    for body in _divided(rows[headed:]):
        table = Table(tuple(tuple(map(nodes_of, row)) for row in [*rows[:headed], *body]), headed)
        worded = [replace(row_of(row, place, headings), kind="row", markup="") for row in body]
        whole = Passage(plain_of((table,)), place, kind="table", markup=write((table,)))
        passages += [*worded[:1], whole, *worded[1:]]
    return passages


def _names_columns(rows: Sequence[Row]) -> bool:
    """Whether the first row is short names: in bold, or above a column of numbers or of longer texts."""
    names = [text_of(cell) for cell in rows[0]]
    if len(rows) < 2:
        return False
    if all(run.emphasised for cell in rows[0] for run in cell if run.text.strip()):
        return True
    if len(rows) < 3 or any(len(name.split()) > 3 or _NUMBER.fullmatch(name) for name in names):
        return False
    for index, name in enumerate(names):
        column = [text_of(row[index]) for row in rows[1:20] if index < len(row)]
        if (
            name
            and column
            and all(_NUMBER.fullmatch(text) or len(text.split()) > len(name.split()) + 1 for text in column)
        ):
            return True
    return False


def _divided(rows: Sequence[Row]) -> Iterator[list[Row]]:
    part: list[Row] = []
    size = 0
    for row in rows:
        length = sum(len(run.text) for cell in row for run in cell) + 3 * len(row)
        if part and size + length > _MAX_CHARS:
            yield part
            part, size = [], 0
        part.append(row)
        size += length
    yield part
