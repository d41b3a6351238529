"""Bytes to text."""

import codecs
import re
from collections.abc import Iterator
from itertools import islice

import chardet

from foilsmith.core.errors import InputError

# UTF-8 is on offer so that a damaged file in it is refused, not misread.
_ENCODINGS = ("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "gb18030", "big5", "utf-8")
# A word in which a letter follows a byte beyond ASCII, other than the quotes, dashes and signs of English.
_TELLING_WORD = re.compile(rb"(?<![@-\xff])[@-\x7f\x85\x91-\x97\xa0\xb0\xb1\xb5\xba]*+[\x80-\xff][@-\xff]++")
_SAMPLE_WORDS = 5000
_LEAST_CONFIDENCE = 0.05  # scripts that are not on offer score below this
_LEAST_LEAD = 3  # over the next best guess
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_SAMPLE_CHARS = 10_000
_LINE = re.compile(r"(?!\Z)([^\r\n]*)(?:\r?\n|\r|\Z)")


def decode(name: str, data: bytes) -> str:
    """The text of a file, without its byte-order mark. Line ends are left as they are."""
    try:
        text = data.decode("utf-16" if data[:2] in (codecs.BOM_LE, codecs.BOM_BE) else "utf-8-sig")
    except UnicodeDecodeError:
        text = _in_code_page(data)
    sample = text[:_SAMPLE_CHARS]
    if data and (not text or 4 * len(_CONTROL.findall(sample)) > len(sample)):
        raise InputError(f"{name} is not a text file, or its encoding is unclear. Save it as UTF-8 text.")
    return text


def _in_code_page(data: bytes) -> str:
    """Empty if it is ambiguous. The detector sees no plain words, which would outvote a few foreign ones."""
    words = b" ".join(word[0] for word in islice(_TELLING_WORD.finditer(data), _SAMPLE_WORDS))
    best, *others = chardet.detect_all(
        b" %s " % words, ignore_threshold=True, include_encodings=_ENCODINGS, no_match_encoding=None
    )
    encoding = best["encoding"] or "ascii"
    needed = max([_LEAST_CONFIDENCE, *(_LEAST_LEAD * other["confidence"] for other in others)])
    try:
        if words.decode(encoding) == words.decode("cp1252", "replace"):
            return data.decode("cp1252")
        return data.decode(encoding) if best["confidence"] >= needed else ""
    except UnicodeDecodeError:
        return ""


def lines(text: str) -> Iterator[str]:
    """The lines that an editor shows. `str.splitlines` also splits at characters that belong to the text."""
    return (match[1] for match in _LINE.finditer(text))
