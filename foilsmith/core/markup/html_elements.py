"""What single HTML elements mean, for the readers of both documents and questions."""

import re
from typing import Literal
from urllib.parse import unquote

from lxml.etree import _Element

from foilsmith.core.markup.mathml_reading import latex_of
from foilsmith.core.markup.nodes import CodeBlock, Formula
from foilsmith.core.markup.parsing import formula_at
from foilsmith.core.markup.rendering import TYPED_AS
from foilsmith.core.markup.symbol_fonts import in_font, is_symbol_font

_STYLES = {
    "bold": ({"b", "strong", "mark"}, re.compile(r"font-weight:\s*(?:bold|[6-9]00)")),
    "italic": ({"i", "em", "dfn"}, re.compile(r"font-style:\s*italic")),
    "underline": ({"u", "ins"}, re.compile(r"text-decoration[\w-]*:[^;]*underline")),
    "strike": ({"s", "del", "strike"}, re.compile(r"text-decoration[\w-]*:[^;]*line-through")),
}
_HIDDEN = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*hidden|(?<![\w-])(?:font-size|opacity):\s*0[a-z%]*\s*(?:;|!|$)",
    re.I,
)
_INLINE_TAGS = frozenset({"span", "font", "small", "i", "em", "b", "strong"})
_ALIGNED = re.compile(r"vertical-align\s*:\s*(su[bp])")
_FONT = re.compile(r"""(?<![\w-])font-family:\s*["']?([^;,"']*)""", re.I)
_OVERLINED = re.compile(r"text-decoration[\w-]*:[^;]*overline", re.I)
_LANGUAGE = re.compile(r"\b(?:language|lang|highlight)-([\w+#.-]+)")
_LIST_STYLE = re.compile(r"list-style[\w-]*:[^;]*?(lower|upper)-(roman|alpha|latin)")
_ROMAN_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_OPENERS = {name: opener for opener, name in TYPED_AS.items()}
_WRAPS_MATHML = re.compile(r"(?:katex|mwe-math-element|MathJax)(?: |$)")
CODE_TAGS = frozenset({"code", "tt", "kbd", "samp"})


def is_hidden(element: _Element) -> bool:
    return element.get("hidden") is not None or bool(_HIDDEN.search(element.get("style", "")))


def styles_of(element: _Element) -> list[str]:
    css = element.get("style", "").lower()
    if "font-weight:normal" in css.replace(" ", ""):  # Google Docs wraps what is pasted in such a <b>
        return [name for name, (_, rule) in _STYLES.items() if rule.search(css)]
    return [
        name for name, (tags, rule) in _STYLES.items() if element.tag in tags or (css and rule.search(css))
    ]


def script_of(element: _Element) -> Literal["sub", "sup"] | None:
    aligned = element.tag in _INLINE_TAGS and _ALIGNED.search(element.get("style", "").lower())
    position = aligned[1] if aligned else element.tag
    return "sub" if position == "sub" else "sup" if position == "sup" else None


def signs_of(element: _Element) -> str | None:
    """The text of an element whose look is part of its meaning: a symbol font, or a bar as in 0.3̅."""
    if element.tag not in ("span", "font") or not element.attrib:
        return None
    css = element.get("style", "")
    font = (named[1] if (named := _FONT.search(css)) else element.get("face", "")).strip()
    barred = _OVERLINED.search(css)
    if not (barred or is_symbol_font(font)) or any(
        inner.tag != "span" or is_hidden(inner) for inner in element.iterdescendants()
    ):
        return None
    text = in_font("".join(element.itertext()), font)
    return re.sub(r"(\S)", "\\1\u0305", text) if barred else text


def formula_of(element: _Element) -> Formula | str | None:
    """The formula that an element is: MathML, or the form of Canvas, KaTeX, MathJax or `mathjax`.

    "" if it cannot be converted, and None if the element is no formula.
    """
    tag, displayed = element.tag, False
    if tag == "img":
        latex = element.get("data-equation-content")
        if not latex and "/equation_images/" in element.get("src", ""):
            latex = unquote(unquote(element.get("src").partition("/equation_images/")[2].partition("?")[0]))
        return Formula(latex.strip()) if latex else None
    if tag == "script" and element.get("type", "").startswith("math/tex"):
        latex, displayed = " ".join((element.text or "").split()), "display" in element.get("type")
    elif tag == "math" or tag.endswith(":math"):
        latex, displayed = latex_of(element), element.get("display") == "block"
    elif element.get("class") in _OPENERS and len(element) == 0:
        text = element.text or ""
        found = formula_at(text, 0)
        return (
            Formula(found[0].latex, _OPENERS[element.get("class")])
            if found and found[1] == len(text)
            else None
        )
    else:
        math = element.find(".//math") if _WRAPS_MATHML.match(element.get("class", "")) else None
        return None if math is None else formula_of(math)
    return Formula(latex, "$$" if displayed else "$") if latex else ""


def code_text(element: _Element) -> str:
    pieces = [element.text or ""]
    for child in element:
        if isinstance(child.tag, str) and not is_hidden(child) and child.get("class") != "linenos":
            pieces.append(code_text(child) + "\n" * (child.tag in ("br", "div", "p")))
        pieces.append(child.tail or "")
    return "".join(pieces).replace("\xa0", " ").replace("\r\n", "\n")


def code_block_of(pre: _Element) -> CodeBlock:
    owners = [*pre.iterchildren("code"), pre, *list(pre.iterancestors("div"))[:2]]
    language = _LANGUAGE.search(" ".join(owner.get("class", "") for owner in owners))
    return CodeBlock(code_text(pre).strip("\n"), language[1] if language else "")


def list_label(owner: _Element, index: int) -> str:
    """What a browser draws before an item, by which options often refer to it."""
    if owner.tag != "ol":
        return "•"
    kind = owner.get("type", "1")
    if style := _LIST_STYLE.search(owner.get("style", "")):
        kind = {"roman": "i"}.get(style[2], "a")
        kind = kind.upper() if style[1] == "upper" else kind
    start = owner.get("start", "")
    number = index + (int(start) if re.fullmatch("[0-9]{1,6}", start) else 1)
    label = str(number)
    if kind in ("a", "A") and 0 < number <= 26:
        label = chr(ord("a") + number - 1)
    elif kind in ("i", "I") and 0 < number < 40:
        label = "x" * (number // 10) + _ROMAN_UNITS[number % 10]
    return f"{label.upper() if kind.isupper() else label}."


def table_grid(table: _Element) -> list[list[_Element | None]]:
    """The cells by row and column. One that spans rows is in each; one that spans columns leaves None."""
    grid: list[list[_Element | None]] = []
    spanning: dict[int, tuple[_Element | None, int]] = {}  # by column: a cell, and the row after its last
    for number, row in enumerate(table.xpath("tr | thead/tr | tbody/tr | tfoot/tr")):
        cells: list[_Element | None] = []
        for cell in [*row.iterchildren("td", "th"), None]:
            while (above := spanning.get(len(cells))) and above[1] > number:
                cells.append(above[0])
            for column in range(0 if cell is None else _span(cell, "colspan")):
                cells.append(None if column else cell)
                spanning[len(cells) - 1] = (cells[-1], number + _span(cell, "rowspan"))
        if cells and not is_hidden(row):
            grid.append(cells)
    return grid


def _span(cell: _Element, name: str) -> int:
    value = cell.get(name, "")
    return min(int(value), 20) if re.fullmatch("[1-9][0-9]{0,3}", value) else 1
