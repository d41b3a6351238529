"""LaTeX as MathML, and as plain text."""

import re
from functools import cache, lru_cache

from lxml import etree
from lxml.etree import _Element
from math_core import LatexError, LatexToMathML

from foilsmith.core.markup.scripts import grouped, script

MAX_LATEX_CHARS = 5_000
_MACROS = {"mbox": r"\text{#1}", "hcancel": r"\cancel{#1}", "nicefrac": "{#1}/{#2}", "mathop": "#1"}
_ACCENTS = dict.fromkeys("^ˆ\u0302", "\u0302") | dict.fromkeys("¯‾\u0304\u0305", "\u0304")
_CHEMISTRY = re.compile(r"\\ce\{((?:[^{}]|\{[^{}]*\})*+)\}")
_CHEMISTRY_SIGNS = (
    (r"<=>", r"\\rightleftharpoons "),
    (r"->", r"\\rightarrow "),
    (r"\^(\d*[+-])", r"^{\1}"),
    (r"(?<=[A-Za-z)\]])(\d+)", r"_{\1}"),
    (r"(?<=[A-Za-z)\]}])([+-])(?=\s|\(|$)", r"^{\1}"),
)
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
    latex = _CHEMISTRY.sub(_chemistry, latex)
    try:
        mathml = _converter().convert_with_local_state(latex, displaystyle=displayed)
    except LatexError:
        return None
    mathml = mathml.replace("&ApplyFunction;", "\u2061")  # XML does not know the name
    return _STYLE.sub(lambda style: f' class="math-{style[1]}"' if style[1] else "", mathml)


def _chemistry(command: re.Match[str]) -> str:
    """The common part of mhchem, which the converter lacks: counts, charges and arrows."""
    text = command[1]
    for pattern, replacement in _CHEMISTRY_SIGNS:
        text = re.sub(pattern, replacement, text)
    return command[0] if "arrow [" in text else rf"\mathrm{{{text}}}"


def linear(latex: str) -> str:
    """A formula as one types it without LaTeX, such as 1/2 or √(x+1). If it has no such form, its LaTeX."""
    if not re.search(r"[\\^_{]", latex):
        return " ".join(latex.split())
    mathml = mathml_of(latex)
    try:
        return _linear(etree.fromstring(mathml)).strip() if mathml else latex
    except (ValueError, etree.XMLSyntaxError):
        return latex


def _linear(element: _Element) -> str:
    parts = [_linear(child) for child in element]
    if element.tag in ("msub", "msup", "msubsup") and re.search(r"[-+−/ ]", parts[0].strip("()")):
        parts[0] = grouped(parts[0])
    match element.tag, parts:
        case "mover", [base, accent] if len(base) == 1 and accent in _ACCENTS:
            return base + _ACCENTS[accent]
        case "mfrac", [top, bottom] if element.get("linethickness") is None:
            return f"{grouped(top)}/{grouped(bottom)}"
        case "msup" | "msub", [base, small]:
            return base + ("°" if small == "∘" else script(small, raised=element.tag == "msup"))
        case "msubsup", [base, low, high]:
            return base + script(low, raised=False) + script(high, raised=True)
        case "msqrt", _:
            return "√" + grouped("".join(parts))
        case "mspace", _:
            return " " if element.get("width") else ""
        case "mi" | "mn" | "mo" | "mtext", []:
            return re.sub("[\u2061\xa0]", " ", re.sub("[\u2062-\u2064]", "", element.text or ""))
        case "math" | "mrow" | "mstyle" | "mpadded", _:
            # Spaces keep a fraction apart from its neighbours, as in 2 1/2.
            spaced = (
                f" {part} " if child.tag == "mfrac" else part
                for child, part in zip(element, parts, strict=True)
            )
            return re.sub(" +", " ", "".join(spaced)).strip() or " " * any(parts)
    raise ValueError(element.tag)
