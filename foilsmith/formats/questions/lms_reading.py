"""Reading the HTML in an LMS's fields, as marked-up text and images."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from lxml.html import defs

from foilsmith.core import markup
from foilsmith.core.questions import Evidence
from foilsmith.formats.questions.lms_html import EVIDENCE, PASSAGE
from foilsmith.formats.questions.pictures import Pictures, from_base64
from foilsmith.formats.questions.safe_xml import Element

FindFile = Callable[[str], bytes | None]  # the content of an image, by its address

_TAGS = defs.tags | {"main", "picture", "lang", "mspace", "mprescripts", "none"}
# A "<" that opens neither a comment nor one of the commonest tags, and the tag that it may open.
_DOUBTFUL = re.compile(
    r"<(?![/!?]|(?:p|br/?|div|span|cite)(?:>| (?:class|style)=)|blockquote\b)"
    r"(?:(?P<name>[A-Za-z][\w:-]*+)(?=\s*+/?>|\s+(?:[\w:-]+\s*=|(?:hidden|controls|nowrap|allowfullscreen)\b)))?"
)
_EVIDENCE_PARTS = [f"{EVIDENCE}-{part}" for part in ("text", "source", "location")]
_WRAPPERS = {"body", "div", "p", "span", "prompt"}
_ONLY_WORDS = re.compile(r"(?:<div>|<p>){0,3}([^<&{]*+)(?:</div>|</p>){0,3}")
_NEEDS_LAYOUT = re.compile(r"[\\\t\r\n]|  |\$\$")
_CLOSED = re.compile(r"</([A-Za-z][\w:-]*+)")
_NAMED_DATA = re.compile(r'(<img src="data:image/\w+)(;base64,[^"]*+" alt="[^"]*+") data-name="([^";]*+)"')
_DATA = re.compile(r"data:[^;,]*+(?:;name=([^;]*+))?;base64,")
_TRANSLATIONS = re.compile(r"(?:\{mlang [\w, -]+\}(?:(?!\{mlang).)*+\{mlang\}\s*){2,}", re.DOTALL)


def nowhere(address: str) -> None:
    return None


@dataclass
class HtmlReader:
    pictures: Pictures
    find: FindFile = nowhere

    def parse(self, html: str) -> Element:
        return markup.parse_html(self._mended(html))

    def text(self, html: str) -> str:
        if only_words := _ONLY_WORDS.fullmatch(html):
            return markup.from_html(only_words[1], []) if only_words[1] else ""
        return self.content(self.parse(html))

    def content(self, element: Element) -> str:
        # Most fields are words in a wrapper or two, and need no laying out.
        inner = element
        for _ in range(4):
            if (
                len(inner) != 1
                or inner.text
                or (only := inner[0]).tail
                or only.attrib
                or only.tag not in _WRAPPERS
            ):
                break
            inner = only
        if len(inner) == 0 and not _NEEDS_LAYOUT.search(words := inner.text or ""):
            return markup.escape(words.strip())
        return markup.from_element(element, self.pictures.losses, self._image)

    def stem(self, content: Element) -> dict[str, Any]:
        """The fields for the stem and the passage, and for the images of the whole question."""
        passage = _detach(content, PASSAGE)
        return {
            "passage": None if passage is None else self.content(passage),
            "stem": self.content(content),
            "images": self.pictures.kept,
            "marked": True,
        }

    def feedback(self, content: Element) -> dict[str, Any]:
        evidence = None
        if (quotation := _detach(content, EVIDENCE)) is not None:
            spans = {part.get("class"): part for part in quotation.iterdescendants("div", "span")}
            text, source, location = (
                self.content(spans[name]) if name in spans else "" for name in _EVIDENCE_PARTS
            )
            evidence = Evidence(text=text, source=markup.to_plain(source), location=markup.to_plain(location))
        return {"feedback": self.content(content) or None, "evidence": evidence}

    def _image(self, address: str, alt: str) -> str:
        if data := _DATA.match(address):
            return self.pictures.add(data[1] or "", from_base64(address[data.end() :]), alt)
        return self.pictures.add(address, self.find(address), alt)

    def _mended(self, html: str) -> str:
        if "{mlang" in html:
            html, count = _TRANSLATIONS.subn(
                lambda run: run[0].partition("}")[2].partition("{mlang")[0], html
            )
            self.pictures.losses.extend(["translation"] * bool(count))
        if "data-name=" in html:
            html = _NAMED_DATA.sub(r"\1;name=\3\2", html)
        return _with_bare_signs_escaped(html) if _DOUBTFUL.search(html) else html


def _with_bare_signs_escaped(html: str) -> str:
    """A parser takes the `<` of `a<b` or `List<String>` for the start of a tag, and drops text."""
    tags = _TAGS.union(_CLOSED.findall(html.lower()))

    def mended(sign: re.Match[str]) -> str:
        name = (sign["name"] or "").lower()
        is_tag = name in tags or ":" in name or (name and html.startswith(("/>", " />"), sign.end()))
        return sign[0] if is_tag or (name and html[sign.end()].isspace()) else "&lt;" + sign[0][1:]

    return _DOUBTFUL.sub(mended, html)


def _detach(content: Element, css_class: str) -> Element | None:
    for element in content.iterdescendants("div", "blockquote", "span"):
        if element.get("class") == css_class:
            if element.tail and not element.tail.isspace():  # which would go with it
                element.addnext(rest := element.makeelement("span"))
                rest.text, rest.tail, element.tail = element.tail or rest.tail, None, None
            element.getparent().remove(element)
            return element
    return None
