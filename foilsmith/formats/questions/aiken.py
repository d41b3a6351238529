"""Aiken: a stem, lettered options and an ANSWER line. Read as people type it, written as Moodle wants it."""

import re
from collections.abc import Iterable
from string import ascii_uppercase
from typing import BinaryIO

from foilsmith.core import markup
from foilsmith.core.questions import IMAGE_MARK, Question
from foilsmith.formats import archives
from foilsmith.formats.decoding import lines
from foilsmith.formats.questions.collector import Collector, quoted
from foilsmith.formats.questions.typed_layout import ANSWER, OPTION
from foilsmith.formats.questions.typed_quizzes import TypedQuiz, typed_lines

_MOODLE_OPTION = re.compile(r"[A-Z][.)]")


def count_signs(text: str) -> int:
    """How many ANSWER lines or first options there are."""
    stripped = list(map(str.strip, lines(text)))
    firsts = sum(1 for line in stripped if (option := OPTION.match(line)) and option["label"] in "Aa")
    return max(firsts, sum(1 for line in stripped if ANSWER.match(line)))


def read(data: bytes, found: Collector) -> None:
    if archives.is_zip(data):
        from foilsmith.formats.questions import word_quizzes  # python-docx is slow to load

        word_quizzes.read(data, found)
        return
    text = found.text(data)
    found.expect(text.lower().count("answer:"))
    TypedQuiz(found).read(typed_lines(lines(text)))


def obstacle(question: Question) -> str | None:
    if any("\n" in text for text in (question.stem, *question.options)):
        return "Aiken has no way to write a line break in a stem or an option"
    asked = " ".join([question.passage or "", question.stem, *question.options])
    if question.images.keys() & IMAGE_MARK.findall(asked):
        return "Aiken has no way to hold its image"
    stem = _stem_line(question)
    if _MOODLE_OPTION.match(stem) or ANSWER.match(stem):
        return f"Aiken would take the stem {quoted(stem)} for an option or an answer"
    return None


def write(questions: Iterable[Question], out: BinaryIO, title: str) -> None:
    for question in questions:
        options = (
            f"{letter}) {_for_moodle(text, question.marked)}"
            for letter, text in zip(ascii_uppercase, question.options, strict=False)
        )
        answer = f"ANSWER: {ascii_uppercase[question.answer_index or 0]}"
        out.write("\n".join([_stem_line(question), *options, answer, "\n"]).encode())


def _stem_line(question: Question) -> str:
    return _for_moodle(" ".join([*(question.passage or "").split(), question.stem]), question.marked)


def _for_moodle(text: str, marked: bool) -> str:
    """Moodle displays a formula between `\\(` and `\\)`, but not between single dollar signs."""
    if not marked:
        return text
    return "".join(
        rf"\({node.latex}\)"
        if isinstance(node, markup.Formula) and not node.displayed
        else node
        if isinstance(node, str)
        else markup.write([node])
        for node in markup.parse(text)
    )
