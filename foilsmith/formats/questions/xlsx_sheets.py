"""Excel workbooks. Every cell is written as text. openpyxl is slow to load, so it waits until it is used."""

import re
from collections.abc import Iterable
from copy import copy
from typing import Any, BinaryIO

from foilsmith.core.questions import Question
from foilsmith.formats.questions import sheets
from foilsmith.formats.questions.collector import Collector

_MAX_CELL_CHARS = 32_767
_WIDTHS = {"Question": 60, "Passage": 60, "Feedback": 40, "Evidence": 60, "Answer": 9}


def read(data: bytes, found: Collector) -> None:
    from foilsmith.formats.questions import xlsx_reading

    xlsx_reading.read(data, found)


def obstacle(question: Question) -> str | None:
    evidence = question.evidence.text if question.evidence else None
    texts = [question.stem, question.passage, question.feedback, evidence, *question.options]
    if any(len(text or "") > _MAX_CELL_CHARS for text in [*texts, *question.option_feedback.values()]):
        return f"Excel holds at most {_MAX_CELL_CHARS:,} characters in a cell"
    return None


def write(questions: Iterable[Question], out: BinaryIO, title: str) -> None:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter

    def cell(text: str, like: Any) -> Any:
        made = WriteOnlyCell(sheet, re.sub(r"_(?=x[0-9A-Fa-f]{4}_)", "_x005F_", text))
        made.data_type = "s"  # or a leading "=" would make it a formula
        made._style = copy(like._style)  # setting each style by name doubles the time to write
        return made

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
    sheet.append([cell(name, heading) for name in header])
    for row in rows:
        sheet.append([cell(text, body) if text else None for text in row])
    book.save(out)
