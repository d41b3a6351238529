"""Retrieval: how near each sentence is to the keywords that a user asked for."""

from collections.abc import Sequence

import numpy as np

from foilsmith.core.protocols import Embedder
from foilsmith.methods.text.headings import section_topic
from foilsmith.methods.text.index import TextIndex
from foilsmith.methods.text.sentences import Sentence

MIN_SIMILARITY = 0.42
_NAMED_SIMILARITY = 0.5  # what a sentence is worth at least when it, or its heading, names the topic


class Topics:
    def __init__(self, keywords: Sequence[str], index: TextIndex[Sentence], embedder: Embedder) -> None:
        self.keywords = keywords
        if keywords:
            named = [
                [
                    any(index.locate(keyword, text) for text in (s.clean, *s.block.headings))
                    for keyword in keywords
                ]
                for s in index.sentences
            ]
            similarities = index.vectors @ embedder.embed(keywords).T
            self._similarities = np.maximum(
                similarities, _NAMED_SIMILARITY * np.reshape(named, similarities.shape)
            )

    def relevance(self, sentence: Sentence) -> float:
        """0 off the topic. With no keywords, everything is on it."""
        if not self.keywords:
            return 1.0
        similarity = float(self._similarities[sentence.index].max())
        return similarity if similarity >= MIN_SIMILARITY else 0.0

    def label(self, sentence: Sentence) -> str | None:
        """The nearest keyword, or else the section."""
        if self.keywords:
            return self.keywords[int(self._similarities[sentence.index].argmax())]
        return section_topic(sentence.block.headings)
