"""MathML as LaTeX."""

import re
from copy import deepcopy

from lxml import etree
from lxml.etree import _Element

from foilsmith.core.markup.latex_tokens import Tokens

_TEX_ENCODING = re.compile(r"(?:application/x-)?(?:la)?tex", re.I)
_WIKIPEDIA = re.compile(r"\{\\(?:display|text)style (.*)\}")
_MAX_ELEMENTS = 2_000
_ACCENTS = {
    (tag, sign): name
    for tag, name, signs in (
        ("mover", "hat", "^ˆ\u0302"),
        ("mover", "overline", "¯ˉ‾―_\u0304\u0305"),
        ("mover", "vec", "→\u20d7"),
        ("mover", "tilde", "~˜\u0303"),
        ("mover", "dot", "˙.\u0307"),
        ("munder", "underline", "¯‾―_\u0332"),
    )
    for sign in signs
}
_TOKEN_TAGS = ("mi", "mn", "mo", "mtext", "ms", "mspace")
_KNOWN = re.compile(
    "math|semantics|none|m(?:i|n|o|s|text|space|row|style|padded|frac|sqrt|root|su[bp]|subsup|over|under|"
    "underover|multiscripts|prescripts|fenced|enclose|table|tr|td)"
)


def latex_of(math: _Element) -> str | None:
    """None if the formula cannot be converted whole."""
    math = deepcopy(math)
    for element in math.iter("*"):
        element.tag = re.sub(".*[:}]", "", element.tag)
    for annotation in math.iter("annotation"):
        if _TEX_ENCODING.fullmatch(annotation.get("encoding", "")) and (annotation.text or "").strip():
            latex = " ".join(annotation.text.split())
            return wrapped[1].strip() if (wrapped := _WIKIPEDIA.fullmatch(latex)) else latex
    etree.strip_elements(math, "annotation", "annotation-xml", "mphantom", with_tail=False)
    elements = list(math.iter("*"))
    if len(elements) > _MAX_ELEMENTS or not all(_KNOWN.fullmatch(element.tag) for element in elements):
        return None
    if any(
        text.strip()
        for text in math.xpath(".//text()")
        if text.is_tail or text.getparent().tag not in _TOKEN_TAGS
    ):
        return None
    tokens = Tokens()
    for element in reversed(elements):
        _prepare(element, tokens)
    from mathml_to_latex.converter import MathMLToLaTeX

    try:
        latex = MathMLToLaTeX.convert(etree.tostring(math, encoding="unicode", with_tail=False))
    except Exception:  # the library has no common error class
        return None
    return tokens.restore(latex.replace(r"\_{", "{}_{").replace(r"\hcancel", r"\cancel"))


def _prepare(element: _Element, tokens: Tokens) -> None:
    """Rewrites what the library would get wrong in terms that it gets right."""
    tag, text, parent = element.tag, element.text or "", element.getparent()
    if tag == "mo" and (accent := _ACCENTS.get((parent.tag, text.strip()))) and parent[1:] == [element]:
        parent.remove(element)
        _enclose(parent, tokens.verbatim(f"\\{accent}{{"), tokens.verbatim("}"))
    elif tag in _TOKEN_TAGS:
        if tag == "mspace":
            element.text = tokens.verbatim(r"\,")
        elif tag in ("mtext", "ms"):
            element.text = tokens.words(text)
        else:
            element.text = tokens.symbols(text.strip(), name=tag == "mi", variant=element.get("mathvariant"))
        element.tag = "mi"
        element.attrib.clear()
    elif tag in ("semantics", "mstyle", "mpadded"):
        element.tag = "mrow"
    elif tag == "mfenced":
        separator = element.get("separators", ",").strip()[:1]
        for child in element[1:]:
            child.addprevious(_token(tokens.symbols(separator)))
        opening, closing = (element.get(side, sign) for side, sign in (("open", "("), ("close", ")")))
        _enclose(element, tokens.fence("left", opening), tokens.fence("right", closing))
    elif tag in ("mtr", "mtable"):
        for child in element[1:]:
            child.addprevious(_token(tokens.verbatim("&" if tag == "mtr" else r"\\ ")))
        ends = (r"\begin{matrix}", r"\end{matrix}") if tag == "mtable" else ("", "")
        _enclose(element, *map(tokens.verbatim, ends))
    elif tag == "mtd":
        element.tag = "mrow"
    elif tag == "mfrac" and re.fullmatch("0[a-z]*", element.get("linethickness", "")) and len(element) == 2:
        element[1].addprevious(_token(tokens.verbatim(r"\atop ")))
        _enclose(element, tokens.verbatim("{"), tokens.verbatim("}"))
    elif tag == "mfrac":
        element.attrib.pop("bevelled", None)  # the library would write 2½ as 21/2
    elif tag in ("msub", "msup", "msubsup", "mmultiscripts") and len(element) and element[0].tag == "mrow":
        # The library would put brackets around a base of several parts.
        base = element[0]
        element.replace(base, _token(tokens.verbatim("")))
        element.addprevious(row := etree.Element("mrow"))
        row.extend([base, element])


def _token(placeholder: str) -> _Element:
    token = etree.Element("mi")
    token.text = placeholder
    return token


def _enclose(element: _Element, opening: str, closing: str) -> None:
    element.tag = "mrow"
    element[:] = [_token(opening), *element, _token(closing)]
