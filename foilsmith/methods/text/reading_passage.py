"""A passage as sentences, searchable by the words that they share with a claim."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile

from foilsmith.core.languages import Language, find_language, language_table
from foilsmith.methods.text.sentences import split_sentences
from foilsmith.methods.text.words import content_stems

_PREFIX = 6  # letters that two derivations of one word share
# Exams number their sentences, and RACE often has no space between two.
_NUMBERING = re.compile(r"(?:^|(?<=[\s\"«—–-]))\(\d{1,3}\)\s*")
_CREDIT = re.compile(r"\((?:[Пп]о [А-ЯЁ]|Adapted from)")  # a passage ends where it names its source
_WRAPPED = re.compile(r"(?<=[\w,]) ?\r?\n(?=[a-zа-я])")
_RUN_TOGETHER = re.compile(r"(?<=[a-zа-я]{2}[.?!])(?=[A-ZА-Я](?:[a-zа-я]| ))|(?<=[a-z],)(?=[A-Za-z])")


def stems(text: str, language: str) -> frozenset[str]:
    return frozenset(each if each.isdigit() else each[:_PREFIX] for each in content_stems(text, language))


def _entry(language: str, text: str) -> Language:
    """A language that the table lacks is split as English is."""
    return find_language(language, text) or language_table()[0]


def paragraphs(text: str, language: str) -> list[list[str]]:
    """Each as its sentences."""
    if len(_NUMBERING.findall(text)) > 2:
        text = _NUMBERING.sub("", text.strip('" \n'))
    lines = _RUN_TOGETHER.sub(" ", _WRAPPED.sub(" ", text)).splitlines()
    found = (list(split_sentences(" ".join(line.split()), language)) for line in lines)
    return list(filter(None, found))


class Passage:
    def __init__(self, text: str, language: str) -> None:
        self.text, self.language = text, language
        self.entry = _entry(language, text)
        every = [sentence for part in paragraphs(text, language) for sentence in part]
        self.sentences = every[:1] + list(takewhile(lambda each: not _CREDIT.match(each), every[1:]))
        self._stems = [stems(sentence, language) for sentence in self.sentences]
        self._spread = Counter(stem for each in self._stems for stem in each)

    def _weight(self, found: frozenset[str]) -> float:
        size = len(self.sentences) + 1
        return math.fsum(math.log(size / max(1, self._spread[stem])) for stem in found)

    def shares(self, claim: str) -> list[float]:
        """How much of the claim's wording each sentence has. A word used everywhere says little."""
        wanted = stems(claim, self.language)
        whole = self._weight(wanted) or 1.0
        return [self._weight(wanted & each) / whole for each in self._stems]

    def nearest(self, claim: str, count: int) -> list[int]:
        shares = self.shares(claim)
        return sorted(range(len(shares)), key=lambda index: -shares[index])[:count]

    def best(self, claim: str) -> tuple[int, float]:
        """The nearest sentence, and its share."""
        return max(enumerate(self.shares(claim)), key=lambda pair: pair[1])

    def coverage(self, claim: str) -> float:
        """The share of the claim's content words that the passage uses."""
        wanted = stems(claim, self.language)
        return sum(stem in self._spread for stem in wanted) / max(1, len(wanted))

    def centrality(self, claim: str) -> float:
        """From 0 to 1: how much the claim is about what the passage keeps coming back to."""
        counts = sorted((self._spread[stem] for stem in stems(claim, self.language)), reverse=True)[:4]
        best = [count for _, count in self._spread.most_common(4)]
        return sum(math.log(max(1, count)) for count in counts) / (sum(map(math.log, best)) or 1.0)

    def spread(self, claim: str) -> float:
        """The share of the sentences that have all the claim's content words."""
        wanted = stems(claim, self.language)
        return sum(wanted <= each for each in self._stems) / len(self._stems)

    def join(self, indices: Sequence[int]) -> str:
        return ("" if self.entry.script == "Han" else " ").join(self.sentences[index] for index in indices)


@lru_cache(maxsize=256)
def passage_of(text: str, language: str) -> Passage:
    return Passage(text, language)
