"""Stems that ask more of their options than to differ from the key."""

import re

from foilsmith.core.questions import Kind, Question
from foilsmith.methods.completion.forms import bare

# A "not" inside a relative clause, as in "animals that do not fly", describes the key like any other word.
_NEGATION = re.compile(
    r"\bNOT\b|(?i:,? except\b|(?<=__ )(?:is|are|does|do) not\b"
    r"|(?:^|(?<=[.,] ))which\b(?:(?! that | which | when | if )[^.?])*?\b(?:is|are|does|do|was|were) not\b)"
)
_EVERY_OPTION = re.compile(r"\b(?:all|each) of (?:the following|these)\b", re.IGNORECASE)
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
    if not (found := _NEGATION.search(question.stem)):
        return None
    if found[0].lower().endswith("except"):
        stem = _EVERY_OPTION.sub("____", question.stem[: found.start()])
    else:
        stem = question.stem[: found.end() - len("not")] + question.stem[found.end() :].lstrip()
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
