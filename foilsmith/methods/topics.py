"""Retrieval: how near each sentence is to the keywords that a user asked for."""

import re
from collections.abc import Sequence

import numpy as np

from foilsmith.core.protocols import Embedder
from foilsmith.methods.sentences import Sentence
from foilsmith.methods.source import Source

MIN_SIMILARITY = 0.42
_NAMED_SIMILARITY = 0.5  # what a sentence is worth at least when it, or its heading, names the topic
_NO_TOPIC = re.compile(
    r"(?:(?:section|chapter) )?(?:introduction|summary|overview|conclusions?|key \w+|glossary)", re.IGNORECASE
)
_NUMBERING = re.compile(r"^(?:(?:chapter|section|unit|lesson|part) )?\d+(?:\.\d+)*[.:)]? ", re.IGNORECASE)


def subject_headings(sentence: Sentence) -> list[str]:
    """The headings above a sentence that say what it is about, outermost first."""
    bare = (_NUMBERING.sub("", heading).strip() for heading in sentence.block.headings)
    return [heading for heading in bare if heading and not _NO_TOPIC.fullmatch(heading)]


class Topics:
    def __init__(self, keywords: Sequence[str], source: Source, embedder: Embedder) -> None:
        self.keywords = keywords
        if keywords:
            named = [
                [
                    any(source.locate(keyword, text) for text in (s.clean, *s.block.headings))
                    for keyword in keywords
                ]
                for s in source.sentences
            ]
            similarities = source.vectors @ embedder.embed(keywords).T
            self._similarities = np.maximum(similarities, _NAMED_SIMILARITY * np.array(named))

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
        return next(reversed(subject_headings(sentence)[:2]), None)
