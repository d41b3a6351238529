"""HTML to marked-up text. What that cannot hold leaves a mark, and is reported."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from lxml import etree
from lxml.etree import _Element

from foilsmith.core.errors import InputError
from foilsmith.core.markup import html_elements as elements
from foilsmith.core.markup.nodes import BLOCKS, Code, Formula, Node, Nodes, Table, joined, nested
from foilsmith.core.markup.parsing import with_formulas
from foilsmith.core.markup.rendering import SPACED, media_mark, plain_of
from foilsmith.core.markup.scripts import script
from foilsmith.core.markup.writing import write

MAX_NESTING = 100
# From an image's address and description to the name for its mark, or None if it is not kept.
KeepImage = Callable[[str, str], str | None]

_PARAGRAPHS = {"p", "blockquote", "table", "ul", "ol", "dl", "prompt", "h1", "h2", "h3", "h4", "h5", "h6"}
_LINES = {"div", "li", "tr", "dt", "dd", "caption", "hr", "figure", "figcaption", "section"}
_UNSHOWN = {"script", "style", "head", "feedbackInline", "feedbackBlock", "simpleChoice"}
_MEDIA = {"img": "image", "svg": "image", "canvas": "image", "audio": "audio", "video": "video"}
_MEDIA |= dict.fromkeys(("object", "embed", "iframe", "include"), "file")
_BUNDLED = re.compile(r"@@PLUGINFILE@@|IMS[-_]CC[-_]FILE")
_KEEPS_SPACES = re.compile(r"white-space:\s*pre(?!-line)")
_COLLAPSIBLE = re.compile(r"[ \t\r\n]+")
_RULED = re.compile(r"border-bottom(?:-style)?:(?![^;]*none|\s*0(?:px)?\s*(?:;|$))")
_PAINTED = re.compile(r"background(?:-color|-image)?:\s*+(?!none|transparent|white|inherit|#fff(?:fff)?\b)")


class BadMarkup(InputError):
    """HTML that cannot be read. Its message continues "The question is refused because"."""


def parse_html(html: str) -> _Element:
    parser = etree.HTMLParser(remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(f"<html><body>{html}", parser)
    if parser.error_log.filter_from_fatals():
        raise BadMarkup("its HTML is too deeply nested or too damaged to read")
    return root


def from_html(html: str, losses: list[str], keep_image: KeepImage | None = None) -> str:
    """Marked-up text. The name of each thing that it cannot hold, such as "audio", is added to `losses`."""
    if "<" not in html and "&" not in html:
        text = _COLLAPSIBLE.sub(" ", html).strip()
        return write(with_formulas(text)) if "\\" in text or "$$" in text else write((text,))
    return from_element(parse_html(html), losses, keep_image)


def from_element(element: _Element, losses: list[str], keep_image: KeepImage | None = None) -> str:
    """The same for the content of a parsed element, whose tags have no namespace."""
    page = _Page(losses, keep_image)
    page.add_content(element, _Context())
    return write(page.content())


def mark_media(kind: str, description: str, losses: list[str]) -> str:
    losses.append(kind)
    return media_mark(kind, description)


@dataclass(frozen=True)
class _Context:
    spaced: bool = False
    styles: tuple[str, ...] = ()
    in_cell: bool = False


@dataclass
class _Page:
    """Lays text out as a browser would."""

    losses: list[str]
    keep_image: KeepImage | None
    depth: int = 0
    pieces: list[tuple[tuple[str, ...], Node]] = field(default_factory=list)  # each with its styles
    line_ends: int = 0  # owed before the next piece
    space: bool = False  # likewise

    def content(self) -> Nodes:
        nodes = list(nested(self.pieces))
        if nodes and isinstance(nodes[0], str):
            nodes[0] = nodes[0].lstrip()
        if nodes and isinstance(nodes[-1], str):
            nodes[-1] = nodes[-1].rstrip()
        return joined(nodes)

    def add_content(self, element: _Element, context: _Context) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise BadMarkup(f"its HTML is nested deeper than the limit of {MAX_NESTING}")
        self._add_text(element.text, context)
        items = 0
        for child in element:
            if isinstance(child.tag, str):
                self._add_element(child, items, context)
                items += child.tag == "li"
            else:  # an entity of an external DTD, which is never loaded
                self._add_text("".join(parse_html(child.text).itertext()), context)
            self._add_text(child.tail, context)
        self.depth -= 1

    def _add_element(self, element: _Element, index: int, context: _Context) -> None:
        tag = element.tag
        if element.attrib and self._is_unshown(element):
            return
        if (formula := elements.formula_of(element)) is not None:
            self._add(formula or mark_media("formula", "", self.losses), context)
        elif tag in _UNSHOWN or (tag == "rubricBlock" and "candidate" not in element.get("view", "")):
            pass
        elif tag == "br":
            self.line_ends += 1
        elif tag in _MEDIA:
            self._add(self._medium(element), context)
        elif tag == "pre" or tag in elements.CODE_TAGS:
            self._add_code(element, context)
        elif kind := elements.script_of(element):
            inner = self._inner(element, replace(context, styles=()))
            self._add(script(plain_of(inner.content()), raised=kind == "sup"), context)
            self.space = inner.space
        elif (signs := elements.signs_of(element)) and signs.strip():
            self._add_text(signs, context)
        elif (element.attrib or tag in ("u", "table")) and (drawn := self._drawing(element)):
            self.line_ends = max(self.line_ends, 2 * (tag == "table"))
            self._add(drawn, replace(context, styles=()))
            self.line_ends = 2 * (tag == "table")
        elif tag == "table" and not context.in_cell and not element.xpath(".//table | .//pre"):
            self._add_table(element, context)
        else:
            self._add_container(element, index, context)

    def _is_unshown(self, element: _Element) -> bool:
        """Of the languages in Moodle's multi-language content, the first is kept."""
        if elements.is_hidden(element):
            return True
        before = element.getprevious()
        if _is_translation(element) and _is_translation(before) and not (before.tail or "").strip():
            first = before
            while _is_translation(earlier := first.getprevious()) and not (earlier.tail or "").strip():
                first = earlier
            if first.get("lang") != element.get("lang"):
                self.losses.append("translation")
                return True
        return False

    def _add_container(self, element: _Element, index: int, context: _Context) -> None:
        tag = element.tag
        gap = 2 if tag in _PARAGRAPHS else 1 if tag in _LINES else 0
        if tag == "p" and element.getparent().tag in ("td", "th", "li") and element.getprevious() is None:
            gap = 0
        self.line_ends = max(self.line_ends, gap)
        if tag == "li":
            self._add_text(elements.list_label(element.getparent(), index) + " ", _Context())
        elif tag in ("td", "th") and element.getprevious() is not None:
            self._add_text(" | ", _Context())
        if styles := [style for style in elements.styles_of(element) if style not in context.styles]:
            context = replace(context, styles=(*context.styles, *styles))
        if element.attrib:
            keeps = element.get("class") == SPACED or _KEEPS_SPACES.search(element.get("style", ""))
            context = replace(context, spaced=context.spaced or bool(keeps))
        self.add_content(element, context)
        if tag == "a":
            self._add_link(element)
        self.line_ends = max(self.line_ends, gap)

    def _add_code(self, element: _Element, context: _Context) -> None:
        text = elements.code_text(element)
        is_block = element.tag == "pre" or element.find(".//br") is not None
        if not text.strip():
            self._add_text(text, context)
        elif is_block and not context.in_cell:
            self._add(elements.code_block_of(element), _Context())
        else:
            self._add(Code(re.sub(r"\s*\n\s*", " ", text.strip("\n"))), context)

    def _add_table(self, table: _Element, context: _Context) -> None:
        grid = elements.table_grid(table)
        if sum(map(len, grid)) < 2:  # a box around some text
            self._add_container(table, 0, context)
            return
        for caption in table.iterchildren("caption"):
            self._add_container(caption, 0, context)
        in_cell = replace(context, in_cell=True, spaced=False)
        rows = tuple(tuple(self._cell(cell, in_cell) for cell in row) for row in grid)
        headed = all(
            cell is None or cell.tag == "th" or not own for cell, own in zip(grid[0], rows[0], strict=True)
        )
        self._add(Table(rows, headed or table.find("thead") is not None), _Context())

    def _cell(self, cell: _Element | None, context: _Context) -> Nodes:
        if cell is None:
            return ()
        return self._inner(cell, context).content() or joined([self._drawing(cell) or ""])

    def _inner(self, element: _Element, context: _Context) -> "_Page":
        inner = _Page(self.losses, self.keep_image, self.depth)
        inner.add_content(element, context)
        return inner

    def _drawing(self, element: _Element) -> str | None:
        """What an element without text shows by its lines or colour alone: a blank, or a picture."""
        style = element.get("style", "")
        is_cell = element.tag in ("td", "th")
        if not (style or is_cell or element.tag in ("u", "table")) or element.tag in ("p", "tr"):
            return None
        if any(text.strip() for text in element.itertext()) or next(element.iter(*_MEDIA), None) is not None:
            return None
        painted = (
            _PAINTED.search(part.get("style", "")) or part.get("bgcolor") for part in element.iter("*")
        )
        if (element.tag != "span" or "width" in style) and any(painted):
            return mark_media("drawing", "", self.losses)
        spaces = "".join(element.itertext())
        underlined = "underline" in elements.styles_of(element) and ("\xa0" in spaces and len(spaces) > 1)
        return "____" if underlined or (not is_cell and _RULED.search(style)) else None

    def _add_link(self, link: _Element) -> None:
        target = link.get("href", "")
        if _BUNDLED.search(target):
            self._add_text(" " + mark_media("file", target.rpartition("/")[2], self.losses), _Context())
        elif target.startswith(("http://", "https://")) and target != (link.text or "").strip():
            self._add_text(f" ({target})", _Context())

    def _medium(self, medium: _Element) -> Node:
        address = medium.get("src") or medium.get("data") or medium.get("href") or ""
        is_image = medium.tag == "img" or medium.get("type", "").startswith("image/")
        if is_image and self.keep_image and (kept := self.keep_image(address, medium.get("alt", ""))):
            return media_mark("image", kept)
        name = "" if address.startswith("data:") else address.rpartition("/")[2]
        return mark_media("image" if is_image else _MEDIA[medium.tag], medium.get("alt") or name, self.losses)

    def _add_text(self, text: str | None, context: _Context) -> None:
        if not text:
            return
        for node in with_formulas(text) if "\\" in text or "$$" in text else (text,):
            if isinstance(node, Formula) or context.spaced:
                self._add(node, context)
            elif node:
                words = _COLLAPSIBLE.sub(" ", str(node))
                self.space |= words.startswith(" ")
                self._add(words.strip(" "), context)
                self.space |= words.endswith(" ")

    def _add(self, node: Node, context: _Context) -> None:
        if not node:
            return
        styles = () if isinstance(node, str) and node.isspace() else context.styles
        if self.pieces:
            last_styles, last = self.pieces[-1]
            if isinstance(node, BLOCKS) or isinstance(last, BLOCKS):
                self.pieces.append(((), "\n\n" if self.line_ends else "\n"))
            elif self.line_ends:
                self.pieces.append(((), " " if context.in_cell else "\n" * self.line_ends))
            elif self.space:
                self.pieces.append((tuple(style for style in styles if style in last_styles), " "))
        self.pieces.append((styles, node))
        self.line_ends, self.space = 0, False


def _is_translation(element: _Element | None) -> bool:
    if element is None or not isinstance(element.tag, str):
        return False
    return element.get("lang") is not None and (
        element.tag == "lang" or "multilang" in element.get("class", "")
    )
