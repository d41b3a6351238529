"""Bytes to text."""

import re
from collections.abc import Iterator
from contextlib import suppress

from foilsmith.core.errors import InputError

_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 cp1252 cp1250 cp1251 cp1253 cp1254 gb18030 big5"
_LEAST_CONFIDENCE = 0.05  # a few signs, as in "£5" or "cm³", score below this in any encoding
_USUAL = "Windows-1252"
_LINE = re.compile(r"(?!\Z)([^\r\n]*)(?:\r?\n|\r|\Z)")


def decode(name: str, data: bytes) -> str:
    """The text of a file, without its byte-order mark. Line ends are left as they are."""
    import chardet
    from ftfy.badness import is_bad

    sample = data.replace(b"\x1b", b" ")  # a terminal's colour codes do not make a file binary
    found = chardet.detect(sample, max_bytes=len(data) or 1, include_encodings=_ENCODINGS.split())
    if found["encoding"]:
        encoding = found["encoding"] if found["confidence"] > _LEAST_CONFIDENCE else _USUAL
        with suppress(UnicodeDecodeError):
            text = data.decode(encoding)
            if not (encoding.startswith("Windows") and is_bad(text)):  # garbled, as "Êàêîé" is for "Какой"
                return text
    raise InputError(f"{name} is not a text file, or its encoding is unclear. Save it as UTF-8 text.")


def lines(text: str) -> Iterator[str]:
    """The lines that an editor shows. `str.splitlines` also splits at characters that belong to the text."""
    return (match[1] for match in _LINE.finditer(text))
