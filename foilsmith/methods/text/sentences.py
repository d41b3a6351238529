"""Splits text into sentences, in any language."""

import re
from collections.abc import Iterator

import regex
import sentencex

from foilsmith.core.languages import find_language

LONGEST = 600  # characters; a longer sentence is text with its full stops missing

_PIECE = re.compile(rf"\S.{{0,{LONGEST - 1}}}(?!\S)|\S{{1,{LONGEST}}}", re.DOTALL)
_LAST_WORD = re.compile(r"(\w+)\.\s*$")
_GOES_ON = regex.compile(r"\s*[\p{Ll},;]")
_MISSED_CHINESE_STOP = re.compile(r"(?<=\D．)|(?<=。)(?=\d)")


def split_sentences(text: str, language: str) -> Iterator[str]:
    """Each is one span of the text, with a word in it. `language` is a code, and need not be in the table."""
    entry = find_language(language)
    rules = (entry.sentence_rules or entry.primary) if entry else language
    abbreviations = entry.abbreviations.split() if entry else []
    found: list[str] = []
    for piece in sentencex.segment(rules, text):
        last = _LAST_WORD.search(found[-1][-40:]) if found else None
        # The library knows English initials, and that a sentence can end in "vitamin C".
        initial = last and rules != "en" and len(last[1]) == 1 and last[1].isupper()
        if last and (initial or last[1] in abbreviations or (rules != "en" and _GOES_ON.match(piece))):
            found[-1] += piece
        else:
            found.append(piece)
    for sentence in found:
        for part in _MISSED_CHINESE_STOP.split(sentence):
            yield from (piece.strip() for piece in _PIECE.findall(part) if re.search(r"\w", piece))
