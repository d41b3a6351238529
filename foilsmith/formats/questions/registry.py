"""The formats, by name."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import BinaryIO

from foilsmith.core.errors import InputError
from foilsmith.core.questions import Question
from foilsmith.formats.questions import (
    aiken,
    canvas,
    csv_sheets,
    gift,
    jsonl,
    moodle,
    printable,
    qti21,
    qti_packages,
    readable,
    xlsx_sheets,
)
from foilsmith.formats.questions.collector import Collector


@dataclass(frozen=True)
class Format:
    label: str
    suffix: str
    media_type: str
    write: Callable[[Iterable[Question], BinaryIO, str], None]
    read: Callable[[bytes, Collector], None] | None = None
    obstacle: Callable[[Question], str | None] = lambda question: None  # why it cannot carry a question
    verbatim: bool = False  # takes any text, and questions that still lack distractors
    is_sheet: bool = False  # has room for a question that is still to be completed
    has_feedback: bool = True  # one that has none holds only a stem, options and a key, as plain text
    is_print: bool = False  # not expected to hold all that a bank knows
    has_shuffle_setting: bool = True

    @property
    def readable(self) -> bool:
        return self.read is not None


_TEXT = "text/plain"
_ZIP = "application/zip"
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

FORMATS: dict[str, Format] = {
    "moodle": Format("Moodle XML", ".xml", "application/xml", moodle.write, moodle.read),
    "gift": Format("GIFT", ".gift", _TEXT, gift.write, gift.read, has_shuffle_setting=False),
    "aiken": Format(
        "Aiken",
        ".txt",
        _TEXT,
        aiken.write,
        aiken.read,
        aiken.obstacle,
        has_feedback=False,
        has_shuffle_setting=False,
    ),
    "canvas": Format("Canvas (QTI 1.2)", ".zip", _ZIP, canvas.write, qti_packages.read),
    "qti21": Format("QTI 2.1", ".zip", _ZIP, qti21.write, qti_packages.read),
    "csv": Format("CSV", ".csv", "text/csv", csv_sheets.write, csv_sheets.read, is_sheet=True),
    "xlsx": Format(
        "Excel", ".xlsx", _XLSX, xlsx_sheets.write, xlsx_sheets.read, xlsx_sheets.obstacle, is_sheet=True
    ),
    "jsonl": Format("JSON Lines", ".jsonl", "application/jsonl", jsonl.write, jsonl.read, verbatim=True),
    "html": Format("Printable test", ".html", "text/html", printable.write, is_print=True),
    "text": Format("Readable text", ".txt", _TEXT, readable.write, verbatim=True, is_print=True),
}


def format_named(name: str) -> Format:
    if name not in FORMATS:
        raise InputError(f'There is no format "{name}". Choose from {", ".join(FORMATS)}.')
    return FORMATS[name]


def format_for(filename: str) -> str:
    """The format to write to a file of this name. Of two with one suffix, the first listed has it."""
    name = filename.lower()
    if name.endswith(".gift.txt"):
        return "gift"
    for format_name, format in FORMATS.items():
        if name.endswith(format.suffix):
            return format_name
    suffixes = ", ".join(dict.fromkeys(format.suffix for format in FORMATS.values()))
    raise InputError(f"The name {filename} does not say which format to write. End it in one of {suffixes}.")
