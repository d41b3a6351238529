"""The numbers and letters that Word puts before a list's items. They are not in the text."""

import re
from typing import Any

from docx.oxml.ns import qn

from foilsmith.core.markup.html_elements import list_label
from foilsmith.formats.documents.word_text import WordText, value
from foilsmith.formats.questions.safe_xml import Element

_HTML_TYPES = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"}


class Numbering:
    def __init__(self, document: Any, text: WordText) -> None:
        self._text = text
        related = document.part.rels.values()
        parts = [rel.target_part.element for rel in related if rel.reltype.endswith("/numbering")]
        self._schemes = {
            each.get(qn("w:abstractNumId")): each for part in parts for each in part.iter(qn("w:abstractNum"))
        }
        self._lists = {each.get(qn("w:numId")): each for part in parts for each in part.iter(qn("w:num"))}
        self._counts: dict[str | None, dict[int, int]] = {}  # lists of one scheme go on from each other
        self._begun: set[tuple[str | None, int]] = set()

    def label(self, paragraph: Element) -> str:
        """Such as "3. " or "b) ". Call it once for each paragraph, in order."""
        style = value(paragraph, "w:pPr/w:pStyle")
        name, depth = (
            value(paragraph, path) or self._text.of_style(style, path)
            for path in ("w:pPr/w:numPr/w:numId", "w:pPr/w:numPr/w:ilvl")
        )
        if (owner := self._lists.get(name)) is None:
            return ""
        scheme, level = value(owner, "w:abstractNumId"), int(depth or 0)
        override = _at(owner, "w:lvlOverride", level)
        form = _at(override, "w:lvl", level)
        if form is None and (form := _at(self._schemes.get(scheme), "w:lvl", level)) is None:
            return ""
        counts = {at: count for at, count in self._counts.get(scheme, {}).items() if at <= level}
        restart = (
            None if override is None or (name, level) in self._begun else value(override, "w:startOverride")
        )
        counts[level] = (
            int(restart) if restart else counts.get(level, int(value(form, "w:start") or 1) - 1) + 1
        )
        self._counts[scheme] = counts
        self._begun.add((name, level))
        kind = value(form, "w:numFmt") or "decimal"
        if kind in ("bullet", "none"):
            return "• " * (kind == "bullet")
        like = paragraph.makeelement("ol", type=_HTML_TYPES.get(kind, "1"))
        end = ")" if re.search(r"\)\s*$", value(form, "w:lvlText") or "") else "."
        return f"{list_label(like, counts[level] - 1)[:-1]}{end} "


def _at(parent: Element | None, tag: str, level: int) -> Element | None:
    children = () if parent is None else parent.iterchildren(qn(tag))
    return next((child for child in children if child.get(qn("w:ilvl")) == str(level)), None)
