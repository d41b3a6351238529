"""Stems that ask more of their options than to differ from the key."""

import re

from foilsmith.core.questions import Kind, Question
from foilsmith.methods.completion.forms import bare
from foilsmith.methods.text import polarity

_EVERY_OPTION = re.compile(r"\b(?:all|each|which) of (?:the following|these)\b", re.IGNORECASE)
_MEMBERSHIP = re.compile(
    r"(?:which(?: one)?(?: of (?:these|the following))?(?: \w+){0,2}|(?:an? )?_{2,}) (?:is|are) "
    r"(?:an? (?:example|kind|type) of )?(?P<kind>(?!the )(?:[\w-]+ ?){1,4})[.?:]?"
    r"|(?:an|one) example of (?P<example>(?:[\w-]+ ){1,4})is (?:an? )?_*[.:]?",
    re.IGNORECASE,
)
_PAIRS = ({"true", "false"}, {"yes", "no"})


def affirmed(question: Question) -> Question | None:
    """A question that asks for the exception, without its negation. Its distractors must fit that."""
    if question.kind is Kind.FALSE_STATEMENT:
        return question.model_copy(update={"kind": Kind.TRUE_STATEMENT})
    if not (negation := polarity.find_negation(question.stem)):
        return None
    stem = negation.affirmed
    if negation.word.lower() == "except":
        stem = _EVERY_OPTION.sub("____", stem.rstrip("_:.?… "))
    return question.model_copy(update={"stem": stem})


def class_asked_for(question: Question) -> str | None:
    """ "a mammal" for "Which of these is a mammal?", of which the key's siblings are likely true as well."""
    found = _MEMBERSHIP.fullmatch(question.stem.strip())
    return (found["kind"] or found["example"]).strip() if found else None


def fixed_choices(question: Question) -> str | None:
    """The text that holds the only possible options, as the stem does in "Which is denser, oil or water?"."""
    key = bare(question.answer).lower()
    if pair := next((pair for pair in _PAIRS if key in pair), None):
        return " ".join(pair)
    offered = rf"\b{re.escape(key)},? or \w|\w,? or (?:an? |the )?{re.escape(key)}\W*$"
    return question.stem if re.search(offered, question.stem, re.IGNORECASE) else None
