"""A passage or course material as a source of candidates, and of evidence against them."""

import re
from collections.abc import Sequence
from typing import Self

import numpy as np

from foilsmith.core.documents import Block, Document
from foilsmith.core.protocols import Embedder, Vectors
from foilsmith.core.questions import Question
from foilsmith.methods.completion.forms import bare, identity, in_plural
from foilsmith.methods.gate.relations import listed_together
from foilsmith.methods.source import Source
from foilsmith.methods.terms import find_terms

_MAX_TERMS = 5000
_NEAREST = 20
_LISTED_BONUS = _SORT_BONUS = 0.3
_COMPARED_SENTENCES = 5


class TextTerms:
    def __init__(self, documents: Sequence[Document], embedder: Embedder) -> None:
        self.source = Source(documents, embedder)
        self._terms = find_terms(self.source.sentences)[:_MAX_TERMS]
        self._by_identity = {identity(term.text): term for term in reversed(self._terms)}
        self._vectors = embedder.embed([term.text for term in self._terms])
        self._weights = np.array([min(term.weight, 1.0) for term in self._terms])

    @classmethod
    def of_passage(cls, question: Question, embedder: Embedder) -> Self | None:
        text = question.passage or (question.evidence.text if question.evidence else "")
        blocks = tuple(Block(text=part, location="passage") for part in re.split(r"\n\s*\n", text))
        return cls([Document(name="passage", blocks=blocks)], embedder) if text.strip() else None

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
        together = self.source.naming(bare(key), bare(option))[:_COMPARED_SENTENCES]
        return any(listed_together(bare(key), bare(option), sentence.clean) for sentence in together)
