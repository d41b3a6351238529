"""Excel workbooks. A cell is read as the teacher sees it, and always written as text."""

import datetime
import io
import re
import warnings
from collections.abc import Iterable, Iterator
from copy import copy
from fractions import Fraction
from functools import cache
from typing import Any, BinaryIO

import openpyxl
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter
from openpyxl.utils.escape import unescape

from foilsmith.core.errors import InputError
from foilsmith.core.questions import Question
from foilsmith.formats import archives
from foilsmith.formats.questions import sheets
from foilsmith.formats.questions.collector import Collector, Malformed
from foilsmith.formats.questions.sheets import Row

_MAX_CELL_CHARS = 32_767
_MAX_ROWS = 1_048_576
_MAX_COLUMNS = 256  # formatting alone can stretch every row to column XFD
_WIDTHS = {"Question": 60, "Passage": 60, "Feedback": 40, "Evidence": 60, "Answer": 9}
# What openpyxl lets through from a workbook with missing or damaged parts.
_DAMAGE = (KeyError, ValueError, TypeError, IndexError, AttributeError, OSError, SyntaxError)
_NUMBER_FORMAT = re.compile(
    r"(?P<before>[^#0?]*)(?P<whole>[#0,]+)(?:\.(?P<decimals>0*)#*)?(?P<after>[^#0?]*)"
)


def read(data: bytes, found: Collector) -> None:
    with archives.open_zip(found.name, data), warnings.catch_warnings():
        warnings.filterwarnings(
            "ignore", module="openpyxl"
        )  # about styles and extensions, which hold no text
        try:
            _read_workbook(data, found)
        except _DAMAGE as error:
            raise InputError(
                f"{found.name} is not a readable Excel workbook. Open it and save it again."
            ) from error


def _read_workbook(data: bytes, found: Collector) -> None:
    worksheets = _open(data, results=False).worksheets
    any_table = False
    for sheet in worksheets:
        label = f'sheet "{sheet.title}"'
        if sheet.sheet_state != "visible":
            found.skip(label, "hidden sheet")
        elif sheets.read_table(_rows(data, sheet), found, label if len(worksheets) > 1 else ""):
            any_table = True
        elif any(row.is_filled for row in _rows(data, sheet)):
            found.skip(label, "sheet with no Question and Answer headings")
    if not any_table:
        raise InputError(f"{found.name} {sheets.NO_HEADER}")


def _open(data: bytes, results: bool) -> Any:
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=results, keep_links=False)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs state a wrong size, and rows past it would be lost
    return book


def _rows(data: bytes, sheet: Any) -> Iterator[Row]:
    @cache
    def results() -> Iterator[tuple[int, Any]]:
        return enumerate(_open(data, results=True)[sheet.title].iter_rows(), 1)

    for number, cells in enumerate(sheet.iter_rows(), 1):
        if number > _MAX_ROWS:
            raise ValueError("more rows than a worksheet can have")
        cells = cells[:_MAX_COLUMNS]
        if any(cell.data_type == "f" for cell in cells):
            computed = next(row for at, row in results() if at == number)
            cells = [_shown(cell, result) for cell, result in zip(cells, computed, strict=False)]
        try:
            yield Row(number, [_text(cell) for cell in cells])
        except Malformed as fault:
            yield Row(number, (), str(fault))


def _shown(cell: Any, result: Any) -> Any:
    """A formula's result; or, where it has none, what was typed, which was meant as text."""
    has_result = result.data_type != "e" and (result.value is not None or result.data_type == "str")
    return result if has_result else cell


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if cell.data_type == "e":
        raise Malformed(f"cell {cell.coordinate} holds the error {value}")
    if isinstance(value, str):
        return str(unescape(value)) if "_x" in value else value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(value, cell.number_format)
    if isinstance(value, datetime.datetime) and {"y", "d"} <= set(cell.number_format.lower()):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, datetime.time):
        return f"{value.hour}:{value:%M:%S}" if "s" in cell.number_format else f"{value.hour}:{value:%M}"
    raise Malformed(
        f"Excel turned cell {cell.coordinate} into a date or time; format it as text and retype it"
    )


def _number(value: float, number_format: str) -> str:
    positive = re.sub(
        r'\[\$([^-\]]*)[^\]]*\]|\[[^\]]*\]|[_*].|["\\]', r"\1", number_format[:255].partition(";")[0]
    )
    if re.search(r"\?/", positive):
        return _fraction(value, positive)
    if (parts := _NUMBER_FORMAT.fullmatch(positive)) is None:
        return f"{value:.15g}"
    size = abs(value) * (100 if "%" in positive else 1)
    digits = f"{size:{',' if ',' in parts['whole'] else ''}.{len(parts['decimals'] or '')}f}"
    if "#" in positive.partition(".")[2]:  # optional decimals
        digits = f"{size:.15g}"
    return f"{'-' * (value < 0)}{parts['before']}{digits}{parts['after']}"


def _fraction(value: float, number_format: str) -> str:
    whole, part = divmod(Fraction(abs(value)).limit_denominator(1000), 1)
    text = (
        f"{whole} {part}".removeprefix("0 ").removesuffix(" 0") if " " in number_format else str(whole + part)
    )
    return "-" * (value < 0) + text


def obstacle(question: Question) -> str | None:
    evidence = question.evidence.text if question.evidence else None
    texts = [question.stem, question.passage, question.feedback, evidence, *question.options]
    if any(len(text or "") > _MAX_CELL_CHARS for text in [*texts, *question.option_feedback.values()]):
        return f"Excel holds at most {_MAX_CELL_CHARS:,} characters in a cell"
    return None


def write(questions: Iterable[Question], out: BinaryIO, title: str) -> None:
    book = openpyxl.Workbook(write_only=True)
    book.properties.title = title
    sheet = book.create_sheet("Questions")
    sheet.freeze_panes = "A2"
    body, heading = WriteOnlyCell(sheet), WriteOnlyCell(sheet)
    body.number_format = "@"  # stays text when a teacher edits it
    body.alignment = Alignment(vertical="top", wrap_text=True)
    heading.font = Font(bold=True)

    rows = sheets.to_table(questions)
    header = next(rows)
    for number, name in enumerate(header, 1):
        sheet.column_dimensions[get_column_letter(number)].width = _WIDTHS.get(name, 22)
    sheet.append([_cell(sheet, name, heading) for name in header])
    for row in rows:
        sheet.append([_cell(sheet, text, body) if text else None for text in row])
    book.save(out)


def _cell(sheet: Any, text: str, like: Any) -> Any:
    cell = WriteOnlyCell(sheet, re.sub(r"_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", text))
    cell.data_type = "s"  # or a leading "=" would make it a formula
    cell._style = copy(like._style)  # setting each style by name doubles the time to write
    return cell
