"""GIFT, read by the rules of Moodle's importer."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import BinaryIO

from foilsmith.core.questions import BLANK, Kind, Question
from foilsmith.formats.decoding import lines
from foilsmith.formats.questions import lms_html
from foilsmith.formats.questions.collector import (
    Choice,
    Collector,
    Losses,
    Malformed,
    Unsupported,
    short_answer,
    single_answer,
)
from foilsmith.formats.questions.moodle_text import MoodleText, category_path, category_topic, question_name

# While a question is taken apart, each escaped character hides as a lone surrogate, which no text holds.
_HIDDEN = {character: chr(0xD800 + index) for index, character in enumerate("\\#=~{}:n")}
_REVEAL = {ord(hidden): "\n" if character == "n" else character for character, hidden in _HIDDEN.items()}
_ESCAPE = str.maketrans({character: "\\" + character for character in "\\#=~{}:"} | {"\n": "\\n"})
_ESCAPED = re.compile(r"\\([\\#=~{}:n])")
_TITLE = re.compile(r"::.*?::", re.DOTALL)
_FORMAT = re.compile(r"\s*\[(html|plain|markdown|moodle)\]")
_WEIGHT = re.compile(r"\s*%(-?\d{1,3}(?:\.\d+)?)%")
_LABEL = re.compile(r"\[(id|tag):((?:\\\]|[^\]]){1,300})\]")
_SIGN = re.compile(r"\{\s*(?:[=~#}]|(?:T|F|TRUE|FALSE)\s*[#}])|^\$CATEGORY:", re.MULTILINE)
_CATEGORY = "$CATEGORY:"


def count_signs(text: str) -> int:
    return len(_SIGN.findall(text))


def read(data: bytes, found: Collector) -> None:
    text = found.text(data)
    found.expect(text.count("{") - text.count("\\{"))
    topic = None
    for number, content, comments in _blocks(text):
        if content.startswith(_CATEGORY):
            path, _, content = content.removeprefix(_CATEGORY).partition("\n")
            topic = category_topic(path)
        if content:
            found.take(f"line {number}", partial(_question, content, comments, topic, found))


def _blocks(text: str) -> Iterator[tuple[int, str, str]]:
    """The first line's number, the text and the comments of each run of lines."""
    start = 0
    content: list[str] = []
    comments: list[str] = []
    for number, line in enumerate(map(str.strip, lines(text)), 1):
        if line.startswith("//"):
            comments.append(line)
        elif line:
            start = start if content else number
            content.append(line)
        else:
            if content:
                yield start, "\n".join(content), "\n".join(comments)
            content, comments = [], []
    if content:
        yield start, "\n".join(content), "\n".join(comments)


def _question(content: str, comments: str, topic: str | None, found: Collector, losses: Losses) -> Question:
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
        raise Malformed("it has two sets of answers; put an empty line between questions")
    answers, _, general = answers.partition("####")
    _require_single_choice(answers.strip(), found.unfinished, found.several_keys)
    stem = _text(before + BLANK + after if after.strip() else before, "moodle")
    if not stem.content.strip() and title:
        stem = _text(title[0][2:-2], "moodle")
    is_short = "~" not in answers
    # Moodle lets a lone short answer go without its sign.
    lead, *parts = re.split(r"(?=[=~])", f"={answers}" if is_short and "=" not in answers else answers)
    if lead.strip():
        raise Malformed("its first option starts with neither = nor ~")
    labels = [(name, value.replace("\\]", "]").strip()) for name, value in _LABEL.findall(comments)]
    choices = [_choice(part, stem.format, losses) for part in parts]
    return single_answer(
        short_answer(choices, losses) if is_short else choices,
        losses,
        id=dict(labels).get("id", ""),
        tags=tuple(value for name, value in labels if name == "tag"),
        topic=topic,
        kind=Kind.CLOZE if after.strip() else None,
        **stem.as_stem(losses),
        **_text(general, stem.format).as_feedback(losses),
    )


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
    elif answers.partition("#")[0].strip().upper() in ("T", "F", "TRUE", "FALSE"):
        raise Unsupported("true/false question")
    elif not or_short_answer:
        raise Unsupported("short-answer question")


def _choice(part: str, default_format: str, losses: Losses) -> Choice:
    credit, rest = float(part[0] == "="), part[1:]
    # After "=", Moodle takes "%100%" for text; its writer plainly meant a weight.
    if weight := _WEIGHT.match(rest):
        credit, rest = float(weight[1]) / 100, rest[weight.end() :]
    text, _, feedback = rest.partition("#")
    return Choice(
        _text(text, default_format).text(losses), credit, _text(feedback, default_format).text(losses)
    )


def _text(content: str, default_format: str) -> MoodleText:
    if stated := _FORMAT.match(content):
        return MoodleText(content[stated.end() :].translate(_REVEAL), stated[1])
    return MoodleText(content.translate(_REVEAL), default_format)


def write(questions: Iterable[Question], out: BinaryIO, title: str) -> None:
    out.write(f"{_CATEGORY} {category_path(title)}\n\n".encode())
    for question in questions:
        out.write(("\n".join(_question_lines(question)) + "\n\n").encode())


def _question_lines(question: Question) -> Iterator[str]:
    labels = [("id", question.id), *(("tag", tag) for tag in question.tags)]
    if comment := " ".join(_label(name, value) for name, value in labels if value):
        yield f"// {comment}"
    stem = _html(lms_html.stem_html(question)) if question.passage else _plain(question.stem)
    yield f"::{question_name(question.stem).translate(_ESCAPE)}::{stem} {{"
    for index, option in enumerate(question.options):
        sign = "=" if index == (question.answer_index or 0) else "~"
        feedback = question.option_feedback.get(option)
        yield f"\t{sign}{_plain(option)}" + (f" #{_plain(feedback)}" if feedback else "")
    if question.evidence:
        yield f"\t####{_html(lms_html.feedback_html(question))}"
    elif question.feedback:
        yield f"\t####{_plain(question.feedback)}"
    yield "}"


def _label(name: str, value: str) -> str:
    value = " ".join(value.split()).replace("]", "\\]")
    return f"[{name}:{value} ]" if value.endswith("\\") else f"[{name}:{value}]"


def _plain(text: str) -> str:
    # Moodle hides escapes as "&&058;" and the like while it parses, and would turn such text into ":".
    # Some readers take any "->" for a matching question.
    return (
        _html(lms_html.inline(text)) if "&&" in text or "->" in text else "[plain]" + text.translate(_ESCAPE)
    )


def _html(html: str) -> str:
    return "[html]" + html.translate(_ESCAPE)
