"""Suffix rules: pairs of endings that many stems take alike, tested against the word vectors."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from foilsmith.core.morphology import MorphologyRecipe
from foilsmith.core.protocols import Vectors
from foilsmith.methods.morphology.corpus import Numbers
from foilsmith.methods.morphology.spelling import MARKS, letters
from foilsmith.methods.morphology.vectors import unit

_RIVALS = 3000  # ranks are estimated among this many words, so that time is linear in the vocabulary
_TESTABLE = 5  # pairs with vectors
_MIN_STRENGTH = 0.42


class Rule(NamedTuple):
    """Works in both directions."""

    one: str
    other: str
    support: int  # stems that take both suffixes
    hit_rate: float  # 0 if too few of its pairs have vectors
    strength: float  # the logarithm of its support, as a share of the best rule's, plus its hit rate


def splits(word: str, min_stem: int, max_suffix: int) -> Iterator[tuple[str, str]]:
    """Each stem and suffix that the word can be cut into."""
    spelled = letters(word)
    for cut in range(max(min_stem, len(spelled) - max_suffix), len(spelled) + 1):
        yield "".join(spelled[:cut]), "".join(spelled[cut:])


def _by_stem(words: Sequence[str], recipe: MorphologyRecipe) -> tuple[sparse.csc_array, list[str]]:
    """A row a stem and a column a suffix, holding the number of the word that they make."""
    stems: dict[str, int] = defaultdict(lambda: len(stems))
    suffixes: dict[str, int] = defaultdict(lambda: len(suffixes))
    cells = np.fromiter(
        (
            (number, stems[stem], suffixes[suffix])
            for number in range(len(MARKS), len(words))
            for stem, suffix in splits(words[number], recipe.min_stem, recipe.max_suffix)
        ),
        dtype=(np.int32, 3),
    )
    table = sparse.csc_array((cells[:, 0], (cells[:, 1], cells[:, 2])), shape=(len(stems), len(suffixes)))
    common = np.flatnonzero(np.diff(table.indptr) >= recipe.min_support)
    names = list(suffixes)
    return table[:, common], [names[column] for column in common]


def _word_pairs(table: sparse.csc_array, one: int, other: int) -> Numbers:
    first, second = slice(*table.indptr[one : one + 2]), slice(*table.indptr[other : other + 2])
    _, left, right = np.intersect1d(table.indices[first], table.indices[second], True, True)
    return np.column_stack([table.data[first][left], table.data[second][right]])


def hit_rate(
    sources: Vectors, targets: Vectors, rivals: Vectors, vocabulary: int, recipe: MorphologyRecipe
) -> float:
    """How often a word, moved by the mean offset of the rule's other pairs, lands near its own partner."""
    offsets = targets - sources
    moved = unit(sources + (offsets.sum(axis=0) - offsets) / (len(offsets) - 1))
    cosines = (moved * targets).sum(axis=1)
    near = cosines >= recipe.min_cosine
    ahead = (moved[near] @ rivals.T > cosines[near, None] + 1e-5).sum(axis=1)
    return float((1 + ahead * vocabulary / len(rivals) <= recipe.max_rank).sum() / len(offsets))


def find_rules(
    words: Sequence[str], vectors: Vectors, recipe: MorphologyRecipe
) -> Iterator[tuple[Rule, Numbers]]:
    """The rules that the vectors prove or that very many stems follow, each with its pairs of words."""
    table, suffixes = _by_stem(words, recipe)
    takes = (table > 0).astype(np.int32)
    shared = sparse.triu(takes.T @ takes, k=1, format="coo")
    initials = [letters(suffix)[:1] for suffix in suffixes]
    candidates = sorted(
        (one, other, support)
        for one, other, support in np.column_stack([shared.row, shared.col, shared.data])[
            shared.data >= recipe.min_support
        ].tolist()
        if initials[one] != initials[other]  # otherwise a shorter rule says the same
    )
    best = max((support for _, _, support in candidates), default=0)
    chance = np.random.default_rng(recipe.seed)
    rivals = chance.permutation(vectors[len(MARKS) :])[:_RIVALS]
    for one, other, support in candidates:
        pairs = _word_pairs(table, one, other)
        sample = chance.permutation(pairs[pairs.max(axis=1) < len(vectors)])[: recipe.sampled_pairs]
        hits = 0.0
        if len(sample) >= _TESTABLE:
            hits = hit_rate(vectors[sample[:, 0]], vectors[sample[:, 1]], rivals, len(vectors), recipe)
        strength = math.log(support, best) + hits * len(sample) / (len(sample) + _TESTABLE)
        if hits >= recipe.min_hit_rate or strength >= _MIN_STRENGTH:
            yield Rule(suffixes[one], suffixes[other], support, round(hits, 3), round(strength, 3)), pairs
