"""Superscripts, subscripts and MathML as one line of text, so that 10² never becomes 102."""

import re

from foilsmith.formats.questions.collector import Losses
from foilsmith.formats.questions.safe_xml import Element

_SIGNS = "0123456789+-−=()"
_RAISED = str.maketrans(_SIGNS, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾")
_LOWERED = str.maketrans(_SIGNS, "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎")
_SEQUENCES = {"math", "mrow", "mstyle", "mpadded", "mi", "mn", "mo", "mtext", "ms", "mspace"}
_MAX_DEPTH = 50


def script(text: str, raised: bool) -> str:
    if all(character in _SIGNS for character in text):
        return text.translate(_RAISED if raised else _LOWERED)
    if raised and text in ("st", "nd", "rd", "th", "®", "™", "°"):
        return text
    return ("^" if raised else "_") + _grouped(text)


def linear(element: Element, losses: Losses, depth: int = 0) -> str:
    children = [] if depth > _MAX_DEPTH else list(element.iterchildren("*"))
    if element.tag == "semantics" and children:
        return linear(children[0], losses, depth + 1)
    parts = [linear(child, losses, depth + 1) for child in children]
    match element.tag, parts:
        case "mfrac", [top, bottom]:
            return f"{_grouped(top)}/{_grouped(bottom)}"
        case "msup" | "msub", [base, small]:
            return _grouped(base) + script(small, raised=element.tag == "msup")
        case "msubsup", [base, low, high]:
            return _grouped(base) + script(low, raised=False) + script(high, raised=True)
        case "msqrt", _:
            return "√" + _grouped("".join(parts))
        case "mfenced", _:
            return f"{element.get('open', '(')}{', '.join(parts)}{element.get('close', ')')}"
    if element.tag not in _SEQUENCES or depth > _MAX_DEPTH:
        losses.append("part of a formula")
        return "[formula]"
    # A space keeps the whole number of 2 1/2 apart from its fraction.
    spaced = (" " * (child.tag == "mfrac") + part for child, part in zip(children, parts, strict=True))
    return ((element.text or "").strip() + "".join(spaced)).strip()


def _grouped(text: str) -> str:
    return text if re.fullmatch(r"[\d.]+|\w|\([^()]*\)", text) else f"({text})"
