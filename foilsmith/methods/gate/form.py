"""Checks that need no model: a question's form, equal options, and its evidence."""

import re
from collections.abc import Iterator
from itertools import combinations

from foilsmith.core.generation import Request
from foilsmith.core.languages import detect_language
from foilsmith.core.options import naming_others
from foilsmith.core.questions import BLANK, Flag, Kind, Question
from foilsmith.methods.flaws import find_flaws
from foilsmith.methods.gate.equivalence import equal_values
from foilsmith.methods.gate.gate import SECOND_KEY, Context
from foilsmith.methods.text.passages import find_quotation

DRAFT_OPTIONS = 4
_JUDGED_BY_READING = ("stem-echo", "absolute-word")  # as rules, they fault too many sound cases
# What a LaTeX command such as \frac or \times turns into when its backslash is not doubled in JSON.
_BROKEN_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f]|\$[^$\n]*\S[^$\n]*\t[a-z]+[^$\n]*\$|\$\t[a-z]")
_LONG_ENOUGH_TO_TELL = 200  # characters


def check_form(question: Question, context: Context) -> list[Flag]:
    flags = [flag for flag in find_flaws(question) if flag.rule not in _JUDGED_BY_READING]
    if context.request:
        flags += [Flag(rule="form", message=fault) for fault in _draft_faults(question, context.request)]
    return flags


def _draft_faults(question: Question, request: Request) -> Iterator[str]:
    if len(question.options) != DRAFT_OPTIONS or not all((question.stem, *question.options)):
        yield "It needs a stem, a key and three distractors."
    if not (question.feedback and all(map(question.option_feedback.get, question.distractors))):
        yield "It needs an explanation, and a mistake for each distractor."
    if question.kind not in request.substitutes or question.level not in request.levels:
        yield f"No {question.kind} at the level {question.level} was asked for."
    if question.kind is Kind.CLOZE and question.stem.count(BLANK) != 1:
        yield "A cloze needs exactly one blank."
    if naming_others(question.options):
        yield "An option names other options."
    if any(map(_BROKEN_ESCAPE.search, question.texts)):
        yield "It holds a control character. In JSON, each backslash of LaTeX must be doubled."
    if request.aims and not request.aims_of(question):
        yield "It serves none of the aims."


def _figures(option: str) -> str:
    """Whether 1.000 is 1, or 2.0 is 2, depends on the language and the subject. The solver can tell."""
    return re.sub(r"[0.,\s]", "", option)


def check_values(question: Question, context: Context) -> list[Flag]:
    return [
        Flag(
            rule=SECOND_KEY if first == question.answer else "repeated-option",
            option=second,
            message=f"“{second}” has the same value as “{first}”.",
        )
        for first, second in combinations((question.answer, *question.distractors), 2)
        if _figures(first) != _figures(second) and equal_values(first, second)
    ]


def check_evidence(question: Question, context: Context) -> list[Flag]:
    if not (context.request and context.documents):
        return []
    if not (question.evidence and find_quotation(question.evidence.text, context.documents)):
        return [Flag(rule="evidence", message="Its evidence is not one span of the source, word for word.")]
    if not context.request.language and _drifts_into_english(question, context):
        return [Flag(rule="language", message="It is in English, and the source is not.")]
    return []


def _drifts_into_english(question: Question, context: Context) -> bool:
    """Weaker models slip into the prompt's language. The detector is too unsure to tell more."""
    assert question.evidence
    own = " ".join((question.feedback or "", *question.option_feedback.values()))
    source = " ".join(block.text for document in context.documents for block in document.blocks)
    return (
        len(own) >= _LONG_ENOUGH_TO_TELL
        and not question.evidence.text.isascii()
        and detect_language(own) == "en"
        and "en" not in (detect_language(question.evidence.text), detect_language(source))
    )
