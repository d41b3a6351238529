"""Reading a file of results in any layout."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from foilsmith.core.errors import InputError
from foilsmith.formats.questions.sheets import Row
from foilsmith.formats.responses import layouts, moodle
from foilsmith.formats.responses.attempts import ResponseFile
from foilsmith.formats.responses.layouts import Header
from foilsmith.formats.tables import read_table


class _Layout(NamedTuple):
    label: str
    recognises: Callable[[Header], bool]
    read: Callable[[Header, Iterator[Row], ResponseFile], None]


_LAYOUTS = (
    _Layout("ZipGrade", layouts.is_zipgrade, layouts.read_zipgrade),
    _Layout("Canvas", layouts.is_canvas, layouts.read_canvas),
    _Layout("Microsoft Forms", layouts.is_microsoft_forms, layouts.read_forms),
    _Layout("plain sheet", layouts.is_plain, layouts.read_plain),
    _Layout("Google Forms", layouts.is_google_forms, layouts.read_forms),
    _Layout("Moodle", moodle.is_report, moodle.read_report),
)


def _recognise(cells: Sequence[str]) -> tuple[_Layout, Header] | None:
    header = Header(cells)
    return next(((layout, header) for layout in _LAYOUTS if layout.recognises(header)), None)


def read_responses(name: str, data: bytes) -> ResponseFile:
    """Raises InputError when the file as a whole cannot be read."""
    if (table := read_table(name, data, _recognise)) is None:
        raise InputError(
            f"{name} is not a file of students' answers in a known layout. Use Moodle's Responses report, "
            "Canvas's Student Analysis, a Microsoft or Google Forms sheet, ZipGrade's full export, "
            'or a sheet with the headings "student", "question" and "answer".'
        )
    (layout, header), rows = table
    found = ResponseFile(name, layout.label)
    layout.read(header, found.sound(rows), found)
    if not found.attempts:
        raise InputError(" ".join([f"{name} holds no student's answers.", *found.notes[:3]]))
    return found
