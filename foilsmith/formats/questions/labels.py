"""What a bank says about a question: its level, objective, difficulty, points and category."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from foilsmith.core.questions import MAX_LABEL_CHARS, MAX_POINTS, Level, Question

LABELS = ("level", "objective", "difficulty", "points")

# The first three steps of Bloom's taxonomy, by their old and new names.
_LEVELS = {
    **dict.fromkeys(("recall", "remember", "remembering", "knowledge"), Level.RECALL),
    **dict.fromkeys(("understand", "understanding", "comprehension"), Level.UNDERSTAND),
    **dict.fromkeys(("apply", "applying", "application"), Level.APPLY),
}
_DIFFICULTY = re.compile(r"(?:very )?(?:easy|medium|moderate|hard|difficult)", re.IGNORECASE)
_POINTS = re.compile(
    r"((?:\d{1,9}(?:[.,]\d+)?|\.\d+)(?:e[+-]?\d\d?)?) ?(?:points?|pts?|marks?)?", re.IGNORECASE
)
_LABEL_TAG = re.compile(rf"({'|'.join(LABELS)}) ?[:=] ?(.+)", re.IGNORECASE | re.DOTALL)


def read_labels(stated: Mapping[str, Any]) -> dict[str, Any]:
    """The fields that these labels set. A value that fits no field is kept in `other_fields`."""
    fields: dict[str, Any] = {"other_fields": {}}
    for name in LABELS:
        if (given := stated.get(name)) in (None, ""):
            continue
        if (value := _value(name, given)) is not None:
            fields[name] = value
        elif name == "level" and _DIFFICULTY.fullmatch(str(given)) and not stated.get("difficulty"):
            fields["difficulty"] = given
        else:
            fields["other_fields"][name] = given
    return fields


def _value(name: str, given: Any) -> Level | float | str | None:
    if not isinstance(given, str):
        return None
    word = unicodedata.normalize("NFKC", given).strip().rstrip(".").casefold()
    if name == "level":
        return _LEVELS.get(word)
    if name == "points":
        number = _POINTS.fullmatch(word)
        return points if number and (points := float(number[1].replace(",", "."))) <= MAX_POINTS else None
    return given if len(given) <= MAX_LABEL_CHARS else None


def labels_of(question: Question) -> dict[str, str]:
    labels = {}
    for name in LABELS:
        value = getattr(question, name)
        if value is None:
            value = question.other_fields.get(name)
        if value is not None:
            labels[name] = f"{value:.15g}" if isinstance(value, float) else str(value)
    return labels


def points_of(question: Question) -> float:
    return 1.0 if question.points is None else question.points


def label_tags(question: Question, names: Sequence[str] = LABELS) -> list[str]:
    """The question's tags, and then its labels as tags such as "level:apply", which Moodle filters by."""
    labels = labels_of(question).items()
    return [*question.tags, *(f"{name}:{' '.join(text.split())}" for name, text in labels if name in names)]


def read_tags(tags: Iterable[str], **stated: str) -> dict[str, Any]:
    plain = []
    for tag in tags:
        if (label := _LABEL_TAG.fullmatch(tag)) and not stated.get(label[1].lower()):
            stated[label[1].lower()] = label[2]
        else:
            plain.append(tag)
    return {"tags": tuple(plain), **read_labels(stated)}


def read_category(steps: Sequence[str]) -> dict[str, Any]:
    path = tuple(steps) if any("/" in step for step in steps) else ()
    return {"topic": "/".join(steps) or None, "topic_path": path}


def category_of(question: Question) -> Sequence[str]:
    """The steps of the topic's path. A generated question's topic is a heading, such as "TCP/IP"."""
    topic = question.topic or ""
    if "/".join(question.topic_path) == topic:
        return question.topic_path
    return [step for step in ([topic] if question.provenance else topic.split("/")) if step.strip()]
