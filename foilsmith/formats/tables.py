"""A plain table out of a CSV or Excel file, whatever its separator and whatever stands above its header."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

from foilsmith.core.errors import InputError
from foilsmith.formats import archives, limits
from foilsmith.formats.decoding import decode
from foilsmith.formats.questions import csv_sheets
from foilsmith.formats.questions.sheets import MAX_TITLE_ROWS, Row

Header = TypeVar("Header")


def read_table(
    name: str, data: bytes, read_header: Callable[[Sequence[str]], Header | None]
) -> tuple[Header, Iterator[Row]] | None:
    """The first header that `read_header` knows, and the filled rows beneath it. None if it knows none."""
    limits.check_file_size(name, len(data), limits.MAX_QUESTION_FILE_BYTES)
    if not data or data.isspace():
        raise InputError(f"{name} is empty.")
    separated = not archives.is_zip(data)
    for reading in _separated(name, data) if separated else _worksheets(name, data):
        rows = (row for row in reading if row.is_filled)
        for row in islice(rows, MAX_TITLE_ROWS):
            if (header := read_header([cell.strip() for cell in row.cells])) is not None:
                return header, _body(rows, row, separated)
    return None


def _separated(name: str, data: bytes) -> Iterator[Iterator[Row]]:
    text = decode(name, data)
    return (csv_sheets.rows(text, mark) for mark in csv_sheets.SEPARATORS)


def _worksheets(name: str, data: bytes) -> Iterator[Iterator[Row]]:
    from foilsmith.formats.questions import xlsx_reading  # openpyxl is slow to load

    return xlsx_reading.plain_sheets(name, data)


def _body(rows: Iterator[Row], header: Row, separated: bool) -> Iterator[Row]:
    width = len(header.cells)
    for row in rows:
        if separated and len(row.cells) > width and "".join(row.cells[width:]).strip():
            yield Row(row.number, (), "it has more cells than the header")
        elif row.cells != header.cells:
            yield row
