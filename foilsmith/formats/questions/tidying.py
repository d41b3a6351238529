"""Control characters show nothing, yet one is enough to make an LMS or a database refuse a whole file."""

import re
from typing import Any

from foilsmith.core.questions import Question

_TEXTS = ("id", "stem", "answer", "passage", "feedback", "topic", "language", "objective", "difficulty")
_LINE_BREAK = re.compile("\r\n|[\r\x0b\x0c\x85\u2028\u2029]")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\uffff]")


def printable(text: str) -> str:
    """The text with plain line ends and no control characters."""
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub("", _COLOUR_CODE.sub("", _LINE_BREAK.sub("\n", text)))


def tidied(question: Question, strip: bool = False) -> Question:
    """The question with every text in it printable and, if asked, without spaces around it."""
    evidence = question.evidence
    texts = [getattr(question, name) or "" for name in _TEXTS]
    texts += (*question.distractors, *question.tags, *question.spares, *question.topic_path)
    texts += (*question.option_feedback, *question.option_feedback.values())
    texts += (evidence.text, evidence.source, evidence.location) if evidence else ()
    joined = "|".join(["", *texts, ""])
    if joined.isprintable() and not (question.images or (strip and (" |" in joined or "| " in joined))):
        return question

    def change(text: str) -> str:
        return printable(text).strip() if strip else printable(text)

    fields: dict[str, Any] = {name: change(text) for name in _TEXTS if (text := getattr(question, name))}
    for name in ("distractors", "tags", "spares", "topic_path"):
        fields[name] = tuple(map(change, getattr(question, name)))
    fields["option_feedback"] = {
        change(option): change(text) for option, text in question.option_feedback.items()
    }
    images = question.images.items()
    fields["images"] = {name: each.model_copy(update={"alt": change(each.alt)}) for name, each in images}
    if evidence:
        fields["evidence"] = evidence.model_copy(update={name: change(text) for name, text in evidence})
    return question.model_copy(update=fields)
