"""Bytes to text."""

import re
from collections.abc import Iterator

import chardet

from foilsmith.core.errors import InputError

_WESTERN = ("utf-16", "utf-32", "cp1252")
_OTHERS = ("utf-8", "cp1250", "cp1251", "gb18030", "big5")
# A word in another script, or text thick with accents. A stray "°" or "é" is too little to guess from.
_ENOUGH_TO_GUESS = re.compile(rb"[\x80-\xff]{4}|(?:[\x80-\xff][\x00-\x7f]{0,60}+){15}")
_LEAST_CONFIDENCE = 0.04  # scripts that are not on offer score below this
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_SAMPLE_CHARS = 10_000
_LINE = re.compile(r"(?!\Z)([^\r\n]*)(?:\r?\n|\r|\Z)")


def decode(name: str, data: bytes) -> str:
    """The text of a file, without its byte-order mark. Line ends are left as they are."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = _not_utf8(data)
    sample = text[:_SAMPLE_CHARS]
    if data and (not text or 4 * len(_CONTROL.findall(sample)) > len(sample)):
        raise InputError(f"{name} is not a text file, or its encoding is unclear. Save it as UTF-8 text.")
    return text


def _not_utf8(data: bytes) -> str:
    """Empty unless the guess is a safe one."""
    offered = _WESTERN + _OTHERS if _ENOUGH_TO_GUESS.search(data) else _WESTERN
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=offered, no_match_encoding=None)
    try:
        text = data.decode(found["encoding"] or "ascii")
        return text if found["confidence"] >= _LEAST_CONFIDENCE or text == data.decode("cp1252") else ""
    except UnicodeDecodeError:
        return ""


def lines(text: str) -> Iterator[str]:
    """The lines that an editor shows. `str.splitlines` also splits at characters that belong to the text."""
    return (match[1] for match in _LINE.finditer(text))
