"""Bytes to text."""

import re
from collections.abc import Iterator
from contextlib import suppress

from foilsmith.core.errors import InputError

_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 cp1252 cp1250 cp1251 cp1253 cp1254 gb18030 big5"
_LEAST_CONFIDENCE = 0.001  # an encoding that is not listed scores below this
# What no language writes, such as "Êàêîé" for "Какой", "cafÃ©" or "narz¹d". Such a reading is refused.
_GARBLED = re.compile(r"(?:([\xa1-\xff])(?!\1)){4}|Ã[\xa1-\xbf]|â€|[a-z][¹³¿][a-z]|[a-z]{3}[а-я]")
_LINE = re.compile(r"(?!\Z)([^\r\n]*)(?:\r?\n|\r|\Z)")


def decode(name: str, data: bytes) -> str:
    """The text of a file, without its byte-order mark. Line ends are left as they are."""
    import chardet

    sample = data.replace(b"\x1b", b" ")  # a terminal's colour codes do not make a file binary
    found = chardet.detect(sample, max_bytes=len(data) or 1, include_encodings=_ENCODINGS.split())
    if (encoding := found["encoding"]) and found["confidence"] > _LEAST_CONFIDENCE:
        with suppress(UnicodeDecodeError):
            text = data.decode(encoding)
            if not (encoding.startswith("Windows") and _GARBLED.search(text)):
                return text
    raise InputError(f"{name} is not a text file, or its encoding is unclear. Save it as UTF-8 text.")


def lines(text: str) -> Iterator[str]:
    """The lines that an editor shows. `str.splitlines` also splits at characters that belong to the text."""
    return (match[1] for match in _LINE.finditer(text))
