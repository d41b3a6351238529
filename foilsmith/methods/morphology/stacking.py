"""Suffixes that leave a word's role in the sentence as it was, found by how they stack with others."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence

import regex
from pydantic import BaseModel
from scipy import stats

from foilsmith.methods.morphology.corpus import Numbers
from foilsmith.methods.morphology.rules import Rule

_VIRAMA = regex.compile(r"\p{ccc=9}$")  # marks a consonant without a vowel, and goes when a suffix brings one
_MIN_STRENGTH = 0.6
_CLITIC_VARIETY, _CLITIC_SHARE, _NEARLY = 12, 0.05, 0.82
_INNER_VARIETY, _INNER_SHARE = 8, 0.1


class Stacking(BaseModel):
    clitics: list[str]  # follow all kinds of suffixes, as Tamil's "also" and "indeed" do
    inner: list[str]  # are followed by all kinds, as its plural is


def open_ended(word: str) -> str:
    return str(_VIRAMA.sub("", word))


def find_stacking(words: Sequence[str], rules: Sequence[tuple[Rule, Numbers]]) -> Stacking:
    additions: dict[int, tuple[int, str]] = {}  # by word: the longest word that it adds to, and what it adds
    for rule, pairs in rules:
        for short, long, oriented in ((rule.one, rule.other, pairs), (rule.other, rule.one, pairs[:, ::-1])):
            added = long.removeprefix(open_ended(short))
            if rule.strength >= _MIN_STRENGTH and long.startswith(open_ended(short)) and open_ended(added):
                for host, word in oriented.tolist():
                    if word not in additions or len(words[host]) > len(words[additions[word][0]]):
                        additions[word] = host, added
    before: dict[str, Counter[str]] = defaultdict(Counter)
    after: dict[str, Counter[str]] = defaultdict(Counter)
    for host, outer in additions.values():
        if host in additions:
            inner = additions[host][1]
            before[outer][inner] += 1
            after[inner][outer] += 1
    stacked = sum(seen.total() for seen in after.values())
    # Variety grows with the corpus, so the bar follows the most varied of the common suffixes.
    common = [_variety(seen) for seen in before.values() if seen.total() >= _CLITIC_SHARE * stacked]
    bar = max(_CLITIC_VARIETY, _NEARLY * max(common, default=0))
    return Stacking(
        clitics=sorted(suffix for suffix, seen in before.items() if _variety(seen) >= bar),
        inner=sorted(
            suffix
            for suffix, seen in after.items()
            if _variety(seen) >= _INNER_VARIETY and seen.total() >= _INNER_SHARE * stacked
        ),
    )


def _variety(suffixes: Counter[str]) -> float:
    """As a number of equally common suffixes."""
    return math.exp(stats.entropy([*suffixes.values()]))
