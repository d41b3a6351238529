"""GIFT, read by the rules of Moodle's importer."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby
from typing import Any, BinaryIO

from foilsmith.core.questions import BLANK, Kind, Question
from foilsmith.formats.decoding import lines
from foilsmith.formats.questions.collector import (
    Choice,
    Collector,
    Losses,
    Malformed,
    Unsupported,
    is_true_false,
    short_answer,
    single_answer,
    true_or_false,
)
from foilsmith.formats.questions.labels import label_tags, read_tags
from foilsmith.formats.questions.lms_html import HtmlWriter, question_name
from foilsmith.formats.questions.lms_reading import HtmlReader
from foilsmith.formats.questions.moodle_text import Category, MoodleText, with_categories
from foilsmith.formats.questions.pictures import Pictures

# While a question is taken apart, each escaped character hides as a lone surrogate, which no text holds.
_HIDDEN = {character: chr(0xD800 + index) for index, character in enumerate("\\#=~{}:n")}
_REVEAL = {ord(hidden): "\n" if character == "n" else character for character, hidden in _HIDDEN.items()}
_SPECIAL = re.compile(r"[\\#=~{}:]")
_ESCAPED = re.compile(r"\\([\\#=~{}:n])")
_TITLE = re.compile(r"::.*?::", re.DOTALL)
_FORMAT = re.compile(r"\s*\[(html|plain|markdown|moodle)\]")
_WEIGHT = re.compile(r"\s*%(-?\d{1,3}(?:\.\d+)?)%")
_LABEL = re.compile(r"\[(id|tag):((?:\\\]|[^\]]){1,600})\]")
_SIGN = re.compile(r"\{\s*(?:[=~#}]|(?:T|F|TRUE|FALSE)\s*[#}])|^\$CATEGORY:", re.MULTILINE)
_CATEGORY = "$CATEGORY:"
_IN_BANK = "// [bank]"
_BRACE = re.compile(r"\\.|[{}]")


def count_signs(text: str) -> int:
    return len(_SIGN.findall(text))


def read(data: bytes, found: Collector) -> None:
    text = found.text(data)
    found.expect(text.count("{") - text.count("\\{"))
    category: dict[str, Any] = {}
    for block in _blocks(text):
        content = "\n".join(line for _, line in block if not line.startswith("//"))
        comments = "\n".join(line for _, line in block if line.startswith("//"))
        if content.startswith(_CATEGORY):
            category = Category(content.removeprefix(_CATEGORY), _IN_BANK in comments).fields()
        elif content:
            number = next(number for number, line in block if not line.startswith("//"))
            found.take(f"line {number}", partial(_question, content, comments, category, found))


def _blocks(text: str) -> Iterator[list[tuple[int, str]]]:
    """The numbered lines of each question or category, with its comments."""
    numbered = enumerate(map(str.strip, lines(text)), 1)
    for is_filled, run in groupby(numbered, lambda pair: bool(pair[1])):
        if is_filled:
            yield from _parted(list(run))


def _parted(run: list[tuple[int, str]]) -> Iterator[list[tuple[int, str]]]:
    """Parts questions that were typed with no empty line between them."""
    openings = [
        at
        for at, (_, line) in enumerate(run)
        if "{" in line and "{" in _BRACE.findall(line) and not line.startswith("//")
    ]
    if len(openings) < 2 and not any(line.startswith(_CATEGORY) for _, line in run):
        yield run
        return
    start = 0
    last, brace = -1, ""  # the latest line that is no comment, and the question's latest brace
    for at, (_, line) in enumerate(run):
        if line.startswith("//"):
            continue
        before = run[last][1] if start <= last < at else ""
        is_over = brace == "}" and (
            line.startswith("::") or (before.endswith(tuple("}.?!")) and at <= max(openings[-1:], default=-1))
        )
        if is_over or before.startswith(_CATEGORY) or (before and line.startswith(_CATEGORY)):
            yield run[start : last + 1]
            start, brace = last + 1, ""
        last = at
        brace = [brace, *(sign for sign in _BRACE.findall(line) if len(sign) == 1)][-1]
    yield run[start:]


def _question(
    content: str, comments: str, category: dict[str, Any], found: Collector, losses: Losses
) -> Question:
    content = _ESCAPED.sub(lambda match: _HIDDEN[match[1]], content)
    title = _TITLE.match(content)
    before, opening, rest = content[title.end() if title else 0 :].partition("{")
    answers, closing, after = rest.partition("}")
    if not opening and "}" not in before:
        raise Unsupported("text with no answers")
    if not closing or "{" in answers:
        raise Malformed(
            "its braces do not pair up; an empty line ends a question, and \\{ is a literal brace"
        )
    if _SIGN.search(after):
        raise Malformed(
            f"it has {1 + len(_SIGN.findall(after))} sets of answers; put an empty line between questions"
        )
    answers, _, general = answers.partition("####")
    _require_single_choice(answers.strip(), found.unfinished, found.several_keys)
    reader = HtmlReader(Pictures(losses))
    stem = _text(before + BLANK + after if after.strip() else before, "moodle", reader)
    if not stem.content.strip() and title:
        stem = _text(title[0][2:-2], "moodle", reader)
    labels = [(name, value.replace("\\]", "]").strip()) for name, value in _LABEL.findall(comments)]
    fields = stem.as_stem()
    choices = _claim(answers, stem) or _choices(answers, stem, losses)
    return single_answer(
        choices,
        losses,
        id=dict(labels).get("id", ""),
        kind=Kind.CLOZE if after.strip() else None,
        **read_tags(value for name, value in labels if name == "tag"),
        **category,
        **fields,
        **_text(general, stem.format, reader).as_feedback(),
    )


def _claim(answers: str, stem: MoodleText) -> list[Choice]:
    """True and False, if that is the question. The feedback for a wrong answer comes first."""
    key, _, rest = answers.partition("#")
    comments = rest.partition("#")[::2]
    return [
        choice._replace(feedback=_text(comments[int(choice.credit)], stem.format, stem.reader).text())
        for choice in true_or_false(key)
    ]


def _choices(answers: str, stem: MoodleText, losses: Losses) -> list[Choice]:
    is_short = "~" not in answers
    if is_short and "=" not in answers:  # Moodle lets a lone short answer go without its sign
        answers = f"={answers}"
    lead, *parts = re.split(r"(?=[=~])", answers.replace("~=", "="))  # "~=" is how a cloze marks its key
    if lead.strip():
        raise Malformed("its first option starts with neither = nor ~")
    choices = [_choice(part, stem) for part in parts]
    return short_answer(choices, losses) if is_short else choices


def _require_single_choice(answers: str, or_short_answer: bool, or_several: bool) -> None:
    if not answers:
        raise Unsupported("essay question")
    if answers.startswith("#"):
        raise Unsupported("numerical question")
    if "~" in answers:
        if "=" not in answers and _WEIGHT.search(answers) and not or_several:
            raise Unsupported("not single-answer: multiple-response question")
    elif "=" in answers and "->" in answers:
        raise Unsupported("matching question")
    elif not or_short_answer and not true_or_false(answers.partition("#")[0]):
        raise Unsupported("short-answer question")


def _choice(part: str, stem: MoodleText) -> Choice:
    credit, rest = float(part[0] == "="), part[1:]
    # After "=", Moodle takes "%100%" for text; its writer plainly meant a weight.
    if weight := _WEIGHT.match(rest):
        credit, rest = float(weight[1]) / 100, rest[weight.end() :]
    text, _, feedback = rest.partition("#")
    return Choice(
        _text(text, stem.format, stem.reader).text(), credit, _text(feedback, stem.format, stem.reader).text()
    )


def _text(content: str, default_format: str, reader: HtmlReader) -> MoodleText:
    content = content.strip()
    content = content if content.isprintable() else content.translate(_REVEAL)
    if stated := _FORMAT.match(content):
        return MoodleText(content[stated.end() :], stated[1], reader)
    return MoodleText(content, default_format, reader)


def write(questions: Iterable[Question], out: BinaryIO, title: str) -> None:
    for entry in with_categories(questions, title):
        if isinstance(entry, Category):
            block = [*[_IN_BANK] * entry.in_bank, f"{_CATEGORY} {entry.path}"]
        else:
            block = list(_question_lines(entry))
        out.write(("\n".join(block) + "\n\n").encode())


def _question_lines(question: Question) -> Iterator[str]:
    html = HtmlWriter(question)
    labels = [("id", question.id), *(("tag", tag) for tag in label_tags(question))]
    if comment := " ".join(_label(name, value) for name, value in labels if value):
        yield f"// {comment}"
    stem = _html(html.stem()) if question.passage else _field(question.stem, html)
    yield f"::{_escaped(question_name(question))}::{stem} {{"
    if is_true_false(question):
        comments = [
            question.option_feedback.get(option, "") for option in (*question.distractors, question.answer)
        ]
        yield f"\t{question.answer.upper()}" + "".join(
            f"#{_field(text, html)}" for text in comments if any(comments)
        )
    else:
        for index, option in enumerate(question.options):
            sign = "=" if index == (question.answer_index or 0) else "~"
            feedback = question.option_feedback.get(option)
            yield f"\t{sign}{_field(option, html)}" + (f" #{_field(feedback, html)}" if feedback else "")
    if question.evidence:
        yield f"\t####{_html(html.feedback())}"
    elif question.feedback:
        yield f"\t####{_field(question.feedback, html)}"
    yield "}"


def _label(name: str, value: str) -> str:
    value = " ".join(value.split()).replace("]", "\\]")
    return f"[{name}:{value} ]" if value.endswith("\\") else f"[{name}:{value}]"


def _field(text: str, html: HtmlWriter) -> str:
    # Moodle hides escapes as "&&058;" and the like while it parses, and would turn such text into ":".
    # Some readers take any "->" for a matching question.
    if "&&" in text or "->" in text or html.question.marked or html.question.images:
        return _html(html.text(text))
    return "[plain]" + _escaped(text)


def _html(html: str) -> str:
    return "[html]" + _escaped(html)


def _escaped(text: str) -> str:
    return _SPECIAL.sub(lambda sign: "\\" + sign[0], text).replace("\n", "\\n")
