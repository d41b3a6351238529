"""Superscripts and subscripts in plain text, so that 10² never becomes 102."""

import re

_SIGNS = "0123456789+-−–=()"
_RAISED = str.maketrans(_SIGNS, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾")
_LOWERED = str.maketrans(_SIGNS, "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎")
_RAISED_BY_CUSTOM = re.compile(r"st|nd|rd|th|er|ème|re|TM|\W+|[ºª]")


def script(text: str, raised: bool) -> str:
    core = text.strip()
    if all(character in _SIGNS for character in core):
        return text.translate(_RAISED if raised else _LOWERED)
    if raised and _RAISED_BY_CUSTOM.fullmatch(core):
        return text
    return text.replace(core, ("^" if raised else "_") + grouped(core))


def grouped(text: str) -> str:
    return text if re.fullmatch(r"[\d.]+|\w|\([^()]*\)", text) else f"({text})"
