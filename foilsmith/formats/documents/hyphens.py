"""Joins hard-wrapped lines, telling a word split at the margin from a true compound."""

import re
from collections import Counter
from collections.abc import Iterable

from foilsmith.formats.documents.parts import tidy

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BROKEN_END = re.compile(r"([^\W_]+(?:-[^\W_]+)*)[-‐]$")
_SHARED_ENDING = {"and", "or", "to", "und", "oder"}  # "short- and long-term"
_COMMON_ZIPF = 3.0


class LineJoiner:
    """Judges by how the document spells the word elsewhere, and then by English usage."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._seen = Counter(word for line in lines for word in _WORD.findall(tidy(line).lower()))

    def ending(self, line: str, following: str) -> str:
        """Returns `line` as it must end for `following` to be appended."""
        line = line.rstrip()
        if line.endswith("\xad"):
            return line[:-1]
        if re.search(r"\S[—–/]$", line[-2:]) or re.match(r"—\w", following):
            return line
        broken = _BROKEN_END.search(tidy(line[-60:]))
        if not broken:
            return line + "\n"
        rest = _WORD.match(tidy(following[:60]))
        if rest and self._is_one_word(broken.group(1), rest.group()):
            return line[:-1]
        return line + " " if rest and rest.group() in _SHARED_ENDING else line

    def _is_one_word(self, before: str, after: str) -> bool:
        head, tail = before.rpartition("-")[2], after.partition("-")[0]
        solid = self._seen[f"{before}{after}".lower()] + self._seen[f"{head}{tail}".lower()]
        hyphenated = self._seen[f"{before}-{after}".lower()] + self._seen[f"{head}-{tail}".lower()]
        if solid != hyphenated:
            return solid > hyphenated
        if len(head) == 1 or not head.isalpha() or head.isupper() != tail.isupper() or tail[0].isupper():
            return head.isupper() and tail.isupper() and _zipf(head + tail) > 0
        whole, rarer_half = _zipf(head + tail), min(_zipf(head), _zipf(tail))
        if before != head or after != tail:  # typesetters break a compound at its own hyphens
            return whole >= _COMMON_ZIPF or (whole > 0 and rarer_half < _COMMON_ZIPF)
        if rarer_half >= _COMMON_ZIPF + 1 and min(len(head), len(tail)) > 2:
            return whole >= _COMMON_ZIPF - 0.5  # "wellknown" is in the list, as a rare misspelling
        return whole > 0 or rarer_half < _COMMON_ZIPF - 0.5 or min(len(head), len(tail)) < 3


def _zipf(word: str) -> float:
    from wordfreq import zipf_frequency

    return float(zipf_frequency(word, "en"))
