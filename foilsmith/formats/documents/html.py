"""Web pages: the main content, without navigation, scripts or captions."""

import re
from dataclasses import replace

from lxml import etree
from lxml.etree import _Element

from foilsmith.core.errors import InputError
from foilsmith.core.markup import Formula
from foilsmith.core.markup.html_elements import (
    CODE_TAGS,
    code_block_of,
    code_text,
    formula_of,
    is_hidden,
    script_of,
    signs_of,
    styles_of,
    table_grid,
)
from foilsmith.formats.decoding import decode
from foilsmith.formats.documents.parts import (
    Heading,
    Part,
    Passage,
    Reading,
    Run,
    code_passage,
    formula_run,
    lost_run,
    passage_of,
    row_of,
    text_of,
)
from foilsmith.formats.documents.tables import table_passages
from foilsmith.formats.documents.templates import without_templates

_UNREAD_TAGS = re.compile(
    "head|script|style|noscript|template|nav|footer|button|select|textarea|label|dialog|iframe|object|svg"
    "|canvas|video|audio|figcaption|caption|del|s|rt|rp|annotation|annotation-xml"
)
_BLOCK_TAGS = re.compile(
    "p|div|section|article|main|aside|header|blockquote|ul|ol|li|dl|dt|dd|table|thead|tbody|tfoot|tr|td|"
    "th|figure|details|summary|form|fieldset|center|address|hr|body"
)
_UNREAD_ROLES = re.compile(
    "navigation|banner|contentinfo|complementary|search|dialog|"
    "doc-(?:toc|index|bibliography|footnote|endnotes|noteref)"
)
_UNREAD_NAMES = re.compile(
    r"(?:(?:site|page|main|top|mw|wp|os)[-_])?(?:nav|navbar|navbox|navigation|menu|breadcrumbs?|sidebar|footer|"
    r"toc|cookies?[-_](?:banner|notice|consent)|skip[-_]link|headerlink|editsection|sr-only|visually-hidden|"
    r"linenos|mathjax_preview|reflist|footnotes?|hatnote|noprint|(?:thumb)?caption(?:[-_](?:text|container))?)"
)
_UNREAD_IN_BOOKS = re.compile(
    "cover|(?:half)?titlepage|copyright-page|imprint|dedication|colophon|toc|landmarks|page-list|pagebreak|"
    "index|bibliography|acknowledgments|(?:foot|end|rear)notes?|noteref"
)
_NOTE_MARK = re.compile(r"\[[^\]]{1,24}\]")


def read(name: str, data: bytes) -> Reading:
    return Reading(parts_of_html(name, without_templates(decode(name, data))))


def parts_of_html(name: str, source: str) -> list[Part]:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, no_network=True)
    root = etree.fromstring(source.encode(), parser)
    # The parser stops without raising at its limits, which would lose the rest of the page.
    if any(error.level_name == "FATAL" for error in parser.error_log):
        raise InputError(f"{name}: the markup is nested too deeply or a paragraph is too long to read")
    if root is None:
        return []
    walker = _Walker()
    for main in root.xpath("(//main | //*[@role='main'])[not(@hidden)]")[:1] or [root]:
        walker.visit(main, Run(""), listed=False)
    walker.flush(listed=False)
    return walker.parts


class _Walker:
    def __init__(self) -> None:
        self.parts: list[Part] = []
        self._runs: list[Run] = []
        self._linked = 0  # characters of the current passage that lie in links

    def flush(self, listed: bool) -> None:
        if not self._runs:
            self._linked = 0
            return
        passage = passage_of(self._runs, listed=listed)
        if passage.text and (self._linked < 0.8 * len(passage.text) or not passage.is_words):
            self.parts.append(passage)
        self._runs, self._linked = [], 0

    def visit(self, element: _Element, style: Run, listed: bool) -> None:
        tag = element.tag
        if (runs := _whole(element, style)) is not None:
            self._runs += runs
        elif tag == "pre":
            self.flush(listed)
            code = code_block_of(element)
            self.parts.append(code_passage(code.text, code.language))
        elif re.fullmatch("h[1-6]", tag):
            self.flush(listed)
            self.parts.append(Heading(int(tag[1]), text_of(_inline(element, style)).rstrip("¶ ")))
        elif tag == "table" and _is_data(element):
            self.flush(listed)
            self.parts += _table(element, style)
        elif tag == "dd" and (terms := element.xpath("preceding-sibling::dt[1]")):
            self.flush(listed)
            self.parts.append(row_of([_inline(terms[0], Run("", True)), _inline(element, style)]))
        elif tag == "dt" and element.xpath("following-sibling::dd[1]"):
            pass  # read with its definition
        elif tag == "br" and self._runs and self._runs[-1].text == "\n":
            self.flush(listed)
        elif tag == "br":
            self._runs.append(Run("\n"))
        else:
            self._visit_children(element, _styled(element, style), listed)

    def _visit_children(self, element: _Element, style: Run, listed: bool) -> None:
        is_block = _BLOCK_TAGS.fullmatch(element.tag)
        if is_block:
            self.flush(listed)
        elif element.tag == "a" and element.get("href"):
            self._linked += len(" ".join("".join(element.itertext()).split()))
        listed = listed or element.tag == "li"
        first = len(self.parts)
        self._add(element.text, style)
        for child in element:
            self.visit(child, style, listed)
            self._add(child.tail, style)
        if is_block:
            self.flush(listed)
        if element.tag == "li" and first < len(self.parts) and isinstance(item := self.parts[first], Passage):
            self.parts[first] = replace(item, label=item.label or _label(element))

    def _add(self, text: str | None, style: Run) -> None:
        after_break = self._runs and self._runs[-1].text == "\n"
        if text and not ((after_break or not self._runs) and text.isspace()):
            self._runs.append(replace(style, text=" " if text.isspace() else text))


def _inline(element: _Element, style: Run) -> list[Run]:
    if (whole := _whole(element, style)) is not None:
        return whole
    style = _styled(element, style)
    gap = [Run(" ")] if _BLOCK_TAGS.fullmatch(element.tag) or element.tag == "br" else []
    runs = [*gap, replace(style, text=element.text or "")]
    for child in element:
        runs += [*_inline(child, style), replace(style, text=child.tail or "")]
    return [run for run in runs + gap if run.text]


def _whole(element: _Element, style: Run) -> list[Run] | None:
    """The runs of an element that is read at once, or not at all. None if its content is to be walked."""
    if not isinstance(element.tag, str):
        return []
    if (formula := formula_of(element)) is not None:
        return [] if is_hidden(element) else [formula_run(formula if isinstance(formula, Formula) else None)]
    if _is_unread(element):
        return []
    if element.tag in CODE_TAGS:
        return [replace(style, text=code_text(element), code=True)]
    if style.script and script_of(element):  # a power of a power
        return [replace(style, text=text_of(_inline(element, Run(""))))]
    if signs := signs_of(element):
        return [replace(_styled(element, style), text=signs)]
    if element.tag == "img":
        return [lost_run("image", element.get("alt", ""))]
    return None


def _styled(element: _Element, style: Run) -> Run:
    if element.tag == "p" and not element.attrib:
        return style
    styles = tuple(dict.fromkeys((*style.styles, *styles_of(element))))
    position = script_of(element) or style.script
    return Run("", "bold" in styles or "italic" in styles, position, styles)


def _table(table: _Element, style: Run) -> list[Passage]:
    grid = table_grid(table)
    rows = [[[] if cell is None else _inline(cell, style) for cell in row] for row in grid]
    headed = table.find("thead") is not None or all(cell is None or cell.tag == "th" for cell in grid[0][1:])
    return table_passages(rows, headed)


def _label(item: _Element) -> str:
    """Stands for the number or letter that a browser draws. Only its kind matters."""
    owner = item.getparent()
    if owner.tag != "ol":
        return ""
    return "a)" if owner.get("type") in ("a", "A") or owner.getparent().tag == "li" else "1."


def _is_data(table: _Element) -> bool:
    """Old pages use tables for layout; a cell with headings or several paragraphs is not data."""
    layout = ".//table | .//h1 | .//h2 | .//h3 | .//pre | .//td/p[3]"
    return not table.xpath(layout) and any(len(row) > 1 for row in table_grid(table))


def _is_unread(element: _Element) -> bool:
    tag = element.tag
    if _UNREAD_TAGS.fullmatch(tag):
        return True
    if any(map(_UNREAD_IN_BOOKS.fullmatch, element.get("epub:type", "").split())):
        return True
    if tag == "sup":
        return element.find(".//a") is not None or bool(_NOTE_MARK.fullmatch("".join(element.itertext())))
    if tag == "header":
        return element.find(".//h1") is None and not element.xpath("ancestor::article | ancestor::section")
    if not element.attrib or tag in ("html", "body", "main"):
        return False
    if element.get("aria-hidden") == "true" or is_hidden(element):
        return True
    # Generators name a section after its heading, so only a div's id tells of its role.
    names = [*element.get("class", "").split(), element.get("id", "") if tag == "div" else ""]
    is_furniture = any(_UNREAD_NAMES.fullmatch(name.lower()) for name in names)
    return bool(_UNREAD_ROLES.fullmatch(element.get("role", ""))) or (
        is_furniture and element.find(".//h1") is None
    )
