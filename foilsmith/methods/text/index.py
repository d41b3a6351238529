"""Course material made searchable: by meaning, and by the phrases that it contains."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Generic, TypeVar

import numpy as np

from foilsmith.core.documents import Block, Document
from foilsmith.core.protocols import Embedder, Models, Vectors
from foilsmith.core.questions import Question
from foilsmith.methods.text.english.sentences import analyse_sentences
from foilsmith.methods.text.english.words import after_article, roots, uninflected
from foilsmith.methods.text.language import own_text, question_language, table_entry
from foilsmith.methods.text.sentences import Sentence, sentences_of
from foilsmith.methods.text.words import content_stems, fold, stem, word_spans

Span = tuple[int, int]


S = TypeVar("S", bound=Sentence, covariant=True)


@lru_cache(maxsize=20_000)
def _spelled(text: str, language: str) -> tuple[tuple[str, ...], tuple[Span, ...]]:
    """Each word without its inflection, and where each stands."""
    if language == "en":
        spans = tuple(word.span() for word in re.finditer(r"\w+", text))
        return tuple(uninflected(text[start:end]) for start, end in spans), spans
    spans = tuple(word_spans(text))
    return tuple(stem(fold(text[start:end]), language) for start, end in spans), spans


def _phrase_words(phrase: str, language: str) -> tuple[str, ...]:
    found, _ = _spelled(phrase, language)
    return tuple(after_article(found))


def locate(phrase: str, text: str, language: str = "en") -> list[Span]:
    """Where the phrase stands in the text, in any inflection or letter case."""
    wanted, (found, spans) = _phrase_words(phrase, language), _spelled(text, language)
    if not wanted or wanted[0] not in found:
        return []
    return [
        (spans[first][0], spans[first + len(wanted) - 1][1])
        for first in range(len(found) - len(wanted) + 1)
        if found[first] == wanted[0] and found[first : first + len(wanted)] == wanted
    ]


class TextIndex(Generic[S]):
    def __init__(self, sentences: Sequence[S], language: str, embedder: Embedder) -> None:
        self.sentences, self.language = sentences, language
        self._embedder = embedder
        self._embedded: dict[int, Vectors] = {}

    def locate(self, phrase: str, text: str) -> list[Span]:
        return locate(phrase, text, self.language)

    def roots(self, text: str) -> frozenset[str]:
        return roots(text) if self.language == "en" else content_stems(text, self.language)

    @cached_property
    def _postings(self) -> dict[str, set[int]]:
        postings = defaultdict(set)
        for sentence in self.sentences:
            for word in _spelled(sentence.text, self.language)[0]:
                postings[word].add(sentence.index)
        return postings

    @cached_property
    def vectors(self) -> Vectors:
        return self._vectors_of(self.sentences) if self.sentences else self._embedder.embed([])

    def similarity(self, one: Sentence, other: Sentence) -> float:
        return float(self.vectors[one.index] @ self.vectors[other.index])

    def _vectors_of(self, sentences: Sequence[Sentence]) -> Vectors:
        if new := [each for each in sentences if each.index not in self._embedded]:
            vectors = self._embedder.embed([each.clean for each in new])
            self._embedded.update(zip((each.index for each in new), vectors, strict=True))
        return np.array([self._embedded[each.index] for each in sentences])

    @cached_property
    def _spread(self) -> Counter[str]:
        return Counter(root for sentence in self.sentences for root in sentence.roots)

    def naming(self, *phrases: str) -> list[S]:
        """The sentences that contain every one of the phrases."""
        words = (word for phrase in phrases for word in _phrase_words(phrase, self.language))
        postings = [self._postings.get(word, set()) for word in words]
        candidates = (self.sentences[index] for index in sorted(set.intersection(*postings or [set()])))
        return [each for each in candidates if all(self.locate(phrase, each.text) for phrase in phrases)]

    def share(self, wanted: frozenset[str], sentences: Iterable[Sentence]) -> float:
        """How much of what these roots say is in the sentences. A word used everywhere says little."""
        present = frozenset[str]().union(*(sentence.context_roots for sentence in sentences))
        weights = {root: math.log((len(self.sentences) + 1) / max(1, self._spread[root])) for root in wanted}
        return math.fsum(weights[root] for root in wanted & present) / (math.fsum(weights.values()) or 1.0)

    def nearest(self, vector: Vectors, count: int, among: Sequence[Sentence]) -> list[Sentence]:
        similarities = self._vectors_of(among) @ vector if among else np.zeros(0)
        return [among[at] for at in np.argsort(-similarities, kind="stable")[:count]]


def _split(documents: Sequence[Document], language: str) -> Sequence[Sentence]:
    return analyse_sentences(documents) if language == "en" else sentences_of(documents, language)


split_once = lru_cache(maxsize=1)(_split)  # a source, the gate and the job's next chunk read the same text


class Indexes:
    """The texts that bear on each question: its own passage or evidence, and the course material."""

    def __init__(self, documents: Sequence[Document], models: Models) -> None:
        self._documents, self._models = tuple(documents), models
        self._sample = " ".join(block.text for each in documents[:1] for block in each.blocks[:10])
        self._indexes: dict[tuple[str, str], TextIndex[Sentence]] = {}

    def language(self, question: Question) -> str:
        return question_language(question, self._sample)

    def models(self, language: str) -> Models:
        return self._models if language == "en" else self._models.of(table_entry(language))

    def empty(self, language: str) -> TextIndex[Sentence]:
        return self._index(" ", language)

    def about(self, question: Question) -> list[TextIndex[Sentence]]:
        language, own = self.language(question), own_text(question).strip()
        return [self._index(text, language) for text in [own] * bool(own) + [""] * bool(self._documents)]

    def _index(self, passage: str, language: str) -> TextIndex[Sentence]:
        """Of the course material, for an empty passage."""
        if (passage, language) not in self._indexes:
            if passage:
                blocks = (Block(text=text, location="passage") for text in re.split(r"\n\s*\n", passage))
                sentences = _split([Document(name="passage", blocks=tuple(blocks))], language)
            else:
                sentences = split_once(self._documents, language)
            self._indexes[passage, language] = TextIndex(sentences, language, self.models(language).embedder)
        return self._indexes[passage, language]
