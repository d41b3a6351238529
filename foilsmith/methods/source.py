"""Course material made searchable: by meaning, and by the phrases that it contains."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache

import numpy as np

from foilsmith.core.documents import Document
from foilsmith.core.protocols import Embedder, Vectors
from foilsmith.methods.english.words import ARTICLES, roots, uninflected
from foilsmith.methods.sentences import Sentence, analyse_sentences

Span = tuple[int, int]


@lru_cache(maxsize=20_000)
def _spelled(text: str) -> tuple[tuple[str, Span], ...]:
    return tuple((uninflected(word[0]), word.span()) for word in re.finditer(r"\w+", text))


@lru_cache(maxsize=20_000)
def _words(text: str) -> tuple[str, ...]:
    return tuple(word for word, _ in _spelled(text))


def _phrase_words(phrase: str) -> tuple[str, ...]:
    found = _words(phrase)
    return found[1:] if len(found) > 1 and found[0] in ARTICLES else found


def locate(phrase: str, text: str) -> list[Span]:
    """Where the phrase stands in the text, whatever its case or number."""
    wanted, found = _phrase_words(phrase), _words(text)
    if not wanted or wanted[0] not in found:
        return []
    spelled = _spelled(text)
    return [
        (spelled[first][1][0], spelled[first + len(wanted) - 1][1][1])
        for first in range(len(found) - len(wanted) + 1)
        if found[first] == wanted[0] and found[first : first + len(wanted)] == wanted
    ]


class Source:
    def __init__(self, documents: Sequence[Document], embedder: Embedder) -> None:
        self.sentences: Sequence[Sentence] = analyse_sentences(documents)
        self._embedder = embedder

    def locate(self, phrase: str, text: str) -> list[Span]:
        return locate(phrase, text)

    def roots(self, text: str) -> frozenset[str]:
        return roots(text)

    @cached_property
    def _postings(self) -> dict[str, set[int]]:
        postings = defaultdict(set)
        for sentence in self.sentences:
            for word, _ in _spelled(sentence.text):
                postings[word].add(sentence.index)
        return postings

    @cached_property
    def vectors(self) -> Vectors:
        return self._embedder.embed([sentence.clean for sentence in self.sentences])

    @cached_property
    def _spread(self) -> Counter[str]:
        return Counter(root for sentence in self.sentences for root in sentence.roots)

    def naming(self, *phrases: str) -> list[Sentence]:
        """The sentences that contain every one of the phrases."""
        postings = [self._postings.get(word, set()) for phrase in phrases for word in _phrase_words(phrase)]
        candidates = (self.sentences[index] for index in sorted(set.intersection(*postings or [set()])))
        return [
            sentence for sentence in candidates if all(locate(phrase, sentence.text) for phrase in phrases)
        ]

    def share(self, wanted: frozenset[str], sentences: Iterable[Sentence]) -> float:
        """How much of what these roots say is in the sentences. A word used everywhere says little."""
        present = frozenset[str]().union(*(sentence.context_roots for sentence in sentences))
        weights = {root: math.log((len(self.sentences) + 1) / max(1, self._spread[root])) for root in wanted}
        return math.fsum(weights[root] for root in wanted & present) / (math.fsum(weights.values()) or 1.0)

    def nearest(
        self, vector: Vectors, count: int, among: Iterable[Sentence] | None = None
    ) -> list[tuple[Sentence, float]]:
        pool = self.sentences if among is None else list(among)
        similarities = (self.vectors if among is None else self.vectors[[s.index for s in pool]]) @ vector
        return [(pool[i], float(similarities[i])) for i in np.argsort(-similarities, kind="stable")[:count]]
