"""Reading QTI 2.1 items."""

import re
from functools import partial
from typing import IO, Any

from foilsmith.core.markup import Formula, mathjax, parse_html
from foilsmith.core.markup.nodes import CLOSERS
from foilsmith.core.questions import Question
from foilsmith.formats.questions import safe_xml
from foilsmith.formats.questions.collector import (
    Choice,
    Collector,
    Losses,
    Malformed,
    Unsupported,
    quoted,
    single_answer,
)
from foilsmith.formats.questions.labels import read_labels
from foilsmith.formats.questions.lms_reading import FindFile, HtmlReader
from foilsmith.formats.questions.pictures import Pictures
from foilsmith.formats.questions.qti21 import AS_TYPED, EMPHASIS_CLASSES, LABELS_CLASS
from foilsmith.formats.questions.safe_xml import Element

_EMPHASIS_TAGS = {name: tag for tag, name in EMPHASIS_CLASSES.items()}
_INTERACTION = re.compile(r"(?!endAttempt)(\w+)Interaction")


def read(name: str, source: IO[bytes], prefix: str, find: FindFile, found: Collector) -> None:
    for item in safe_xml.elements(name, source, {"assessmentItem"}):
        found.take(prefix.removesuffix(", ") or f"line {item.sourceline}", partial(_question, item, find))


def _question(item: Element, find: FindFile, losses: Losses) -> Question:
    interaction = _only_choice(item)
    options = interaction.findall("simpleChoice")
    identifiers = [option.get("identifier", "") for option in options]
    if len(set(identifiers)) < len(identifiers):
        raise Malformed("two options have the same identifier")
    credits = _credits(item, interaction)
    if unknown := [key for key, credit in credits.items() if credit >= 1 and key not in identifiers]:
        raise Malformed(f"the key {quoted(unknown[0])} names no option")

    _restore_html(item)
    reader = HtmlReader(Pictures(losses), find)
    body = next(interaction.iterancestors("itemBody"))
    is_bare = list(body) == [interaction] and not f"{body.text or ''}{interaction.tail or ''}".strip()
    fields = reader.stem(
        interaction[0]
        if is_bare and len(interaction) == len(options) + 1 and interaction[0].tag == "prompt"
        else body
    )
    comments = {
        identifier: list(option.iter("feedbackInline"))
        for identifier, option in zip(identifiers, options, strict=True)
    }
    general = item.makeelement("div")
    for feedback in [*item.iterfind("modalFeedback"), *item.iter("feedbackBlock")]:
        name = feedback.get("identifier", "")
        if name in comments and feedback.get("showHide") != "hide":
            comments[name].append(feedback)
        elif feedback.tag == "modalFeedback" and name.lower().startswith("general"):
            feedback.tag, feedback.tail = "div", None
            feedback.attrib.clear()
            general.append(feedback)
        elif (loss := "feedback that depends on the score") not in losses:
            losses.append(loss)
    choices = [
        Choice(
            reader.content(option),
            credits.get(identifier, 0),
            "\n".join(reader.content(comment) for comment in comments[identifier]),
        )
        for identifier, option in zip(identifiers, options, strict=True)
    ]
    return single_answer(
        choices,
        losses,
        id=item.get("label") or item.get("identifier", ""),
        shuffle=_is_true(interaction.get("shuffle"))
        and not any(_is_true(option.get("fixed")) for option in options),
        **_labels(item),
        **fields,
        **reader.feedback(general),
    )


def _restore_html(item: Element) -> None:
    """Undoes what `qti21` writes in place of the HTML that the standard lacks."""
    for element in list(item.iter("em", "math")):
        if element.tag == "em":
            element.tag = _EMPHASIS_TAGS.get(element.get("class"), "em")
        elif (opener := element.findtext(f"semantics/annotation[@encoding='{AS_TYPED}']")) in CLOSERS:
            span = parse_html(mathjax(Formula(element.findtext("semantics/annotation"), opener))).find("body")
            span.tag, span.tail = "span", element.tail
            element.getparent().replace(element, span)


def _labels(item: Element) -> dict[str, Any]:
    stated = {
        line.get("class"): (line.text or "").partition(": ")[2]
        for line in item.iterfind(f"itemBody/rubricBlock[@class='{LABELS_CLASS}']/p")
    }
    for outcome in item.iterfind("outcomeDeclaration"):
        name = outcome.get("identifier")
        most = outcome.findtext("defaultValue/value") if name == "MAXSCORE" else outcome.get("normalMaximum")
        if name in ("SCORE", "MAXSCORE") and most not in (None, "1"):
            stated.setdefault("points", most)
    return {"topic": stated.get("topic"), **read_labels(stated)}


def _only_choice(item: Element) -> Element:
    interactions = [
        element for element in item.iterfind("itemBody//*") if _INTERACTION.fullmatch(element.tag)
    ]
    if not interactions:
        raise Unsupported("text with no answers")
    if len(interactions) > 1:
        raise Unsupported("question with several parts")
    interaction = interactions[0]
    if interaction.tag != "choiceInteraction":
        kind = re.sub(r"(?=[A-Z])", " ", interaction.tag.removesuffix("Interaction")).lower()
        raise Unsupported(f"{kind} question")
    if item.find("templateProcessing") is not None:
        raise Unsupported("calculated question")
    if interaction.get("maxChoices", "1").strip() != "1":
        raise Unsupported("not single-answer: multiple-response question")
    return interaction


def _credits(item: Element, interaction: Element) -> dict[str, float]:
    for declaration in item.iterfind("responseDeclaration"):
        if declaration.get("identifier") != interaction.get("responseIdentifier"):
            continue
        keys = {(value.text or "").strip(): 1.0 for value in declaration.iterfind("correctResponse/value")}
        try:
            scores = {
                entry.get("mapKey", ""): float(entry.get("mappedValue", "0"))
                for entry in declaration.iterfind("mapping/mapEntry")
            }
        except ValueError as error:
            raise Malformed("a score is not a number") from error
        best = max(scores.values(), default=0)
        if credits := {key: score / best for key, score in scores.items() if score > 0} | keys:
            return credits
    raise Unsupported("survey question with no key")


def _is_true(value: str | None) -> bool:
    return value in ("true", "1")
