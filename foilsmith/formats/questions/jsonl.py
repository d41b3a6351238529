"""JSON Lines, the format that holds everything. A JSON array of the same records is read too."""

import json
import re
from collections.abc import Iterable
from functools import partial
from typing import Any, BinaryIO

from foilsmith.core.errors import InputError
from foilsmith.core.questions import Question
from foilsmith.formats.decoding import lines
from foilsmith.formats.questions import records
from foilsmith.formats.questions.collector import Collector

_ALWAYS_WRITTEN = {"id", "stem", "answer", "distractors"}
_WHOLE_DOCUMENT = re.compile(r"\s*(?:\[|\{\s*[\r\n])")
_MAX_BRACKETS_A_QUESTION = 50  # on average; parsed JSON takes many times its size in memory


def read(data: bytes, found: Collector) -> None:
    text = found.text(data)
    found.expect((text.count("{") + text.count("[")) // _MAX_BRACKETS_A_QUESTION)
    if _WHOLE_DOCUMENT.match(text):
        _read_document(text, found)
        return
    found.expect(text.count("\n{"))
    for number, line in enumerate(lines(text), 1):
        if not line.strip():
            continue
        try:
            record = _parse(line)
        except json.JSONDecodeError as error:
            found.reject(f"line {number}", f"not valid JSON: {error.msg} (column {error.colno})")
        else:
            _take(f"line {number}", record, _exact(line) if found.unfinished else None, found)


def _read_document(text: str, found: Collector) -> None:
    try:
        document = _parse(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{found.name} is not valid JSON: {error.msg} (line {error.lineno}).") from error
    entries = document if isinstance(document, list) else [document]
    found.expect(len(entries))
    exact = _exact(text) if found.unfinished else None
    for index, record in enumerate(entries):
        _take(f"record {index + 1}", record, exact[index] if isinstance(exact, list) else exact, found)


def _parse(text: str) -> Any:
    try:
        # Numbers stay as they were written: the option 3.50 is not 3.5.
        return json.loads(text, parse_float=str, parse_int=str, parse_constant=lambda constant: None)
    except RecursionError:
        raise json.JSONDecodeError("nested too deeply", text, 0) from None


def _exact(text: str) -> Any:
    """With numbers as numbers, for fields that are handed back. An integer too long to parse stays text."""
    return json.loads(text, parse_int=lambda digits: int(digits) if len(digits) < 1000 else digits)


def _take(place: str, record: Any, exact: Any, found: Collector) -> None:
    parts, others = records.split(record), records.other_fields(exact)
    for number, part in enumerate(parts, 1):
        found.take(
            f"{place}, question {number}" if len(parts) > 1 else place,
            partial(records.question, part, others),
        )


def write(questions: Iterable[Question], out: BinaryIO, title: str) -> None:
    for question in questions:
        record = question.model_dump(mode="json", include=_ALWAYS_WRITTEN)
        record |= question.model_dump(mode="json", exclude=_ALWAYS_WRITTEN, exclude_defaults=True)
        record |= {
            name: value
            for name, value in record.pop("other_fields", {}).items()
            if name not in Question.model_fields
        }
        line = json.dumps(record, ensure_ascii=False)
        # Many tools take these for line ends, although JSON allows them in strings.
        line = re.sub("[\x85\u2028\u2029]", lambda match: f"\\u{ord(match[0]):04x}", line)
        out.write(line.encode() + b"\n")
