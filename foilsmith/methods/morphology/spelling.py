"""Words, letters and scripts, in any alphabet or abugida."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from os.path import commonprefix

import regex

# What stands in a sentence besides words.
STOP, PAUSE, OTHER = ".", ",", "#"
MARKS = (STOP, PAUSE, OTHER)

# `\w+` would cut a Tamil word at every vowel sign.
WORD = regex.compile(r"\p{L}[\p{L}\p{M}\p{Cf}]*(?:[-'’]\p{L}[\p{L}\p{M}\p{Cf}]*)*")
_TOKEN = regex.compile(rf"{WORD.pattern}|\d+(?:[.,:]\d+)*(?:-?[\p{{L}}\p{{M}}]+)?|\p{{Term}}|[()—–]")
_STOP = regex.compile(r"\p{Sentence_Terminal}")
_LETTER = regex.compile(r".[\p{M}\p{Cf}]*")
# The joiners, U+200C and U+200D, are part of a word's spelling in some scripts.
_INVISIBLE = regex.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")
_ACCENT = regex.compile("[\u0300-\u036f\u200c\u200d]")


def fold(text: str) -> str:
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text).lower())


def tokens(text: str) -> list[str]:
    """Folded words, numbers and the punctuation that divides them."""
    return list(_TOKEN.findall(fold(text)))


def letters(word: str) -> list[str]:
    """A letter takes its combining marks with it."""
    return list(_LETTER.findall(word))


def common_start(one: str, other: str) -> str:
    return commonprefix([one, other])  # noqa: RUF071 (characters are what is wanted)


def unaccented(word: str) -> str:
    return str(_ACCENT.sub("", unicodedata.normalize("NFD", word)))


def script_of(token: str) -> str:
    """As Unicode names it, such as "Tamil". Empty for what is not a word."""
    return unicodedata.name(token[0], "").partition(" ")[0].title() if token[0].isalpha() else ""


def main_script(words: Iterable[str]) -> str:
    scripts = Counter(filter(None, map(script_of, words)))
    return max(scripts, key=scripts.__getitem__, default="")


def word_or_mark(token: str, script: str) -> str:
    """A word of the script stays as it is. Numbers and foreign words are all one mark."""
    if script_of(token) == script:
        return token
    return OTHER if token[0].isalnum() else STOP if _STOP.match(token) else PAUSE


def cased_like(model: str, word: str) -> str:
    """`word` begins with the same letter as `model`."""
    if model.isupper():
        return word.upper()
    return model[0] + word[len(fold(model[0])) :] if model[0].isupper() else word
