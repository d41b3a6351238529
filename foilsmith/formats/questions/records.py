"""JSON records as questions: Foilsmith's own, and those of SciQ, DGen, RACE and ReClor."""

import re
from itertools import zip_longest
from string import ascii_uppercase
from typing import Any

from pydantic import ValidationError
from pydantic_core import PydanticSerializationError

from foilsmith.core.questions import BLANK, Kind, Question
from foilsmith.formats.questions.collector import Losses, Malformed, quoted

Record = dict[str, Any]

_FIELDS = tuple(name for name in Question.model_fields if name != "other_fields")
_RACE_BLANK = re.compile(r"(?<!\w)_+(?!\w)")


def split(record: Any) -> list[Any]:
    """One record a question. A RACE file holds a passage with all its questions."""
    if not isinstance(record, dict) or "article" not in record or "stem" in record:
        return [record]
    columns = [record.get(field) for field in ("questions", "options", "answers")]
    lists = [column for column in columns if isinstance(column, list)]
    if len(lists) < len(columns):
        return [record]
    name = str(record.get("id") or "").removesuffix(".txt")
    return [
        {
            "id": f"{name}-{number}" if name else "",
            "article": record["article"],
            "question": stem,
            "options": options,
            "answer": answer,
        }
        for number, (stem, options, answer) in enumerate(zip_longest(*lists))
    ]


def other_fields(record: Any) -> Record:
    """What a record holds besides its question. Of the data sets' own records, only DGen's can."""
    if not isinstance(record, dict) or not ("stem" in record or "sentence" in record):
        return {}
    own = _FIELDS if "stem" in record else ("sentence", *_FIELDS)
    return {name: value for name, value in record.items() if name not in own}


def question(record: Any, others: Record, losses: Losses) -> Question:
    if not isinstance(record, dict):
        raise Malformed("not a JSON object")
    fields = {name: value for name, value in _own_fields(record).items() if value is not None}
    try:
        result = Question.model_validate(fields | {"other_fields": others})
        result.model_dump_json()
    except ValidationError as error:
        fault = error.errors()[0]
        field = ".".join(map(str, fault["loc"]))
        message = "is missing" if fault["type"] == "missing" else f"is wrong: {fault['msg']}"
        raise Malformed(f'"{field}" {message.replace("valid tuple", "list")}') from error
    except PydanticSerializationError as error:
        raise Malformed("it holds half of a \\u surrogate pair, which is no character") from error
    if not 0 <= (result.answer_index or 0) <= len(result.distractors):
        raise Malformed(f'"answer_index" is {result.answer_index}, which is no option (they count from 0)')
    return result


def _own_fields(record: Record) -> Record:
    if "stem" in record:
        if "distractors" not in record and ("options" in record or "choices" in record):
            raise Malformed('the wrong options belong in "distractors"')
        return record
    if "correct_answer" in record and "distractor1" in record:
        return _sciq(record)
    if "sentence" in record:
        return _dgen(record)
    if "article" in record:
        return _race(record)
    if "context" in record and "answers" in record:
        return _reclor(record)
    raise Malformed('"stem" is missing')


def _sciq(record: Record) -> Record:
    return {
        "stem": _text(record, "question"),
        "answer": _text(record, "correct_answer"),
        "distractors": [_text(record, f"distractor{number}") for number in (1, 2, 3)],
        "passage": str(record.get("support") or "").strip() or None,
        "kind": Kind.QUESTION,
    }


def _dgen(record: Record) -> Record:
    return {
        "stem": _text(record, "sentence").replace("**blank**", BLANK),
        "answer": _text(record, "answer"),
        "distractors": record.get("distractors"),
        "kind": Kind.CLOZE,
    }


def _race(record: Record) -> Record:
    return {
        "id": record.get("id"),
        "stem": " ".join(_RACE_BLANK.sub(BLANK, _text(record, "question")).split()),
        "passage": _text(record, "article"),
        **_keyed(record.get("options"), record.get("answer"), list(ascii_uppercase)),
    }


def _reclor(record: Record) -> Record:
    return {
        "id": record.get("id_string"),
        "stem": _text(record, "question"),
        "passage": _text(record, "context"),
        **_keyed(record["answers"], record.get("label"), list("0123456789")),
    }


def _keyed(options: Any, key: Any, labels: list[str]) -> Record:
    if not isinstance(options, list):
        raise Malformed("the options are not a list")
    if key is None:
        raise Malformed("the question has no key")
    if key not in labels[: len(options)]:
        raise Malformed(f"the key {quoted(str(key))} names no option")
    index = labels.index(key)
    return {
        "answer": options[index],
        "distractors": options[:index] + options[index + 1 :],
        "answer_index": index,
    }


def _text(record: Record, field: str) -> str:
    if not isinstance(value := record.get(field), str):
        raise Malformed(f'"{field}" is missing or is not text')
    return value.strip()
