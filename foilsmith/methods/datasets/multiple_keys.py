"""Turns an exam item with several keys into a question with one."""

import re
from typing import Any

from foilsmith.core.languages import find_language
from foilsmith.core.questions import OTHER_KEYS, STATEMENT_KINDS, Flag, Kind, Question
from foilsmith.methods.text.language import question_language
from foilsmith.methods.text.reading_kinds import STEMS, reading_kind

_INSTRUCTION = re.compile(
    r"\s*[(（]?(?:(?:select|choose|check|mark|tick|pick) (?:all that apply"
    r"|one or more|(?:any )?(?:two|three|\d))"
    r"|(?:укажите|запишите) номера|(?:可)?多[选選])[^.)）]*[.:)）]*\s*$",
    re.IGNORECASE,
)
_SUBJECT = re.compile(
    r"\b(?:about|regarding|concerning) (.+?)(?: (?:is|are) (?:not )?\w+)?(?: according to.*)?[?.:]"
)


def _stem(question: Question, kind: Kind) -> str | None:
    """In the singular, and for `kind`. None in a language whose wording is not known."""
    code = question_language(question)
    if code == "en" and (subject := _SUBJECT.search(question.stem)):
        return f"Which statement about {subject[1]} is {'NOT ' * (kind is Kind.FALSE_STATEMENT)}true?"
    if question.passage and code in STEMS:
        return STEMS[code][kind]
    language = find_language(question.language or code, f"{question.stem} {question.answer}")
    return language.wording.stem(kind) if language else None


def single_key(question: Question) -> tuple[Question, str] | Flag:
    """The question, and whether it was "unchanged", "flipped" or "trimmed" of its later keys.

    Where keys outnumber distractors, a true/false stem is flipped: the keys become the distractors.
    """
    others = question.other_fields.get(OTHER_KEYS)
    if not question.distractors:
        return Flag(rule="no-distractor", message="It has no wrong option.")
    if not isinstance(others, list) or not others:
        return question, "unchanged"
    keys, kind = [question.answer, *map(str, others)], reading_kind(question)
    if set(keys) & set(question.distractors):
        return Flag(rule="same-options", message="An option is both right and wrong.")
    stem = _INSTRUCTION.sub("", question.stem) or question.stem
    fields: dict[str, Any] = {"stem": stem, "answer_index": None, "feedback": None}
    fields["other_fields"] = {
        name: each for name, each in question.other_fields.items() if name != OTHER_KEYS
    }
    if kind in STATEMENT_KINDS and len(keys) > len(question.distractors):
        other = next(each for each in STATEMENT_KINDS if each is not kind)
        if flipped := _stem(question, other):
            fields |= {
                "stem": flipped,
                "kind": other,
                "answer": question.distractors[0],
                "distractors": tuple(keys),
            }
            return question.model_copy(update=fields | {"option_feedback": {}, "evidence": None}), "flipped"
    if kind in STATEMENT_KINDS:
        fields |= {"stem": _stem(question, kind) or stem, "kind": kind}
    feedback = {option: text for option, text in question.option_feedback.items() if option not in others}
    return question.model_copy(update=fields | {"option_feedback": feedback}), "trimmed"
