"""Moodle XML."""

import math
from collections.abc import Iterable
from functools import partial
from typing import Any, BinaryIO
from urllib.parse import quote, unquote
from xml.sax.saxutils import escape, quoteattr

from foilsmith.core.errors import InputError
from foilsmith.core.questions import Image, Question
from foilsmith.formats.questions import safe_xml
from foilsmith.formats.questions.collector import (
    Choice,
    Collector,
    Losses,
    Malformed,
    Unsupported,
    is_true_false,
    quoted,
    short_answer,
    single_answer,
)
from foilsmith.formats.questions.labels import label_tags, read_tags
from foilsmith.formats.questions.lms_html import HtmlWriter, question_name
from foilsmith.formats.questions.lms_reading import HtmlReader
from foilsmith.formats.questions.moodle_text import Category, MoodleText, with_categories
from foilsmith.formats.questions.pictures import Pictures, from_base64
from foilsmith.formats.questions.safe_xml import Element

_FILES = "@@PLUGINFILE@@"
_IN_BANK = "foilsmith-bank"  # Moodle ignores this attribute
_TEXT_FORMATS = {"plain_text": "plain", "moodle_auto_format": "moodle", "markdown": "markdown"}
_TYPE_NAMES = {"shortanswer": "short-answer", "multianswer": "cloze"}
_STOCK_FEEDBACK = "Your answer is "  # what Moodle fills in for every question
_MAX_ID_NUMBER = 100  # the width of Moodle's column


def read(data: bytes, found: Collector) -> None:
    data = safe_xml.with_known_entities(data)
    if safe_xml.root_name(found.name, safe_xml.stream(data)) != "quiz":
        raise InputError(f"{found.name} is not Moodle XML: it does not start with <quiz>.")
    found.expect(data.count(b"</questiontext>"))
    category: dict[str, Any] = {}
    for element in safe_xml.elements(found.name, safe_xml.stream(data), {"question"}):
        if element.get("type") == "category":
            category = Category(element.findtext("category/text", ""), _IN_BANK in element.attrib).fields()
        else:
            found.take(f"line {element.sourceline}", partial(_question, element, category, found))


def _question(element: Element, category: dict[str, Any], found: Collector, losses: Losses) -> Question:
    kind = element.get("type", "untyped")
    is_short = found.unfinished and kind == "shortanswer"
    if kind not in ("multichoice", "truefalse") and not is_short:
        raise Unsupported(f"{_TYPE_NAMES.get(kind, kind)} question")
    if not _is_on(element.findtext("single", "true")) and not found.several_keys:
        raise Unsupported("not single-answer: multiple-response question")
    reader = HtmlReader(Pictures(losses))
    stem = _field(element.find("questiontext"), "html", reader)
    fields = stem.as_stem()
    if image := element.findtext("image", "").strip():  # before Moodle 2
        fields["stem"] += " " + reader.pictures.mark(image, from_base64(element.findtext("image_base64", "")))
    # Moodle gives the question's format to the parts that state none.
    choices = [
        Choice(
            _field(answer, stem.format, reader).text(),
            _credit(answer),
            _field(answer.find("feedback"), stem.format, reader).text(),
        )
        for answer in element.iterfind("answer")
    ]
    if kind == "truefalse":
        choices = _true_and_false(choices)
    combined = (element.findtext(f"{outcome}feedback/text", "") for outcome in ("correct", "incorrect"))
    if any(text and _STOCK_FEEDBACK not in text and HtmlReader(Pictures([])).text(text) for text in combined):
        losses.append("combined feedback")
    if element.find("hint") is not None:
        losses.append("hints")
    tags = (tag.text.strip() for tag in element.iterfind("tags/tag/text") if tag.text)
    return single_answer(
        short_answer(choices, losses) if is_short else choices,
        losses,
        id=element.findtext("idnumber", "").strip(),
        shuffle=kind != "multichoice" or _is_on(element.findtext("shuffleanswers", "false")),
        **read_tags(tags, points=element.findtext("defaultgrade", "").strip()),
        **category,
        **fields,
        **_field(element.find("generalfeedback"), stem.format, reader).as_feedback(),
    )


def _true_and_false(choices: list[Choice]) -> list[Choice]:
    """Old files name the two in the teacher's language, and Moodle then takes the first for true."""
    if len(choices) != 2:
        return choices
    if choices[0].text.lower() == "false":
        choices = choices[::-1]
    return [choice._replace(text=text) for choice, text in zip(choices, ("True", "False"), strict=True)]


def _field(element: Element | None, default_format: str, reader: HtmlReader) -> MoodleText:
    if element is None or (text := element.find("text")) is None:
        return MoodleText("", default_format, reader)
    if len(text):
        raise Malformed("its <text> holds HTML that is neither escaped nor in CDATA")
    if _FILES in (content := text.text or ""):
        reader = HtmlReader(reader.pictures, partial(_file, element))
    stated = element.get("format")
    return MoodleText(content, _TEXT_FORMATS.get(stated, "html") if stated else default_format, reader)


def _file(field: Element, address: str) -> bytes | None:
    """Each field has files of its own."""
    wanted = unquote(address.partition("?")[0])
    for file in field.iterfind("file"):
        if _FILES + file.get("path", "/") + file.get("name", "") == wanted:
            return from_base64(file.text or "")
    return None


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
    out.write(b'<?xml version="1.0" encoding="UTF-8"?>\n<quiz>\n')
    for entry in with_categories(questions, title):
        out.write((_category_xml(entry) if isinstance(entry, Category) else _question_xml(entry)).encode())
    out.write(b"</quiz>\n")


def _category_xml(category: Category) -> str:
    in_bank = f' {_IN_BANK}="yes"' * category.in_bank
    return (
        f'  <question type="category"{in_bank}>\n'
        f"    <category>{_text(category.path)}</category>\n  </question>\n"
    )


def _question_xml(question: Question) -> str:
    used: dict[str, Image] = {}

    def address(name: str, image: Image) -> str:
        used[name] = image
        return f"{_FILES}/{quote(name)}"

    def field(html: str) -> str:
        """The text, and the images that were used since the last field."""
        xml = _text(html)
        while used:
            name, image = used.popitem()
            xml += f'<file name={quoteattr(name)} path="/" encoding="base64">{image.data}</file>'
        return xml

    html, is_claim = HtmlWriter(question, address), is_true_false(question)
    answers = [
        f'    <answer fraction="{100 if index == (question.answer_index or 0) else 0}" format="html">'
        f"{field(option.lower() if is_claim else html.text(option))}"
        f'<feedback format="html">{field(html.option_feedback(option))}</feedback></answer>\n'
        for index, option in enumerate(question.options)
    ]
    settings = (
        "    <single>true</single>\n"
        f"    <shuffleanswers>{str(question.shuffle).lower()}</shuffleanswers>\n"
        "    <answernumbering>abc</answernumbering>\n"
    )
    grade = "" if question.points is None else f"    <defaultgrade>{question.points:.15g}</defaultgrade>\n"
    tags = "".join(
        f"<tag>{_text(tag)}</tag>" for tag in label_tags(question, ("level", "objective", "difficulty"))
    )
    return (
        f'  <question type="{"truefalse" if is_claim else "multichoice"}">\n'
        f"    <name>{_text(question_name(question))}</name>\n"
        f'    <questiontext format="html">{field(html.stem())}</questiontext>\n'
        f'    <generalfeedback format="html">{field(html.feedback())}</generalfeedback>\n{grade}'
        f"    <idnumber>{escape(question.id) if len(question.id) <= _MAX_ID_NUMBER else ''}</idnumber>\n"
        f"{'' if is_claim else settings}{''.join(answers)}"
        + (f"    <tags>{tags}</tags>\n" if tags else "")
        + "  </question>\n"
    )


def _text(content: str) -> str:
    return f"<text>{escape(content)}</text>"
