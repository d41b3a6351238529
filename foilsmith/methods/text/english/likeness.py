"""How an option compares with a key and a stem on the page, whatever they mean."""

import math
import re
from functools import lru_cache
from typing import NamedTuple

from foilsmith.methods.text.english.forms import bare, in_plural
from foilsmith.methods.text.english.words import parts_of_speech, rarity, roots


class _Look(NamedTuple):
    text: str
    words: tuple[str, ...]
    trigrams: frozenset[str]
    roots: frozenset[str]
    parts: frozenset[str]
    rarity: float
    plural: bool
    numeric: bool


class Likeness(NamedTuple):
    words: int
    word_gap: int
    length_ratio: float  # its logarithm
    same_first_word: bool
    same_last_word: bool
    shared_start: int
    shared_end: int
    shared_trigrams: float
    holds_key: float
    in_stem: float
    same_number: bool
    same_part_of_speech: float
    same_numeric: bool
    rarity: float
    rarity_gap: float


@lru_cache(maxsize=100_000)
def _look(option: str) -> _Look:
    text = bare(option).lower()
    words = tuple(re.findall(r"\w+", text)) or (text,)
    trigrams = frozenset(f" {text} "[start : start + 3] for start in range(len(text)))
    rarest, numeric = max(map(rarity, words)), any(map(str.isdigit, text))
    return _Look(
        text, words, trigrams, roots(text), parts_of_speech(words[-1]), rarest, in_plural(text), numeric
    )


def _jaccard(one: frozenset[str], other: frozenset[str]) -> float:
    return len(one & other) / len(one | other) if one or other else 1.0


def _shared_start(one: str, other: str) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((place for place, (a, b) in pairs if a != b), min(len(one), len(other)))


def likeness(key: str, option: str, stem_roots: frozenset[str]) -> Likeness:
    one, other = _look(key), _look(option)
    own = other.roots - one.roots
    return Likeness(
        len(other.words),
        len(other.words) - len(one.words),
        math.log((len(other.text) + 1) / (len(one.text) + 1)),
        one.words[0] == other.words[0],
        one.words[-1] == other.words[-1],
        _shared_start(one.text, other.text),
        _shared_start(one.text[::-1], other.text[::-1]),
        _jaccard(one.trigrams, other.trigrams),
        len(one.roots & other.roots) / max(1, len(one.roots)),
        len(own & stem_roots) / len(own) if own else 1.0,
        one.plural == other.plural,
        _jaccard(one.parts, other.parts),
        one.numeric == other.numeric,
        other.rarity,
        other.rarity - one.rarity,
    )
