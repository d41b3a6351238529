"""JSON Lines, the format that holds everything. A JSON array of the same records is read too."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any, BinaryIO

from foilsmith.core.errors import InputError
from foilsmith.core.questions import Question
from foilsmith.formats.decoding import lines
from foilsmith.formats.questions import records
from foilsmith.formats.questions.collector import Collector, quoted
from foilsmith.formats.questions.labels import LABELS
from foilsmith.formats.questions.notation import looks_marked
from foilsmith.formats.questions.tidying import printable

_ALWAYS_WRITTEN = {"id", "stem", "answer", "distractors"}
_WHOLE_DOCUMENT = re.compile(r"\s*(?:\[|\{\s*[\r\n])")
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,9})(?:\.\d{0,4}[1-9])?")  # one that JSON writes the same way
_MAX_FIELDS_NAMED = 20
_MAX_BRACKETS_A_QUESTION = 50  # on average; parsed JSON takes many times its size in memory


def read(data: bytes, found: Collector) -> None:
    text = found.text(data)
    found.expect((text.count("{") + text.count("[")) // _MAX_BRACKETS_A_QUESTION)
    unknown: dict[str, None] = {}
    for place, record, exact in (_document if _WHOLE_DOCUMENT.match(text) else _lines)(text, found):
        if not found.unfinished:
            unknown |= dict.fromkeys(records.other_fields(record))
        parts = records.split(record)
        for number, part in enumerate(parts, 1):
            where = f"{place}, question {number}" if len(parts) > 1 else place
            found.take(where, partial(records.question, part, exact))
    if unknown:
        names = ", ".join(map(quoted, islice(unknown, _MAX_FIELDS_NAMED))) + ", …" * (
            len(unknown) > _MAX_FIELDS_NAMED
        )
        found.note("all records", printable(f"unknown fields left out: {names}"))


def _lines(text: str, found: Collector) -> Iterator[tuple[str, Any, Any]]:
    found.expect(text.count("\n{"))
    for number, line in enumerate(lines(text), 1):
        if not line.strip():
            continue
        try:
            record = _parse(line)
        except json.JSONDecodeError as error:
            found.reject(f"line {number}", f"not valid JSON: {error.msg} (column {error.colno})")
        else:
            yield f"line {number}", record, _exact(line) if found.unfinished else None


def _document(text: str, found: Collector) -> Iterator[tuple[str, Any, Any]]:
    try:
        document = _parse(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{found.name} is not valid JSON: {error.msg} (line {error.lineno}).") from error
    entries = document if isinstance(document, list) else [document]
    found.expect(len(entries))
    exact = _exact(text) if found.unfinished else None
    for index, record in enumerate(entries):
        yield f"record {index + 1}", record, exact[index] if isinstance(exact, list) else exact


def _parse(text: str) -> Any:
    try:
        # Numbers stay as they were written: the option 3.50 is not 3.5.
        return json.loads(text, parse_float=str, parse_int=str, parse_constant=lambda constant: None)
    except RecursionError:
        raise json.JSONDecodeError("nested too deeply", text, 0) from None


def _exact(text: str) -> Any:
    """With numbers as numbers, for fields that are handed back. An integer too long to parse stays text."""
    return json.loads(text, parse_int=lambda digits: int(digits) if len(digits) < 1000 else digits)


def write(questions: Iterable[Question], out: BinaryIO, title: str) -> None:
    for question in questions:
        record = question.model_dump(mode="json", include=_ALWAYS_WRITTEN)
        record |= question.model_dump(mode="json", exclude=_ALWAYS_WRITTEN, exclude_defaults=True)
        record |= {
            name: value
            for name, value in record.pop("other_fields", {}).items()
            if name not in Question.model_fields or (name in (*LABELS, "images") and name not in record)
        }
        if not question.marked and looks_marked(question):
            record["marked"] = False
        if question.difficulty and _NUMBER.fullmatch(question.difficulty):
            record["difficulty"] = json.loads(question.difficulty)
        if question.points is not None and question.points.is_integer():
            record["points"] = int(question.points)
        line = json.dumps(record, ensure_ascii=False)
        # Many tools take these for line ends, although JSON allows them in strings.
        line = re.sub("[\x85\u2028\u2029]", lambda match: f"\\u{ord(match[0]):04x}", line)
        out.write(line.encode() + b"\n")
