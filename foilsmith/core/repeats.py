"""Identities of questions that need no model."""

import hashlib
import json
import re
import unicodedata

from foilsmith.core.questions import IMAGE_MARK, Question

_ARTICLE = re.compile(r"^(?:the|an?) (?=\w)")


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def answer_key(answer: str) -> str:
    """An index key that reworded repeats share: the answer without case, article or final stop."""
    return _ARTICLE.sub("", _tidy(answer).casefold()).rstrip(".")[:200]


def fingerprint(question: Question) -> str:
    """Equal for the same question with its options in any order.

    Letter case counts in options, where it can be the whole point (`Aa` and `AA`, `Co` and `CO`).
    """
    parts: list[str | list[str]] = [
        _tidy(question.passage or "").casefold(),
        _tidy(question.stem).casefold(),
        _tidy(question.answer),
        sorted(_tidy(option) for option in question.distractors),
    ]
    if question.images:  # those in the feedback do not count, as the feedback does not
        asked = "\n".join([question.passage or "", question.stem, *question.options])
        names = sorted(question.images.keys() & IMAGE_MARK.findall(asked))
        parts += [question.images[name].data for name in names]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]
