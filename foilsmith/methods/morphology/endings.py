"""Which endings suit which surroundings.

Most trigrams never occur, so an unseen one says little. This model pools all the words with an ending. It is
trained to tell each word of the corpus from another member of its family, drawn by frequency, so its score
is how much the surroundings favour a form, and not how common that form is.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse, special

from foilsmith.core.protocols import Vectors
from foilsmith.methods.morphology.corpus import Numbers
from foilsmith.methods.morphology.spelling import MARKS, STOP

REACH = 2  # words on each side
_OFFSETS = (-2, -1, 1, 2)
_DIMENSIONS = 24
_BATCHES, _MAX_BATCH = 50, 4096  # of a pass, unless they would be larger than this
_MIN_EXAMPLES = 120_000  # a small corpus is gone through several times
_MAX_PASSES = 5
_RATE = 0.04
_INERTIA = 3.0  # keeps the vectors of rare cues short
_MIN_CUE_COUNT = 8  # of occurrences; with fewer the model would learn single sentences by heart
_MIN_ENDING_WORDS = 25


def _endings(word: str) -> list[str]:
    """In characters, since a vowel sign can be a whole suffix."""
    return [word[-size:] if size < len(word) else "" for size in range(1, 8)]


def _cues(word: str) -> list[str]:
    """The word itself, its ending for agreement and its beginning for what it governs."""
    endings = [f"-{word[-size:]}" if size < len(word) else "" for size in (1, 2, 3, 4)]
    return [word, *endings, f"{word[:5]}-" if len(word) > 5 else ""]


@dataclass(frozen=True)
class EndingModel:
    endings: list[str]
    cues: list[str]
    ending_vectors: Vectors
    cue_vectors: Vectors  # by offset, then by cue
    spread: Vectors  # the covariance of the surroundings' vectors

    @cached_property
    def _rows(self) -> tuple[dict[str, int], dict[str, int]]:
        return _numbered(self.endings), _numbered(self.cues)

    def forms(self, words: Sequence[str]) -> Vectors:
        vectors: Vectors = _features(words, _endings, self._rows[0]) @ self.ending_vectors
        return vectors

    def surroundings(self, neighbours: Sequence[str]) -> Vectors:
        """Of the `REACH` words or marks before a blank, then as many after it."""
        rows = self._rows[1]
        found = [(at, rows[cue]) for at, word in enumerate(neighbours) for cue in _cues(word) if cue in rows]
        vector: Vectors = self.cue_vectors[[at for at, _ in found], [row for _, row in found]].sum(axis=0)
        return vector

    def distances(self, form: Vectors, others: Vectors) -> Vectors:
        """How much the surroundings decide between two forms. Near 0 they are interchangeable."""
        gaps = others - form
        distances: Vectors = np.sqrt(((gaps @ self.spread) * gaps).sum(axis=1).clip(0))
        return distances


def _numbered(names: Sequence[str]) -> dict[str, int]:
    return {name: row for row, name in enumerate(names)}


def _features(words: Sequence[str], of: Callable[[str], list[str]], rows: dict[str, int]) -> sparse.csr_array:
    columns, starts = [], [0]
    for word in words:
        columns += [rows[name] for name in of(word) if name in rows]
        starts.append(len(columns))
    return sparse.csr_array((np.ones(len(columns), np.float32), columns, starts), (len(words), len(rows)))


def _common(
    words: Sequence[str], counts: Sequence[int], of: Callable[[str], list[str]], least: int
) -> list[str]:
    totals: Counter[str] = Counter()
    for word, count in zip(words, counts, strict=True):
        for name in of(word):
            totals[name] += count
    return [name for name, total in totals.items() if name and total >= least]


def _examples(text: Numbers, roots: Numbers, chance: np.random.Generator) -> tuple[Numbers, Numbers]:
    """Places in the text, each with another form of its word."""
    places = np.flatnonzero(text >= len(MARKS))
    families = roots[text[places]]
    by_family = places[np.argsort(families, kind="stable")]
    rivals = text[places[np.lexsort((chance.random(len(places)), families))]]
    order = chance.permutation(np.flatnonzero(rivals != text[by_family]))
    return by_family[order], rivals[order]


def _neighbours(text: Numbers, places: Numbers) -> list[Numbers]:
    """Nothing is read beyond the sentence's own stops."""
    stop = MARKS.index(STOP)
    near = {offset: text.take(places + offset, mode="clip") for offset in _OFFSETS}
    return [np.where(near[1 if offset > 0 else -1] == stop, stop, near[offset]) for offset in _OFFSETS]


class _Adagrad:
    def __init__(self, rows: int, chance: np.random.Generator) -> None:
        self.weights = chance.normal(0, 0.02, (rows, _DIMENSIONS)).astype(np.float32)
        self._squares = np.full(rows, _INERTIA, np.float32)

    def step(self, features: sparse.csr_array, gradients: Vectors) -> None:
        used = np.flatnonzero(np.bincount(features.indices))
        summed = features.T.tocsr()[used] @ gradients
        self._squares[used] += (summed**2).mean(axis=1)
        self.weights[used] += _RATE * summed / np.sqrt(self._squares[used, None])


def train_endings(words: Sequence[str], text: Numbers, roots: Numbers, seed: int) -> EndingModel:
    """`roots` has each word's family."""
    chance = np.random.default_rng(seed)
    endings = _common(words, [1] * len(words), _endings, _MIN_ENDING_WORDS)
    cues = _common(words, np.bincount(text, minlength=len(words)).tolist(), _cues, _MIN_CUE_COUNT)
    ends, shows = _features(words, _endings, _numbered(endings)), _features(words, _cues, _numbered(cues))
    of_endings, of_cues = _Adagrad(len(endings), chance), _Adagrad(len(_OFFSETS) * len(cues), chance)

    def around(places: Numbers) -> sparse.csr_array:
        return sparse.hstack([shows[near] for near in _neighbours(text, places)], format="csr")

    places, rivals = _examples(text, roots, chance)
    size = min(_MAX_BATCH, 1 + len(places) // _BATCHES)
    for _ in range(min(_MAX_PASSES, 2 + _MIN_EXAMPLES // max(1, len(places)))):
        for start in range(0, len(places), size):
            batch = slice(start, start + size)
            contrast, context = ends[text[places[batch]]] - ends[rivals[batch]], around(places[batch])
            gaps, surroundings = contrast @ of_endings.weights, context @ of_cues.weights
            errors = special.expit(-(gaps * surroundings).sum(axis=1, keepdims=True))
            of_endings.step(contrast, errors * surroundings)
            of_cues.step(context, errors * gaps)
        places, rivals = _examples(text, roots, chance)
    spread = np.cov(around(places[: 5 * _MAX_BATCH]) @ of_cues.weights, rowvar=False).astype(np.float32)
    by_offset = of_cues.weights.reshape(len(_OFFSETS), len(cues), _DIMENSIONS)
    return EndingModel(endings, cues, of_endings.weights, by_offset, spread)
