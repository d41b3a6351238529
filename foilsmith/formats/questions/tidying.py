"""Control characters show nothing, yet one is enough to make an LMS or a database refuse a whole file."""

import re
from collections.abc import Callable
from typing import Any

from foilsmith.core.questions import Question

_LINE_BREAK = re.compile("\r\n|[\r\x0b\x0c\x85\u2028\u2029]")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")


def printable(text: str) -> str:
    """The text with plain line ends and no control characters."""
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub("", _COLOUR_CODE.sub("", _LINE_BREAK.sub("\n", text)))


def map_text(question: Question, change: Callable[[str], str]) -> Question:
    """The question with `change` applied to every text in it."""
    fields: dict[str, Any] = {
        name: change(text)
        for name in (
            "id",
            "stem",
            "answer",
            "passage",
            "feedback",
            "topic",
            "language",
            "objective",
            "difficulty",
        )
        if (text := getattr(question, name))
    }
    for name in ("distractors", "tags", "spares", "topic_path"):
        fields[name] = tuple(map(change, getattr(question, name)))
    fields["option_feedback"] = {
        change(option): change(text) for option, text in question.option_feedback.items()
    }
    if question.images:
        images = question.images.items()
        fields["images"] = {name: each.model_copy(update={"alt": change(each.alt)}) for name, each in images}
    if evidence := question.evidence:
        fields["evidence"] = evidence.model_copy(update={name: change(text) for name, text in evidence})
    changed = {name: value for name, value in fields.items() if value != getattr(question, name)}
    return question.model_copy(update=changed) if changed else question
