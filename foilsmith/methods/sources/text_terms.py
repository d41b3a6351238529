"""A passage or course material as a source of candidates: its terms that are nearest the key."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from foilsmith.core.documents import Document
from foilsmith.core.generation import Candidate
from foilsmith.core.protocols import Embedder, Vectors
from foilsmith.core.questions import Provenance, Question
from foilsmith.methods.gate.relations import listed_together
from foilsmith.methods.sources import Features, Judged
from foilsmith.methods.text.english.forms import bare, identity, in_plural
from foilsmith.methods.text.english.sentences import EnglishSentence
from foilsmith.methods.text.english.terms import find_terms
from foilsmith.methods.text.index import Indexes, TextIndex
from foilsmith.methods.text.sentences import Sentence

_MAX_TERMS = 5000
_NEAREST = 20
_LISTED_BONUS = _SORT_BONUS = 0.3
_COMPARED_SENTENCES = 5


class _Terms:
    def __init__(self, index: TextIndex[Sentence], embedder: Embedder) -> None:
        self._index = index
        self._terms = find_terms([each for each in index.sentences if isinstance(each, EnglishSentence)])[
            :_MAX_TERMS
        ]
        self._by_identity = {identity(term.text): term for term in reversed(self._terms)}
        self._vectors = embedder.embed([term.text for term in self._terms])
        self._weights = np.array([min(term.weight, 1.0) for term in self._terms])

    def near(self, key: str, key_vector: Vectors, stem_vector: Vectors) -> list[str]:
        """The terms that a student could take for the key, best first."""
        scores = self._vectors @ (key_vector + 0.3 * stem_vector) + 0.3 * self._weights
        if own := self._by_identity.get(identity(key)):
            scores += _SORT_BONUS * np.array([term.is_name == own.is_name for term in self._terms])
        nearest = {
            self._terms[index]: scores[index] for index in np.argsort(-scores, kind="stable")[:_NEAREST]
        }
        ranked = sorted(nearest, key=lambda term: -nearest[term] - _LISTED_BONUS * self.lists(key, term.text))
        return [term.form(in_plural(key)) or term.text for term in ranked]

    def weight(self, option: str) -> float:
        """How surely the text teaches the option."""
        term = self._by_identity.get(identity(option))
        return min(term.weight, 1.0) if term else 0.0

    def names_both(self, key: str, option: str) -> bool:
        terms = (self._by_identity.get(identity(each)) for each in (key, option))
        return all(term and term.is_name for term in terms)

    def lists(self, key: str, option: str) -> bool:
        together = self._index.naming(bare(key), bare(option))[:_COMPARED_SENTENCES]
        return any(listed_together(bare(key), bare(option), sentence.clean) for sentence in together)


class TextTerms:
    provenance = Provenance(method="terms")

    def __init__(self, indexes: Indexes) -> None:
        self._indexes, self._embedder = indexes, indexes.models("en").embedder
        self._of = cache(lambda index: _Terms(index, self._embedder))

    def propose(
        self, documents: Sequence[Document], questions: Sequence[Judged], count: int
    ) -> list[list[Candidate]]:
        keys = self._embedder.embed([bare(each.answer) for each, _ in questions])
        stems = self._embedder.embed([each.stem for each, _ in questions])
        offers = []
        for (question, _), key, stem in zip(questions, keys, stems, strict=True):
            found = [
                self._of(index).near(question.answer, key, stem) for index in self._indexes.about(question)
            ]
            ranked = sorted((rank, term) for terms in found for rank, term in enumerate(terms))
            offers.append([Candidate(term) for _, term in ranked])
        return offers

    def features(
        self, questions: Sequence[Question], options: Sequence[Sequence[str]]
    ) -> list[list[Features]]:
        return [
            [
                {
                    "taught": max((each.weight(text) for each in texts), default=0.0),
                    "listed_with_key": any(each.lists(question.answer, text) for each in texts),
                    "both_names": any(each.names_both(question.answer, text) for each in texts),
                }
                for text in own
            ]
            for question, own in zip(questions, options, strict=True)
            for texts in [list(map(self._of, self._indexes.about(question)))]
        ]
