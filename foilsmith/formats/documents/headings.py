"""Recognises headings that no markup announces."""

import re

from foilsmith.formats.documents.parts import BULLET, length_in_words

_DIVISION = re.compile(
    r"(?:chapter|unit|part|lesson|lecture|module|week|appendix)\s+(?:\d+|[IVXA-H]+)\b", re.I
)
_SECTION_NUMBER = re.compile(r"\d{1,2}((?:\.\d{1,2})*)[.)]?\s+\D")
_LONGEST = 12

UNSTYLED_LEVEL = 10  # below any heading that markup announces


def looks_like_heading(text: str) -> bool:
    """Whether a line that stands by itself is worded like a heading."""
    if not text or length_in_words(text) > _LONGEST or BULLET.match(text) or text[0].islower():
        return False
    if re.search(r"[.,;!。，；！][\"”’)]?$|[=|→_]|://|\.{3}", text) or not any(map(str.isalpha, text)):
        return False
    if text.endswith(":"):
        return length_in_words(text) <= 2 or text.isupper()
    is_definition = re.search(r"(?::| [-–—]) [a-z]", text) and not numbered_level(text)
    return not is_definition


def numbered_level(text: str) -> int | None:
    """1 for "Chapter 2", 2 for "2 Cells", 3 for "2.1 Walls"."""
    if _DIVISION.match(text):
        return 1
    number = _SECTION_NUMBER.match(text)
    return 2 + number.group(1).count(".") if number else None


def is_bare_division(text: str) -> bool:
    """Whether it is only "Chapter 2", with the title still to come."""
    return _DIVISION.fullmatch(text) is not None
