"""Formulas between LaTeX, MathML and plain text."""

import re
from functools import cache, lru_cache

from lxml import etree
from lxml.etree import _Element
from math_core import LatexError, LatexToMathML

from foilsmith.core.markup.scripts import grouped, script

MAX_LATEX_CHARS = 5_000
_MACROS = {"mbox": r"\text{#1}", "hcancel": r"\cancel{#1}"}
_TEX_ENCODING = re.compile(r"(?:application/x-)?(?:la)?tex", re.I)
_STYLE = re.compile(r' style="(?:text-align: (left|right))?[^"<>]*"(?=[^<>]*>)')


@cache
def _converter() -> LatexToMathML:
    return LatexToMathML(macros=_MACROS, fancy_error=False, allow_unreliable_rendering=True)


@lru_cache(maxsize=4096)
def mathml_of(latex: str, displayed: bool = False) -> str | None:
    """None if it is not LaTeX that can be shown. Pages allow no inline style, so alignment is a class."""
    if len(latex) > MAX_LATEX_CHARS:
        return None
    latex = re.sub(r"(?<!\\)%", r"\\%", latex)  # in a question it is a percentage, not a comment
    try:
        mathml = _converter().convert_with_local_state(latex, displaystyle=displayed)
    except LatexError:
        return None
    return _STYLE.sub(lambda style: f' class="math-{style[1]}"' if style[1] else "", mathml)


def latex_of(math: _Element) -> str | None:
    """The LaTeX of a MathML element without namespaces. None if it cannot be converted."""
    for annotation in math.iter("annotation"):
        if _TEX_ENCODING.fullmatch(annotation.get("encoding", "")) and (annotation.text or "").strip():
            return " ".join(annotation.text.split())
    from mathml_to_latex.converter import MathMLToLaTeX

    try:
        latex: str = MathMLToLaTeX.convert(etree.tostring(math, encoding="unicode", with_tail=False))
    except Exception:  # the library has no common error class
        return None
    return latex if latex and mathml_of(latex) else None


def linear(latex: str) -> str:
    """A formula as one types it without LaTeX, such as 1/2 or √(x+1). If it has no such form, its LaTeX."""
    mathml = mathml_of(latex)
    try:
        return _linear(etree.fromstring(mathml)).strip() if mathml else latex
    except (ValueError, etree.XMLSyntaxError):
        return latex


def _linear(element: _Element) -> str:
    parts = [_linear(child) for child in element]
    match element.tag, parts:
        case "mfrac", [top, bottom] if element.get("linethickness") is None:
            return f"{grouped(top)}/{grouped(bottom)}"
        case "msup" | "msub", [base, small]:
            base = base if base.isalpha() or not base else grouped(base)
            return base + ("°" if small == "∘" else script(small, raised=element.tag == "msup"))
        case "msubsup", [base, low, high]:
            return grouped(base) + script(low, raised=False) + script(high, raised=True)
        case "msqrt", _:
            return "√" + grouped("".join(parts))
        case "mspace", _:
            return " " if element.get("width") else ""
        case "mi" | "mn" | "mo" | "mtext", []:
            return re.sub("[\u2061-\u2064]", "", element.text or "").replace("\xa0", " ")
        case "math" | "mrow" | "mstyle" | "mpadded", _:
            # Spaces keep a fraction apart from its neighbours, as in 2 1/2.
            spaced = (
                f" {part} " if child.tag == "mfrac" else part
                for child, part in zip(element, parts, strict=True)
            )
            return re.sub(" +", " ", "".join(spaced)).strip() or " " * any(parts)
    raise ValueError(element.tag)
