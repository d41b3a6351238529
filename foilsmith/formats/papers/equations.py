"""A formula as the structures that Word and Typst share, read from the MathML that pages show."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from lxml import etree
from lxml.etree import _Element

from foilsmith.core.markup import Formula
from foilsmith.core.markup.formulas import mathml_of

_INVISIBLE = re.compile("[\u2061-\u2064\u200b]")
_THIN, _WIDE = "\u2009", "\u2003"
_LINES = "\u0332\u0305‾_"
_BRACES = "⏞⏟⎴⎵⏜⏝"
_COMBINING = dict(zip("ˆ^˜~¯˙¨ˇ˘", "\u0302\u0302\u0303\u0303\u0305\u0307\u0308\u030c\u0306", strict=True))
_COMBINING |= dict(zip("´`˚→←↔", "\u0301\u0300\u030a\u20d7\u20d6\u20e1", strict=True))
_OPENERS, _CLOSERS = "([{⟨⌊⌈|‖∥]", ")]}⟩⌋⌉|‖∥["
_SCRIPTS = {"msub": (0, 1, None), "msup": (0, None, 1), "msubsup": (0, 1, 2)}
_LIMITS = {"munder": (0, 1, None), "mover": (0, None, 1), "munderover": (0, 1, 2)}


@dataclass(frozen=True)
class Term:
    """By kind, what the other fields hold:

    variable, upright, operator, space      text
    row, box, strike, phantom               parts in order
    fraction, stack (with no bar)           top, bottom
    root                                    radicand, index
    scripts, limits                         base, below, above
    over, under                             base; the text is an accent, a brace, or empty for a line
    fence                                   content; the text is its two brackets, with a space for none
    table                                   rows, whose parts are cells; the text has l, c or r a column
    """

    kind: str
    text: str = ""
    parts: Sequence["Term"] = ()


NOTHING = Term("row")


def read_formula(formula: Formula) -> Term | None:
    """None if it cannot be shown."""
    mathml = mathml_of(formula.latex, formula.displayed)
    try:
        return _term(etree.fromstring(mathml)) if mathml else None
    except (ValueError, RecursionError, etree.XMLSyntaxError):
        return None


def _row(parts: Sequence[Term]) -> Term:
    flat = [each for part in parts for each in (part.parts if part.kind == "row" else [part])]
    return flat[0] if len(flat) == 1 else Term("row", parts=tuple(flat))


def _term(element: _Element) -> Term:
    tag, parts = str(element.tag), [_term(child) for child in element]
    text = _INVISIBLE.sub("", element.text or "")
    match tag:
        case "mi" if len(text) == 1 and element.get("mathvariant") != "normal":
            return Term("variable", text)
        case "mi" | "mn" | "mtext" | "mo" if text:
            return Term("operator" if tag == "mo" and len(text) == 1 else "upright", text)
        case "mi" | "mn" | "mtext" | "mo" | "mspace" | "none":
            width = element.get("width") or element.get("lspace") or element.get("rspace") or ""
            ems = float(number[0]) if (number := re.match(r"[\d.]+(?=em)", width)) else 0
            return Term("space", _WIDE * int(ems) or _THIN) if ems else NOTHING
        case "mfrac":
            return Term("stack" if element.get("linethickness") == "0" else "fraction", parts=parts)
        case "msqrt" | "mroot":
            return Term("root", parts=parts if tag == "mroot" else [_row(parts), NOTHING])
        case "mover" | "munder" if _is_mark(element, parts[1]):
            mark = "" if (sign := parts[1].text) in _LINES else _COMBINING.get(sign, sign)
            return Term(tag[1:], mark, parts[:1])
        case _ if places := (_SCRIPTS | _LIMITS).get(tag):
            limits = tag in _LIMITS and not _is_inline_operator(element, parts[0])
            return Term(
                "limits" if limits else "scripts",
                parts=[NOTHING if at is None else parts[at] for at in places],
            )
        case "mtable":
            sides = [cell.get("class", "").removeprefix("math-")[:1] for cell in max(element, key=len)]
            return Term("table", "".join(side if side in ("l", "r") else "c" for side in sides), parts)
        case "mtr":
            return Term("cells", parts=parts)
        case "menclose":
            return Term("strike" if "strike" in element.get("notation", "") else "box", parts=[_row(parts)])
        case "mphantom":
            return Term("phantom", parts=[_row(parts)])
        case "mrow" if brackets := _brackets(element):
            return Term("fence", brackets, [_row(parts[1:-1])])
        case "math" | "mrow" | "mstyle" | "mpadded" | "mtd":
            return _row(parts)
    raise ValueError(tag)


def _is_mark(element: _Element, mark: Term) -> bool:
    is_accent = "true" in (element.get("accent"), element.get("accentunder"))
    return mark.kind == "operator" and (is_accent or mark.text in _BRACES)


def _is_inline_operator(element: _Element, base: Term) -> bool:
    """Within a line of text, a sum's limits stand beside it."""
    return base.text in ("∑", "∏", "⋃", "⋂") and element.getroottree().getroot().get("display") != "block"


def _brackets(row: _Element) -> str:
    """Those at its ends, if they grow with what they enclose."""
    if len(row) < 2 or any(end.tag != "mo" or end.get("stretchy") == "false" for end in (row[0], row[-1])):
        return ""
    left, right = (_INVISIBLE.sub("", end.text or "") or " " for end in (row[0], row[-1]))
    known = len(left + right) == 2 and left in _OPENERS + " " and right in _CLOSERS + " "
    return left + right if known and (left + right).strip() else ""
