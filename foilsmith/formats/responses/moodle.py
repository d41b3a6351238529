"""Moodle's Responses report. A column is a slot, which may hold another question in every row."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, islice
from typing import NamedTuple

from foilsmith.formats.questions.sheets import Row
from foilsmith.formats.responses.attempts import Prompt, ResponseFile
from foilsmith.formats.responses.layouts import Header, named

_NOTHING = "-"
_RESPONSE = re.compile(r"response(.+)")
_NUMBERED = re.compile(r"(\D+)(\d+)")
_GRADE = re.compile(r"[^/.\d]+/\d+(?:[.,]\d+)?")  # "Grade/10.00"; the Grades report has "Q. 1 /1.00" too
_UNFINISHED = ("in progress", "overdue", "never submitted", "not started")
_SAMPLE_ROWS = 50


class _Slot(NamedTuple):
    """Its columns. Only the response is always there."""

    question: int | None
    response: int
    right_answer: int | None


def _grade_column(header: Header) -> int | None:
    return next((at for at, name in enumerate(header.names) if _GRADE.fullmatch(name)), None)


def _english_slots(header: Header) -> list[_Slot]:
    return [
        _Slot(header.column(f"question{match[1]}"), column, header.column(f"rightanswer{match[1]}"))
        for column, name in enumerate(header.names)
        if (match := _RESPONSE.fullmatch(name))
    ]


def _translated_columns(header: Header) -> list[list[int]]:
    """In any language, the grade is followed by one to three columns for each number."""
    grade, slots = _grade_column(header), dict[str, list[int]]()
    for column, name in enumerate(header.names):
        if grade is not None and column > grade and (match := _NUMBERED.fullmatch(name)):
            slots.setdefault(match[2], []).append(column)
    return list(slots.values()) if {*map(len, slots.values())} in ({1}, {2}, {3}) else []


def _translated_slots(header: Header, sample: Sequence[Row]) -> list[_Slot]:
    slots = _translated_columns(header)
    if len(slots[0]) != 2:
        return [_Slot(*slot) if len(slot) == 3 else _Slot(None, slot[0], None) for slot in slots]
    # A response is often the right answer, but never the question.
    if any(row.cell(one) == row.cell(other) not in ("", _NOTHING) for row in sample for one, other in slots):
        return [_Slot(None, *slot) for slot in slots]
    return [_Slot(one, other, None) for one, other in slots]


def is_report(header: Header) -> bool:
    if _grade_column(header) is None:
        return header.has("response1")
    return bool(_english_slots(header) or _translated_columns(header))


def read_report(header: Header, rows: Iterator[Row], found: ResponseFile) -> None:
    @cache
    def prompt(position: int, text: str, key: str) -> Prompt:
        stem = text.rpartition(": ")[0] or text  # near enough for a message
        place, texts = (named(stem), (text,)) if text else (f"Response {position}", ())
        return found.add_prompt(Prompt(place, texts, key, position, lists_options=True, blank=_NOTHING))

    sample = list(islice(rows, _SAMPLE_ROWS))
    slots = _english_slots(header) or _translated_slots(header, sample)
    grade_at, state_at = _grade_column(header), header.column("status", "state")
    student_at = header.column("emailaddress", "username", "idnumber")
    # Names and times, but not the grade, which a regrade changes.
    identity = range(min(column for column in (*slots[0], grade_at) if column is not None))
    for row in chain(sample, rows):
        if not any(row.cell(slot.response) for slot in slots):
            continue  # such as a line of averages
        state = row.cell(state_at).casefold()
        if state != "finished" and (row.cell(grade_at) == _NOTHING or state in _UNFINISHED):
            found.skipped["not finished"] += 1
            continue
        codes = []
        for position, slot in enumerate(slots, 1):
            text, key = row.cell(slot.question), row.cell(slot.right_answer)
            if slot.question is None or text not in ("", _NOTHING):
                asked = prompt(0 if text else position, text, "" if key == _NOTHING else key)
                codes.append(found.code(asked, row.cell(slot.response)))
        found.add_attempt([*map(row.cell, identity)], codes, row.cell(student_at).strip(_NOTHING))
