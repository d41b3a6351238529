"""Puts a question so that its text alone says all that an answerer needs."""

import re
from collections.abc import Sequence

from foilsmith.core.answering import Choice
from foilsmith.core.options import naming_others
from foilsmith.core.questions import STATEMENT_KINDS, Kind, Question
from foilsmith.methods.text.polarity import affirmed, compares_statements

_LABEL = re.compile(r"\b[a-h1-8]\b", re.IGNORECASE)
_STATEMENT_STEMS = {
    "en": ("Which of the following statements is true?", "Which of the following statements is false?"),
    "ru": ("Какое утверждение верно?", "Какое утверждение неверно?"),
    "zh": ("下列哪项说法是正确的？", "下列哪项说法是错误的？"),
    "ta": ("சரியான கூற்று எது?", "தவறான கூற்று எது?"),
}


def _without_labels(options: Sequence[str]) -> list[str]:
    """No answerer sees the options' labels, so "both a and b" must say what a and b are."""

    def named(label: re.Match[str]) -> str:
        return options["a1b2c3d4e5f6g7h8".index(label[0].lower()) // 2].rstrip(".")

    naming = naming_others(options)
    return [_LABEL.sub(named, option) if option in naming else option for option in options]


def pose(question: Question, language: str) -> Choice:
    """Closed book. A statement question's kind decides its polarity, whatever its stem's wording."""
    choice = Choice(question.stem, tuple(_without_labels(question.options)))
    if question.kind not in STATEMENT_KINDS:
        return choice
    negative = question.kind is Kind.FALSE_STATEMENT
    agrees = (affirmed(choice.stem) is not None) == negative
    plain = choice._replace(stem=_STATEMENT_STEMS.get(language, _STATEMENT_STEMS["en"])[negative])
    if compares_statements(plain):
        return choice if agrees and compares_statements(choice) else plain
    # Options this short mean nothing without their stem.
    return choice if agrees else choice._replace(stem=f"{choice.stem.rstrip('?.:')}. {plain.stem}")
