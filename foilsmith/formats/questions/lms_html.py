"""An LMS has one field for passage and stem, and one for feedback and evidence.

The HTML written here shows both parts to a student, and marks them so that they can be read apart again.
"""

import re
from html import escape
from typing import TypedDict

from foilsmith.core.questions import Evidence, Question
from foilsmith.formats.questions import markup
from foilsmith.formats.questions.collector import Losses
from foilsmith.formats.questions.safe_xml import Element

_PASSAGE = "foilsmith-passage"
_EVIDENCE = "foilsmith-evidence"
_MEANT_SPACES = re.compile(r"  |\t| \n|\n ")


class StemFields(TypedDict):
    stem: str
    passage: str | None


class FeedbackFields(TypedDict):
    feedback: str | None
    evidence: Evidence | None


def inline(text: str, styled: bool = True) -> str:
    """Text as XHTML. QTI 2.1 allows no `style`."""
    html = escape(text, quote=False).replace("\n", "<br/>")
    if not _MEANT_SPACES.search(text):
        return html
    style = ' style="white-space: pre-wrap"' if styled else ""
    return f'<span class="{markup.SPACED}"{style}>{html}</span>'


def passage_html(question: Question, styled: bool = True) -> str:
    return (
        f'<div class="{_PASSAGE}"><p>{inline(question.passage, styled)}</p></div>' if question.passage else ""
    )


def stem_html(question: Question) -> str:
    return f"{passage_html(question)}<p>{inline(question.stem)}</p>"


def feedback_html(question: Question, styled: bool = True) -> str:
    html = f"<p>{inline(question.feedback, styled)}</p>" if question.feedback else ""
    if (evidence := question.evidence) is None:
        return html
    spans = {
        part: f'<span class="{_EVIDENCE}-{part}">{inline(text, styled)}</span>'
        for part, text in evidence
        if text
    }
    quotation = f"<p>{spans.pop('text', '')}</p>"
    citation = f"<p>— <cite>{', '.join(spans.values())}</cite></p>" if spans else ""
    return f'{html}<blockquote class="{_EVIDENCE}">{quotation}{citation}</blockquote>'


def split_stem(content: Element, losses: Losses) -> StemFields:
    passage = _detach(content, _PASSAGE)
    return {
        "passage": None if passage is None else markup.text_of(passage, losses),
        "stem": markup.text_of(content, losses),
    }


def split_feedback(content: Element, losses: Losses) -> FeedbackFields:
    evidence = None
    if (quotation := _detach(content, _EVIDENCE)) is not None:
        spans = {part: _detach(quotation, f"{_EVIDENCE}-{part}") for part in Evidence.model_fields}
        parts = {part: "" if span is None else markup.text_of(span, losses) for part, span in spans.items()}
        evidence = Evidence(**parts)
    return {"feedback": markup.text_of(content, losses) or None, "evidence": evidence}


def _detach(content: Element, css_class: str) -> Element | None:
    for element in content.iterdescendants("div", "blockquote", "span"):
        if element.get("class") == css_class:
            element.getparent().replace(element, stand_in := element.makeelement("span"))
            stand_in.tail = element.tail
            return element
    return None
