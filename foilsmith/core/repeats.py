"""Identities of questions that need no model."""

import hashlib
import json
import re
import unicodedata

from foilsmith.core import markup
from foilsmith.core.questions import IMAGE_MARK, Question

_ARTICLE = re.compile(r"^(?:the|an?) (?=\w)")


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def _tidy_marked(text: str) -> str:
    """One spelling, so that a question is itself again after a trip through an LMS."""
    return _tidy(markup.to_plain(text) if markup.is_plain(text) else markup.normalise(text))


def answer_key(answer: str) -> str:
    """An index key that reworded repeats share: the answer without case, article or final stop."""
    return _ARTICLE.sub("", _tidy(answer).casefold()).rstrip(".")[:200]


def repeats_key(question: Question) -> bool:
    """Whether a distractor is the key over again, so that a right answer would be marked wrong."""
    return question.answer.strip() in map(str.strip, question.distractors)


def fingerprint(question: Question) -> str:
    """Equal for the same question with its options in any order.

    Letter case counts in options, where it can be the whole point (`Aa` and `AA`, `Co` and `CO`).
    """
    tidy = _tidy_marked if question.marked else _tidy
    parts: list[str | list[str]] = [
        tidy(question.passage or "").casefold(),
        tidy(question.stem).casefold(),
        tidy(question.answer),
        sorted(tidy(option) for option in question.distractors),
    ]
    if question.images:  # those in the feedback do not count, as the feedback does not
        asked = "\n".join([question.passage or "", question.stem, *question.options])
        names = sorted(question.images.keys() & IMAGE_MARK.findall(asked))
        parts += [question.images[name].data for name in names]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]
