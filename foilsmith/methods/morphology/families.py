"""Which words are forms of one word."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from foilsmith.core.protocols import Vectors
from foilsmith.methods.morphology.corpus import Numbers
from foilsmith.methods.morphology.rules import Rule
from foilsmith.methods.morphology.spelling import letters

KIN = 0.5  # the least kinship of two forms of one word
_PARENT = 0.6  # a wrong parent joins two whole families, so it takes more
_USUAL_COSINE = 0.35
_COSINE_WEIGHT = 0.4
_SHORT_STEM = np.array([0.5, 0.4, 0.28, 0.14, 0.04, 0.0])  # by its characters: short stems meet by chance


def kinship(
    strength: ArrayLike, stem_sizes: ArrayLike, pairs: Numbers, vectors: Vectors
) -> NDArray[np.float64]:
    """Of pairs of words that a rule joins. A word without a vector is judged by its spelling alone."""
    cosines = np.full(len(pairs), _USUAL_COSINE)
    known = pairs.max(axis=1) < len(vectors)
    cosines[known] = (vectors[pairs[known, 0]] * vectors[pairs[known, 1]]).sum(axis=1)
    doubt = _SHORT_STEM.take(np.asarray(stem_sizes, dtype=int), mode="clip")
    scores: NDArray[np.float64] = np.asarray(strength) - doubt + _COSINE_WEIGHT * (cosines - _USUAL_COSINE)
    return scores


def find_families(words: Sequence[str], rules: Sequence[tuple[Rule, Numbers]], vectors: Vectors) -> Numbers:
    """Each word's root: its closest shorter relative is its parent, and the tree is its family."""
    sizes = np.array([len(word) for word in words])
    # Among words of one length, as "страна" and "страны" are, the commoner is the parent.
    seniority = np.argsort(np.argsort([len(letters(word)) for word in words], kind="stable"))
    parents = np.arange(len(words), dtype=np.int32)
    closest = np.full(len(words), _PARENT)
    for rule, pairs in rules:
        scores = kinship(rule.strength, sizes[pairs[:, 0]] - len(rule.one), pairs, vectors)
        elders, children = np.take_along_axis(pairs, seniority[pairs].argsort(axis=1), axis=1).T
        closer = scores > closest[children]
        parents[children[closer]], closest[children[closer]] = elders[closer], scores[closer]
    while (parents != parents[parents]).any():
        parents = parents[parents]
    return parents
