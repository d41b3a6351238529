"""BM25 without a JVM, with Pyserini's parameters."""

import logging
from collections.abc import Sequence
from pathlib import Path

import bm25s
import numpy as np
import Stemmer

from foilsmith.methods.retrieval.analysis import terms
from foilsmith.methods.retrieval.cache import built_once

logging.getLogger("bm25s").setLevel(logging.WARNING)  # it sets itself to DEBUG

K1, B = 0.9, 0.4
_ANALYSIS_VERSION = 1  # raise it when `terms` changes, so that cached indexes are not reused


def _index(sentences: Sequence[str], language: str) -> bm25s.BM25:
    index = bm25s.BM25(k1=K1, b=B, method="lucene")
    # A blank stands in for a sentence of stop words, since bm25s cannot index a text without any term.
    index.index([terms(sentence, language) or [" "] for sentence in sentences], show_progress=False)
    return index


class Bm25Retriever:
    """Without `cache_dir` the index is held in memory only."""

    def __init__(self, sentences: Sequence[str], language: str, cache_dir: Path | None = None) -> None:
        def build(folder: Path) -> None:
            _index(sentences, language).save(folder, show_progress=False)

        self._language = language
        if cache_dir is None:
            self._index = _index(sentences, language)
        else:
            recipe = f"bm25s {bm25s.__version__} {Stemmer.version()} {_ANALYSIS_VERSION} {language} {K1} {B}"
            self._index = bm25s.BM25.load(
                built_once(cache_dir, recipe, sentences, build), show_progress=False
            )

    def search(self, queries: Sequence[str], limit: int) -> list[list[int]]:
        return [self._best(query, limit) for query in queries]

    def _best(self, query: str, limit: int) -> list[int]:
        known = self._index.get_tokens_ids(terms(query, self._language))
        if not known:
            return []
        scores = self._index.get_scores(known)
        matching = np.flatnonzero(scores)
        # Ties go to the earlier sentence, as in Lucene.
        return [int(position) for position in matching[np.argsort(-scores[matching], kind="stable")[:limit]]]
