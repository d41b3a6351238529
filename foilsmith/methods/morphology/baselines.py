"""The paper's baselines, and its own method as published, for comparison."""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from difflib import SequenceMatcher
from functools import cached_property
from itertools import islice

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer

from foilsmith.methods.morphology.choosing import Blank, plain_tokens
from foilsmith.methods.morphology.model import Morphology
from foilsmith.methods.morphology.spelling import MARKS, STOP

_SHORTLIST = 40
_MIN_TOGETHER = 2


class Baselines:
    """Each gives up to `count` attested words other than the key, best first.

    `tags` has the part of speech of plain words, and is needed by that baseline alone.
    """

    def __init__(self, model: Morphology, tags: Mapping[str, str] | None = None) -> None:
        self._model, self._tags = model, tags or {}
        self._words = model.lexicon.words

    def by_name(self) -> dict[str, Callable[[Blank, int], list[str]]]:
        tagged = {"part of speech": self.part_of_speech} if self._tags else {}
        return {
            "frequency": self.frequency,
            **tagged,
            "co-occurrence": self.co_occurrence,
            "vectors": self.vectors,
            "spelling": self.spelling,
            "family at random": self.family_at_random,
        }

    def _first(self, blank: Blank, numbers: Iterable[int], count: int) -> list[str]:
        key = self._model.plain(blank.key)
        words = (self._words[number] for number in numbers if number >= len(MARKS))
        return list(islice((word for word in words if word != key), count))

    def _number(self, blank: Blank) -> int:
        """Past the last word for a key that the corpus lacks, since that is rarer than any."""
        return self._model.numbers.get(self._model.plain(blank.key), len(self._words))

    def _by_frequency(self, blank: Blank) -> NDArray[np.intp]:
        return np.argsort(abs(np.arange(len(self._words)) - self._number(blank)), kind="stable")

    def frequency(self, blank: Blank, count: int) -> list[str]:
        return self._first(blank, self._by_frequency(blank), count)

    def part_of_speech(self, blank: Blank, count: int) -> list[str]:
        """The nearest in frequency among words with the key's tag."""
        if (tag := self._tags.get(self._model.plain(blank.key))) is None:
            return []
        alike = (number for number in self._by_frequency(blank) if self._tags.get(self._words[number]) == tag)
        return self._first(blank, alike, count)

    def co_occurrence(self, blank: Blank, count: int) -> list[str]:
        """The key's neighbours in the corpus, by pointwise mutual information."""
        together: Counter[int] = Counter()
        for left, right, times in self._model.trigrams.around(self._number(blank)).T.tolist():
            together[left] += times
            together[right] += times
        often = [number for number, times in together.items() if times >= _MIN_TOGETHER]
        return self._first(blank, sorted(often, key=lambda n: self._model.counts[n] / together[n]), count)

    def vectors(self, blank: Blank, count: int) -> list[str]:
        vectors, number = self._model.vectors, self._number(blank)
        if number >= len(vectors):
            return []
        return self._first(blank, _best(vectors @ vectors[number]), count)

    @cached_property
    def _spellings(self) -> tuple[TfidfVectorizer, sparse.csc_matrix]:
        index = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), lowercase=False, use_idf=False)
        return index, index.fit_transform(self._words).tocsc()

    def spelling(self, blank: Blank, count: int) -> list[str]:
        """By matching characters, among the words that share most runs of three with the key."""
        key, (index, table) = self._model.plain(blank.key), self._spellings
        runs = index.transform([key])
        shortlist = _best(table[:, runs.indices] @ runs.data)
        likeness = {n: SequenceMatcher(None, key, self._words[n]).ratio() for n in shortlist}
        return self._first(blank, sorted(shortlist, key=lambda n: (-likeness[n], n)), count)

    def family_at_random(self, blank: Blank, count: int) -> list[str]:
        """The paper's choice: any of the key's family whose trigram in the blank is not in the corpus."""
        model = self._model
        sides = [STOP, *plain_tokens(model, blank.before)][-1], [*plain_tokens(model, blank.after), STOP][0]
        left, right = (model.numbers.get(side, -1) for side in sides)
        family = model.family(model.plain(blank.key))
        random.Random(blank.key + blank.before).shuffle(family)

        def unseen(word: str) -> bool:
            lefts, rights, _ = model.trigrams.around(model.numbers[word])
            return not ((lefts == left) & (rights == right)).any()

        return list(islice(filter(unseen, family), count))


def _best(scores: NDArray[np.floating]) -> list[int]:
    top = np.argpartition(-scores, min(_SHORTLIST, len(scores) - 1))[:_SHORTLIST]
    return sorted(top.tolist(), key=lambda number: (-scores[number], number))
