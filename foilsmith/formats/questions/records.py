"""JSON records as questions: Foilsmith's own, and those of SciQ, DGen, RACE, ReClor and MuSeRC."""

import re
from itertools import zip_longest
from string import ascii_uppercase
from typing import Any

from pydantic import ValidationError
from pydantic_core import PydanticSerializationError

from foilsmith.core.questions import BLANK, Image, Kind, Question
from foilsmith.formats.questions.collector import Choice, Losses, Malformed, quoted, single_answer
from foilsmith.formats.questions.labels import LABELS, read_labels
from foilsmith.formats.questions.pictures import Pictures, UnusableImage, from_base64

Record = dict[str, Any]

_FIELDS = tuple(name for name in Question.model_fields if name != "other_fields")
_SHARED = ("id", "stem", "kind", "passage", "language", "topic", "tags")  # by an item with several keys
_RACE_BLANK = re.compile(r"(?<!\w)_+(?!\w)")


def split(record: Any) -> list[Any]:
    """One record a question. A RACE file holds a passage with all its questions."""
    if isinstance(record, dict) and isinstance(passage := record.get("passage"), dict):
        return _split_muserc(record.get("idx"), passage) or [record]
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


def _split_muserc(name: Any, passage: Record) -> list[Any]:
    items = passage.get("questions")
    return [
        {"id": name and f"{name}-{number}", "muserc": passage.get("text"), **item}
        if isinstance(item, dict)
        else item
        for number, item in enumerate(items if isinstance(items, list) else ())
    ]


def other_fields(record: Any) -> Record:
    """What a record holds besides its question. Of the data sets' own records, only DGen's can."""
    if not isinstance(record, dict) or not ("stem" in record or "sentence" in record):
        return {}
    own = _FIELDS if "stem" in record else ("sentence", *_FIELDS)
    return {
        name: value
        for name, value in record.items()
        if name not in own or (name == "images" and not _holds_images(value))
    }


def _holds_images(value: Any) -> bool:
    """Other programs use the name too, for lists of links."""
    return isinstance(value, dict) and all(
        isinstance(each, dict) and "data" in each for each in value.values()
    )


def _images(given: Any, losses: Losses) -> dict[str, Image]:
    pictures = Pictures(losses)
    for name, image in given.items() if _holds_images(given) else ():
        try:
            content = from_base64(str(image["data"])) or b""
            pictures.kept[name] = pictures.checked(content, str(image.get("alt") or ""))
        except UnusableImage as reason:
            losses.append(f"image ({reason})")
    return pictures.kept


def question(record: Any, exact: Any, losses: Losses) -> Question:
    """`exact` is the record with its numbers as numbers, if its other fields are to be kept."""
    if not isinstance(record, dict):
        raise Malformed("not a JSON object")
    fields = {name: value for name, value in _own_fields(record).items() if value is not None}
    labels = read_labels(fields)
    unread = {
        name: exact.get(name, value) if exact else value for name, value in labels["other_fields"].items()
    }
    fields = {name: value for name, value in fields.items() if name not in LABELS} | labels
    fields["other_fields"] = other_fields(exact) | unread
    if "stem" not in record:  # a data set's own text
        fields["marked"] = False
    if "images" in fields:
        fields["images"] = _images(fields["images"], losses)
    keys: Any = fields.get("answer")
    listed = isinstance(keys, list) and keys and all(isinstance(key, str) for key in keys)
    try:
        result = Question.model_validate(fields | ({"answer": keys[0]} if listed else {}))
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
    if listed and len(keys) > 1:
        choices = [Choice(key, 1) for key in keys] + [Choice(option, 0) for option in result.distractors]
        return single_answer(choices, losses, **{name: getattr(result, name) for name in _SHARED})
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
    if "muserc" in record:
        return _muserc(record)
    if "reading_text" in record:
        return _state_exam(record)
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


def _muserc(record: Record) -> Record:
    options = record.get("answers")
    if not isinstance(options, list) or not all(isinstance(option, dict) for option in options):
        raise Malformed("the options are not a list")
    keys = [_text(option, "text") for option in options if option.get("label") == "1"]
    if not keys:
        raise Malformed("the question has no key")
    return {
        "id": record["id"],
        "stem": _text(record, "question"),
        "passage": _text(record, "muserc"),
        "answer": keys,
        "distractors": [_text(option, "text") for option in options if option.get("label") == "0"],
    }


def _state_exam(record: Record) -> Record:
    """The Russian paper's copy of the Unified State Exam."""
    distractors = record.get("distractors")
    if isinstance(distractors, list):
        distractors = [each.strip() if isinstance(each, str) else each for each in distractors]
    return {
        "stem": _text(record, "question"),
        "passage": _text(record, "reading_text"),
        "answer": _text(record, "right_answer"),
        "distractors": distractors,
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
