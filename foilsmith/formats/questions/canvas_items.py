"""Reading QTI 1.2 items, from Canvas and from other tools."""

import math
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from html import escape
from typing import IO

from foilsmith.core import markup
from foilsmith.core.questions import Question
from foilsmith.formats.questions import safe_xml
from foilsmith.formats.questions.canvas import OWN_FIELD
from foilsmith.formats.questions.collector import (
    Choice,
    Collector,
    Losses,
    Malformed,
    Unsupported,
    quoted,
    single_answer,
)
from foilsmith.formats.questions.labels import LABELS, read_labels
from foilsmith.formats.questions.lms_reading import FindFile, HtmlReader
from foilsmith.formats.questions.pictures import Pictures
from foilsmith.formats.questions.safe_xml import Element

_TYPE_NAMES = {"fib": "short-answer", "short answer": "short-answer"}
_STANDARD_FIELDS = {"points": "points_possible", "difficulty": "qmd_levelofdifficulty"}
_RESPONSES = ("response_lid", "response_str", "response_num", "response_xy", "response_grp")
_MEDIA = {"matimage": "img", "mataudio": "audio", "matvideo": "video"}
_TEXTS = ("mattext", "mat_formattedtext", "matemtext")


def read(name: str, source: IO[bytes], prefix: str, find: FindFile, found: Collector) -> None:
    bank = None
    wanted = {"item", "bankentry_item", "sourcebank_ref", "qtimetadatafield"}
    for element in safe_xml.elements(name, source, wanted):
        place = f"{prefix}line {element.sourceline}"
        if element.tag == "item":
            found.take(place, partial(_question, element, bank, find))
        elif element.tag == "qtimetadatafield":
            bank = _metadata(element).get("bank_title", bank)
        else:
            found.skip(place, "reference to a question bank")


def _metadata(element: Element) -> dict[str, str]:
    return {
        field.findtext("fieldlabel", "").strip(): field.findtext("fieldentry", "").strip()
        for field in element.iter("qtimetadatafield")
    }


def _question(item: Element, bank: str | None, find: FindFile, losses: Losses) -> Question:
    metadata = _metadata(item)
    response = _single_response(item, metadata)
    reader = HtmlReader(Pictures(losses), find)
    labels = list(response.iter("response_label"))
    identifiers = [label.get("ident", "") for label in labels]
    if len(set(identifiers)) < len(identifiers):
        raise Malformed("two options have the same identifier")
    scores, comments = _outcomes(item)
    best = max(scores.values(), default=0)
    if any(score > 0 and identifier not in identifiers for identifier, score in scores.items()):
        raise Malformed("the key names no option")
    feedback = {element.get("ident"): _html(element.iter()) for element in item.iterfind("itemfeedback")}
    in_options = {element for label in labels for element in label.iter()}
    stem = _html(part for part in item.iterfind("presentation//*") if part not in in_options)
    fields = reader.stem(reader.parse(stem))
    choices = [
        Choice(
            reader.text(_html(label.iter())),
            scores.get(identifier, 0) / best if best > 0 else 0,
            reader.text(_option_feedback(comments[identifier], feedback)),
        )
        for identifier, label in zip(identifiers, labels, strict=True)
    ]
    if feedback.get("general_incorrect_fb"):
        losses.append("the comment on any wrong answer")
    stated = {
        name: metadata.get(OWN_FIELD + name, metadata.get(_STANDARD_FIELDS.get(name, name)))
        for name in LABELS
    }
    return single_answer(
        choices,
        losses,
        id=item.get("label") or item.get("ident", ""),
        shuffle=all(render.get("shuffle", "").lower() != "no" for render in response.iter("render_choice")),
        topic=metadata.get(OWN_FIELD + "topic") or metadata.get("qmd_topic") or bank or None,
        **read_labels(stated),
        **fields,
        **reader.feedback(reader.parse(feedback.get("general_fb", ""))),
    )


def _single_response(item: Element, fields: dict[str, str]) -> Element:
    stated = fields.get("question_type") or fields.get("cc_profile", "")
    kind = (
        stated.removeprefix("cc.").removesuffix(".v0p1").removesuffix("_question").replace("_", " ").lower()
    )
    if kind in ("multiple answers", "multiple response"):
        raise Unsupported("not single-answer: multiple-response question")
    if kind not in ("", "multiple choice", "true false"):
        raise Unsupported(f"{_TYPE_NAMES.get(kind, kind)} question")
    responses = list(item.iter(*_RESPONSES))
    # An untyped dropdown or matching row has the shape of a choice, but carries a caption of its own.
    captioned = not kind and item.find("presentation/material") is not None and _has_caption(responses)
    if len(responses) != 1 or responses[0].find(".//render_choice") is None or captioned:
        raise Unsupported("question of another type")
    if responses[0].get("rcardinality", "Single").lower() != "single":
        raise Unsupported("not single-answer: multiple-response question")
    return responses[0]


def _has_caption(responses: list[Element]) -> bool:
    return any(response.find("material") is not None for response in responses)


def _outcomes(item: Element) -> tuple[dict[str, float], dict[str, list[str]]]:
    """The score that each option earns, and the names of the feedback that it shows."""
    scores: dict[str, float] = defaultdict(float)
    comments: dict[str, list[str]] = defaultdict(list)
    for condition in item.iter("respcondition"):
        score = max(map(_score, condition.iterfind("setvar")), default=0)
        shown = [display.get("linkrefid", "") for display in condition.iterfind("displayfeedback")]
        for test in condition.iter("varequal"):
            if next(test.iterancestors("not"), None) is None:
                identifier = (test.text or "").strip()
                scores[identifier] = max(scores[identifier], score)
                comments[identifier] += shown
    return scores, comments


def _score(setting: Element) -> float:
    # Some tools also count wrong answers, in a variable of their own.
    if setting.get("action") == "Subtract" or "incorrect" in setting.get("varname", "").lower():
        return 0
    value = (setting.text or "0").strip()
    try:
        if math.isfinite(score := 1.0 if value == "SCORE.max" else float(value)):
            return score
    except ValueError:
        pass
    raise Malformed(f"the score {quoted(value)} is not a number")


def _option_feedback(names: list[str], feedback: dict[str, str]) -> str:
    return "".join(feedback.get(name, "") for name in dict.fromkeys(names) if name != "general_fb")


def _html(parts: Iterable[Element]) -> str:
    """The text and media among these elements, as one piece of HTML."""
    pieces = []
    for part in parts:
        if part.tag in _MEDIA:
            address = part.get("uri") or f"data:;base64,{part.text or ''}"
            pieces.append(f'<{_MEDIA[part.tag]} src="{escape(address)}"></{_MEDIA[part.tag]}>')
        elif part.tag in _TEXTS and len(part):
            raise Malformed("its text holds HTML that is neither escaped nor in CDATA")
        elif part.tag in _TEXTS and (text := (part.text or "").strip()):
            is_html = "html" in part.get("texttype", part.get("type", "")).lower()
            pieces.append(text if is_html else markup.to_html(text, marked=False))
    return "".join(f"<div>{piece}</div>" for piece in pieces)
