"""HTML to a question's plain text. What text cannot hold leaves a mark, and is reported."""

import re
from dataclasses import dataclass, field

from lxml import etree

from foilsmith.formats import limits
from foilsmith.formats.questions import formulas
from foilsmith.formats.questions.collector import Losses, Malformed
from foilsmith.formats.questions.safe_xml import Element

SPACED = "keep-spaces"  # the class of text whose runs of spaces are meant

_PARAGRAPHS = {
    "p",
    "blockquote",
    "pre",
    "table",
    "ul",
    "ol",
    "dl",
    "prompt",
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "h6",
}
_LINES = {"div", "li", "tr", "dt", "dd", "caption", "hr", "figure", "figcaption", "section"}
_UNSHOWN = {"script", "style", "head", "feedbackInline", "feedbackBlock", "simpleChoice"}
_MEDIA = {"img": "image", "svg": "image", "audio": "audio", "video": "video"} | dict.fromkeys(
    ("object", "embed", "iframe", "include"), "file"
)
# Plain text can keep the stress on a negation only by capitals.
_EMPHASIS = {"b", "strong", "u", "i", "em"}
_NEGATIONS = {"not", "except", "never", "least", "incorrect"}
_BUNDLED = re.compile(r"@@PLUGINFILE@@|IMS[-_]CC[-_]FILE")
_KEEPS_SPACES = re.compile(r"white-space:\s*pre(?!-line)")
_COLLAPSIBLE = re.compile(r"[ \t\r\n]+")
_SURELY_HTML = re.compile(r"</\w+>|<(?:br|hr|p|img)\b[^<>]*>|&(?:[a-z]+|#\d+);", re.IGNORECASE)


def parse(html: str) -> Element:
    parser = etree.HTMLParser(remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(f"<html><body>{html}", parser)
    if parser.error_log.filter_from_fatals():
        raise Malformed("its HTML is too deeply nested or too damaged to read")
    return root


def html_to_text(html: str, losses: Losses) -> str:
    if "<" not in html and "&" not in html:
        return _COLLAPSIBLE.sub(" ", html).strip()
    return text_of(parse(html), losses)


def typed_to_html(text: str) -> str | None:
    """Moodle's automatic format is HTML whose line ends count. None if this text uses no HTML."""
    return re.sub(r"(?<![>\s])[ \t]*\n(?!\s*<)", "<br>", text.strip()) if _SURELY_HTML.search(text) else None


def text_of(element: Element, losses: Losses) -> str:
    page = _Page(losses)
    page.add_content(element, spaced=False, depth=0)
    return "".join(page.pieces).strip()


def mark_media(kind: str, description: str, losses: Losses) -> str:
    losses.append(kind)
    description = " ".join(description.split())
    return f"[{kind}: {description}]" if description else f"[{kind}]"


@dataclass
class _Page:
    """Lays text out as a browser would."""

    losses: Losses
    pieces: list[str] = field(default_factory=list)
    line_ends: int = 0  # owed before the next text
    space: bool = False  # likewise

    def add_content(self, element: Element, spaced: bool, depth: int) -> None:
        if depth > limits.MAX_NESTING:
            raise Malformed(f"its HTML is nested deeper than the limit of {limits.MAX_NESTING}")
        self._add_text(element.text, spaced)
        for index, child in enumerate(element):
            if isinstance(child.tag, str):
                self._add_element(child, index, spaced, depth + 1)
            else:  # an entity of an external DTD, which is never loaded
                self._add_text(html_to_text(child.text, self.losses), spaced)
            self._add_text(child.tail, spaced)

    def _add_element(self, element: Element, index: int, spaced: bool, depth: int) -> None:
        tag = element.tag
        if tag in _UNSHOWN or (tag == "rubricBlock" and "candidate" not in element.get("view", "")):
            return
        if tag == "br":
            self.line_ends += 1
        elif tag in _MEDIA:
            self._add_text(self._describe(element), spaced=True)
        elif tag == "math":
            self._add_text(formulas.linear(element, self.losses), spaced=True)
        elif tag in _EMPHASIS and len(element) == 0 and (element.text or "").strip() in _NEGATIONS:
            self._add_text(element.text.upper(), spaced)
        elif tag in ("sup", "sub"):
            inner = _Page(self.losses)
            inner.add_content(element, spaced, depth)
            self._add_text(formulas.script("".join(inner.pieces), raised=tag == "sup"), spaced=True)
            self.space = inner.space
        else:
            self._add_container(element, index, spaced, depth)

    def _add_container(self, element: Element, index: int, spaced: bool, depth: int) -> None:
        tag = element.tag
        gap = 2 if tag in _PARAGRAPHS else 1 if tag in _LINES else 0
        if tag == "p" and index == 0 and element.getparent().tag in ("td", "th", "li"):
            gap = 0
        self.line_ends = max(self.line_ends, gap)
        if tag == "li":
            self._add_text(_list_label(element.getparent(), index), spaced=False)
        elif tag in ("td", "th") and index:
            self._add_text(" | ", spaced=False)
        keeps = (
            tag == "pre" or element.get("class") == SPACED or _KEEPS_SPACES.search(element.get("style", ""))
        )
        self.add_content(element, spaced or bool(keeps), depth)
        if tag == "a":
            self._add_link(element)
        self.line_ends = max(self.line_ends, gap)

    def _add_link(self, link: Element) -> None:
        target = link.get("href", "")
        if _BUNDLED.search(target):
            self._add_text(" " + mark_media("file", target.rpartition("/")[2], self.losses), spaced=False)
        elif target.startswith(("http://", "https://")) and target != (link.text or "").strip():
            self._add_text(f" ({target})", spaced=False)

    def _describe(self, media: Element) -> str:
        if latex := media.get("data-equation-content"):  # Canvas stores formulas as images
            return rf"\({latex}\)"
        source = media.get("src") or media.get("data") or media.get("href") or ""
        name = "" if source.startswith("data:") else source.rpartition("/")[2]
        return mark_media(_MEDIA[media.tag], media.get("alt") or name, self.losses)

    def _add_text(self, text: str | None, spaced: bool) -> None:
        if not text:
            return
        if not spaced:
            text = _COLLAPSIBLE.sub(" ", text)
            self.space |= text.startswith(" ")
        if words := text if spaced else text.strip(" "):
            if self.pieces:
                self.pieces.append("\n" * self.line_ends or " " * self.space)
            self.pieces.append(words)
            self.line_ends, self.space = 0, not spaced and text.endswith(" ")


def _list_label(parent: Element, index: int) -> str:
    """Options often refer to a stem's list items by these labels."""
    if parent.tag != "ol":
        return "• "
    style = parent.get("type", "1")
    labels = {"a": "a b c d e f g h i j", "i": "i ii iii iv v vi vii viii ix x"}.get(
        style.lower(), ""
    ).split()
    label = labels[index] if index < len(labels) else str(index + 1)
    return f"{label.upper() if style.isupper() else label}. "
