"""Moodle XML."""

import math
from collections.abc import Iterable
from functools import partial
from typing import BinaryIO
from xml.sax.saxutils import escape

from foilsmith.core.errors import InputError
from foilsmith.core.questions import Question
from foilsmith.formats.questions import lms_html, markup, safe_xml
from foilsmith.formats.questions.collector import (
    Choice,
    Collector,
    Losses,
    Malformed,
    Unsupported,
    quoted,
    short_answer,
    single_answer,
)
from foilsmith.formats.questions.moodle_text import MoodleText, category_path, category_topic, question_name
from foilsmith.formats.questions.safe_xml import Element

_TEXT_FORMATS = {"plain_text": "plain", "moodle_auto_format": "moodle", "markdown": "markdown"}
_TYPE_NAMES = {"truefalse": "true/false", "shortanswer": "short-answer", "multianswer": "cloze"}
_STOCK_FEEDBACK = "Your answer is "  # what Moodle fills in for every question
_MAX_ID_NUMBER = 100  # the width of Moodle's column


def read(data: bytes, found: Collector) -> None:
    if safe_xml.root_name(found.name, safe_xml.stream(data)) != "quiz":
        raise InputError(f"{found.name} is not Moodle XML: it does not start with <quiz>.")
    found.expect(data.count(b"</questiontext>"))
    topic = None
    for element in safe_xml.elements(found.name, safe_xml.stream(data), {"question"}):
        if element.get("type") == "category":
            topic = category_topic(element.findtext("category/text", ""))
        else:
            found.take(f"line {element.sourceline}", partial(_question, element, topic, found))


def _question(element: Element, topic: str | None, found: Collector, losses: Losses) -> Question:
    kind = element.get("type", "untyped")
    is_short = found.unfinished and kind == "shortanswer"
    if kind != "multichoice" and not is_short:
        raise Unsupported(f"{_TYPE_NAMES.get(kind, kind)} question")
    if not _is_on(element.findtext("single", "true")) and not found.several_keys:
        raise Unsupported("not single-answer: multiple-response question")
    stem = _field(element.find("questiontext"), "html")
    fields = stem.as_stem(losses)
    if image := element.findtext("image", "").strip():
        fields["stem"] += " " + markup.mark_media("image", image, losses)
    # Moodle gives the question's format to the parts that state none.
    choices = [
        Choice(
            _field(answer, stem.format).text(losses),
            _credit(answer),
            _field(answer.find("feedback"), stem.format).text(losses),
        )
        for answer in element.iterfind("answer")
    ]
    combined = (element.findtext(f"{outcome}feedback/text", "") for outcome in ("correct", "incorrect"))
    if any(_STOCK_FEEDBACK not in text and markup.html_to_text(text, losses) for text in combined):
        losses.append("combined feedback")
    if element.find("hint") is not None:
        losses.append("hints")
    return single_answer(
        short_answer(choices, losses) if is_short else choices,
        losses,
        id=element.findtext("idnumber", "").strip(),
        topic=topic,
        tags=tuple(tag.text.strip() for tag in element.iterfind("tags/tag/text") if tag.text),
        shuffle=is_short or _is_on(element.findtext("shuffleanswers", "false")),
        **fields,
        **_field(element.find("generalfeedback"), stem.format).as_feedback(losses),
    )


def _field(element: Element | None, default_format: str) -> MoodleText:
    if element is None or (text := element.find("text")) is None:
        return MoodleText("", default_format)
    if len(text):
        raise Malformed("its <text> holds HTML that is neither escaped nor in CDATA")
    stated = element.get("format")
    return MoodleText(text.text or "", _TEXT_FORMATS.get(stated, "html") if stated else default_format)


def _is_on(setting: str) -> bool:
    return setting.strip().lower() not in ("false", "0", "")


def _credit(answer: Element) -> float:
    fraction = answer.get("fraction", "0")
    try:
        if math.isfinite(percent := float(fraction)):
            return percent / 100
    except ValueError:
        pass
    raise Malformed(f"the fraction {quoted(fraction)} is not a number")


def write(questions: Iterable[Question], out: BinaryIO, title: str) -> None:
    out.write(
        '<?xml version="1.0" encoding="UTF-8"?>\n<quiz>\n'
        f'  <question type="category">\n    <category>{_text(category_path(title))}</category>\n'
        "  </question>\n".encode()
    )
    for question in questions:
        out.write(_question_xml(question).encode())
    out.write(b"</quiz>\n")


def _question_xml(question: Question) -> str:
    answers = "".join(
        f'    <answer fraction="{100 if index == (question.answer_index or 0) else 0}" format="html">'
        f"{_text(lms_html.inline(option))}"
        f'<feedback format="html">{_text(lms_html.inline(question.option_feedback.get(option, "")))}'
        "</feedback></answer>\n"
        for index, option in enumerate(question.options)
    )
    tags = "".join(f"<tag>{_text(tag)}</tag>" for tag in question.tags)
    return (
        '  <question type="multichoice">\n'
        f"    <name>{_text(question_name(question.stem))}</name>\n"
        f'    <questiontext format="html">{_text(lms_html.stem_html(question))}</questiontext>\n'
        f'    <generalfeedback format="html">{_text(lms_html.feedback_html(question))}</generalfeedback>\n'
        "    <defaultgrade>1</defaultgrade>\n"
        f"    <idnumber>{escape(question.id) if len(question.id) <= _MAX_ID_NUMBER else ''}</idnumber>\n"
        "    <single>true</single>\n"
        f"    <shuffleanswers>{str(question.shuffle).lower()}</shuffleanswers>\n"
        "    <answernumbering>abc</answernumbering>\n"
        f"{answers}" + (f"    <tags>{tags}</tags>\n" if tags else "") + "  </question>\n"
    )


def _text(content: str) -> str:
    return f"<text>{escape(content)}</text>"
