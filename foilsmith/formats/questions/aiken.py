"""Aiken: a stem, lettered options and an ANSWER line. Read as people type it, written as Moodle wants it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from string import ascii_uppercase
from typing import BinaryIO

from foilsmith.core.questions import Question
from foilsmith.formats.decoding import lines
from foilsmith.formats.questions.collector import (
    Choice,
    Collector,
    LoneKey,
    Losses,
    Malformed,
    Unsupported,
    quoted,
    single_answer,
)

_OPTION = re.compile(r"\(?([A-Za-z])[.)]\s*(.*)")
_ANSWER = re.compile(r"^[ \t]*(?:(?:correct )?answer|ans)[ \t\xa0]*:(.*)", re.IGNORECASE | re.MULTILINE)
_KEY = re.compile(r"\(?([A-Za-z])(?:[.)]\s*(.*))?")
_KEYS = re.compile(r"[A-Z](?:(?:[\s,;&]|AND)+[A-Z])+")
_NUMBERING = re.compile(r"\A\d{1,6}[.)]\s+")
_MOODLE_OPTION = re.compile(r"[A-Z][.)]")


@dataclass
class _Draft:
    stem: list[str] = field(default_factory=list)
    options: list[str] = field(default_factory=list)
    fault: str = ""
    start: int = 0


def count_signs(text: str) -> int:
    return sum(1 for line in lines(text) if _ANSWER.match(line))


def read(data: bytes, found: Collector) -> None:
    text = found.text(data)
    found.expect(text.lower().count("answer:"))
    filled = [(number, line) for number, line in enumerate(map(str.strip, lines(text)), 1) if line]
    draft = _Draft()
    for index, (number, line) in enumerate(filled):
        following = filled[index + 1][1] if index + 1 < len(filled) else ""
        after_gap = index > 0 and filled[index - 1][0] < number - 1
        if answer := _ANSWER.match(line):
            found.take(f"line {number}", partial(_question, draft, answer[1].strip()))
            draft = _Draft()
        elif not _add_option(draft, line, following, after_gap):
            if _label(line) == "A" and _label(following) != "A" and not draft.stem:
                found.reject(f"line {number}", "an option comes before any question")
                draft.options.append(line)
                continue
            if draft.stem and (draft.options or after_gap):
                _reject_unfinished(draft, number, found)
            if draft.options or after_gap:
                draft = _Draft()
            draft.start = draft.start or number
            draft.stem.append(line)
    if draft.stem:
        _reject_unfinished(draft, filled[-1][0], found)
    _drop_numbering(found.result.questions)


def _drop_numbering(questions: list[Question]) -> None:
    """In a file that numbers all its questions, the numbers are no part of the stems."""
    if len(questions) > 1 and all(_NUMBERING.match(question.stem) for question in questions):
        questions[:] = [each.model_copy(update={"stem": _NUMBERING.sub("", each.stem)}) for each in questions]


def _label(line: str) -> str:
    option = _OPTION.match(line)
    return option[1].upper() if option else ""


def _add_option(draft: _Draft, line: str, following: str, after_gap: bool) -> bool:
    """Adds the line to the draft's options, if that is where it belongs."""
    option = _OPTION.match(line)
    expected = ascii_uppercase[len(draft.options) : len(draft.options) + 1] or "none"
    if _label(following) == "A" or not (draft.stem or draft.options):
        return False  # a stem, even if it starts like "E. coli"
    if option and (draft.options or _label(line) == "A"):
        if _label(line) != expected:
            draft.fault = draft.fault or f"option {_label(line)} stands where {expected} should"
        draft.options.append(option[2])
        return True
    if draft.options and not after_gap and (_label(following) == expected or _ANSWER.match(following)):
        if _OPTION.match(line.lstrip("*-•> ")) or re.match(rf"{expected}\b", line):
            draft.fault = draft.fault or f'the option {quoted(line)} needs a label like "{expected})"'
        draft.options[-1] += " " + line
        return True
    return False


def _reject_unfinished(draft: _Draft, number: int, found: Collector) -> None:
    if draft.options:
        found.reject(f"line {number}", f"the question that starts on line {draft.start} has no ANSWER line")
    else:
        found.reject(f"line {draft.start}", f"{quoted(draft.stem[0])} has no options, so it was not read")


def _question(draft: _Draft, answer: str, losses: Losses) -> Question:
    if not draft.stem:
        raise Malformed("an ANSWER line comes before any question")
    if draft.fault:
        raise Malformed(draft.fault)
    if len(draft.options) < 2:
        reason = 'the question has fewer than two options; each needs its own line and a label like "A)"'
        if draft.options and answer.upper().rstrip(".)") == "A":
            raise LoneKey(Question(stem=" ".join(draft.stem), answer=draft.options[0]), reason)
        if not draft.options and not _KEY.fullmatch(answer):
            raise LoneKey(Question(stem=" ".join(draft.stem), answer=answer), reason)
        raise Malformed(reason)
    if _KEYS.fullmatch(answer.upper()):
        raise Unsupported("not single-answer: several options are marked as right")
    key = _KEY.fullmatch(answer)
    index = ascii_uppercase.index(key[1].upper()) if key else len(draft.options)
    if key is None or index >= len(draft.options):
        raise Malformed(f"the answer {quoted(answer)} is not the letter of an option")
    if key[2] and key[2].casefold() != draft.options[index].casefold():
        raise Malformed(f"the letter and the text of the answer {quoted(answer)} disagree")
    choices = [Choice(option, position == index) for position, option in enumerate(draft.options)]
    return single_answer(choices, losses, stem=" ".join(draft.stem))


def obstacle(question: Question) -> str | None:
    if any("\n" in text for text in (question.stem, *question.options)):
        return "Aiken has no way to write a line break in a stem or an option"
    stem = _stem_line(question)
    if _MOODLE_OPTION.match(stem) or _ANSWER.match(stem):
        return f"Aiken would take the stem {quoted(stem)} for an option or an answer"
    return None


def write(questions: Iterable[Question], out: BinaryIO, title: str) -> None:
    for question in questions:
        options = (
            f"{letter}) {text}" for letter, text in zip(ascii_uppercase, question.options, strict=False)
        )
        answer = f"ANSWER: {ascii_uppercase[question.answer_index or 0]}"
        out.write("\n".join([_stem_line(question), *options, answer, "\n"]).encode())


def _stem_line(question: Question) -> str:
    return " ".join([*(question.passage or "").split(), question.stem])
