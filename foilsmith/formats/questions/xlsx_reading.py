"""Reading an Excel workbook's sheets, with the pictures that lie on them."""

import io
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import openpyxl
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.worksheet._reader import WorkSheetParser

from foilsmith.core import markup
from foilsmith.core.errors import InputError
from foilsmith.formats import archives, limits
from foilsmith.formats.questions import safe_xml, sheets, xlsx_cells
from foilsmith.formats.questions.collector import Collector, Malformed
from foilsmith.formats.questions.sheets import Row

_EMBED = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}embed"
_MAX_ROWS = 1_048_576
_MAX_COLUMNS = 256  # formatting alone can stretch every row to column XFD
_MAX_PLAIN_COLUMNS = 2048  # results have up to three for each question of an exam
# What openpyxl lets through from a workbook with missing or damaged parts.
_DAMAGE = (KeyError, ValueError, TypeError, IndexError, AttributeError, OSError, SyntaxError)


class _Parser(WorkSheetParser):  # type: ignore[misc]
    def parse_cell(self, element: Any) -> Any:
        """Parses as rich text only what is, since that parser drops the escape from a literal `_x0041_`."""
        self.rich_text = any(part.tag.endswith("}r") for text in element for part in text)
        return super().parse_cell(element)


@contextmanager
def _reading(name: str, data: bytes) -> Iterator[None]:
    with archives.open_zip(name, data), warnings.catch_warnings():
        warnings.filterwarnings(
            "ignore", module="openpyxl"
        )  # about styles and extensions, which hold no text
        try:
            yield
        except _DAMAGE as error:
            raise InputError(
                f"{name} is not a readable Excel workbook. Open it and save it again."
            ) from error


def read(data: bytes, found: Collector) -> None:
    with _reading(found.name, data):
        _read_workbook(data, found)


def plain_sheets(name: str, data: bytes) -> Iterator[Iterator[Row]]:
    """The rows of each visible sheet, with no emphasis and no pictures."""

    def rows(sheet: Any) -> Iterator[Row]:
        with _reading(name, data):
            for number, cells in _cells(sheet, _MAX_PLAIN_COLUMNS):
                yield Row(number, [*map(_plain, cells)])

    with _reading(name, data):
        worksheets = _open(data, results=True).worksheets
    return (rows(sheet) for sheet in worksheets if sheet.sheet_state == "visible")


def _plain(cell: Any) -> str:
    try:
        content = xlsx_cells.content(cell)
    except Malformed:  # a date or an error, which spoils no other cell
        return str(cell.value)
    return content if isinstance(content, str) else markup.plain_of(content)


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
    return openpyxl.load_workbook(
        io.BytesIO(data), read_only=True, data_only=results, keep_links=False, rich_text=True
    )


def _cells(sheet: Any, width: int = _MAX_COLUMNS) -> Iterator[tuple[int, Any]]:
    """Each row that has cells. `iter_rows` would flatten the rich text of some programs' files."""
    book = sheet.parent
    with sheet._get_source() as source:
        parser = _Parser(
            source,
            sheet._shared_strings,
            book.data_only,
            book.epoch,
            book._date_formats,
            book._timedelta_formats,
        )
        for number, row in parser.parse():
            if number > _MAX_ROWS:
                raise ValueError("more rows than a worksheet can have")
            yield number, sheet._get_row(row, 1, min(row[-1]["column"], width)) if row else ()


def _rows(data: bytes, sheet: Any) -> Iterator[Row]:
    @cache
    def results() -> Iterator[tuple[int, Any]]:
        return _cells(_open(data, results=True)[sheet.title])

    images = _images(sheet.parent._archive, sheet._worksheet_path)
    for number, cells in _cells(sheet):
        if any(cell.data_type == "f" for cell in cells):
            computed = next(row for at, row in results() if at == number)
            cells = [_shown(cell, result) for cell, result in zip(cells, computed, strict=False)]
        try:
            contents = [xlsx_cells.content(cell) for cell in cells]
        except Malformed as fault:
            yield Row(number, (), str(fault))
            continue
        marked = not all(isinstance(content, str) for content in contents)
        texts = [_marked_up(content) if marked else str(content) for content in contents]
        yield Row(number, texts, images=images.pop(number, ()), marked=marked)
    for number in images:
        yield Row(number, (), "a picture lies on it, but no question")


def _marked_up(content: str | tuple[markup.Node, ...]) -> str:
    if isinstance(content, str):
        return content if markup.looks_marked(content) else markup.escape(content)
    return markup.write(content)


def _images(archive: zipfile.ZipFile, sheet: str) -> dict[int, list[tuple[int, str, bytes | None]]]:
    """By the row of its top left corner, each picture's column, name and content. A chart has no content."""

    def related(path: str) -> dict[str, Any]:
        listed = get_rels_path(path)
        return (
            {each.Id: each for each in get_dependents(archive, listed)}
            if listed in archive.NameToInfo
            else {}
        )

    @cache
    def content(path: str) -> bytes:
        with archive.open(path) as member:
            return member.read(limits.MAX_IMAGE_BYTES + 1)

    images: dict[int, list[Any]] = defaultdict(list)
    for drawing in (each.target for each in related(sheet).values() if each.Type.endswith("/drawing")):
        files = related(drawing)
        with archive.open(drawing) as member:
            for anchor in safe_xml.elements(drawing, member, {"oneCellAnchor", "twoCellAnchor"}):
                file = next((files.get(blip.get(_EMBED)) for blip in anchor.iter("blip")), None)
                picture = (file.target, content(file.target)) if file else ("drawing", None)
                images[int(anchor.findtext("from/row")) + 1].append(
                    (int(anchor.findtext("from/col")), *picture)
                )
    return images


def _shown(cell: Any, result: Any) -> Any:
    """A formula's result; or, where it has none, what was typed, which was meant as text."""
    has_result = result.data_type != "e" and (result.value is not None or result.data_type == "str")
    return result if has_result else cell
