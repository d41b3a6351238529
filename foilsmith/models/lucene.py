"""BM25 by Pyserini, the paper's retriever. It needs the `lucene` extra and Java 21."""

from collections.abc import Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from foilsmith.core.errors import ModelError
from foilsmith.core.extras import require_extra
from foilsmith.methods.retrieval.analysis import UNSPACED
from foilsmith.methods.retrieval.bm25 import K1, B
from foilsmith.methods.retrieval.cache import built_once
from foilsmith.methods.text.words import normalise


def _start_java() -> None:
    require_extra("lucene")
    try:
        import pyserini.analysis  # noqa: F401
    except Exception as error:  # pyjnius raises its own errors, the system's and bare ones
        cause = str(error).strip().partition("\n")[0][:200]
        raise ModelError(
            f"The Lucene retriever needs Java 21 or later. Install it and set JAVA_HOME ({cause})."
        ) from error


def _java(name: str) -> Any:
    from pyserini.pyclass import autoclass

    return autoclass(name)


def _lucene(name: str) -> Any:
    return _java(f"org.apache.lucene.{name}")


def _analyzer(language: str) -> Any:
    """Pyserini's own choice by language is English for Tamil."""
    from pyserini.analysis import get_lucene_analyzer

    if language in ("en", "ru"):
        return get_lucene_analyzer(language)
    if language in UNSPACED:
        return get_lucene_analyzer("zh")
    return _lucene(
        "analysis.ta.TamilAnalyzer" if language == "ta" else "analysis.standard.StandardAnalyzer"
    )()


def _write_index(sentences: Sequence[str], analyzer: Any, folder: Path) -> None:
    """In Anserini's layout. Its own indexer takes no analyser, and logs to standard output."""
    document, stored = _lucene("document.Document"), _lucene("document.Field$Store")
    string, text = _lucene("document.StringField"), _lucene("document.TextField")
    sortable, as_bytes = _lucene("document.BinaryDocValuesField"), _lucene("util.BytesRef")
    directory = _lucene("store.FSDirectory").open(_java("java.io.File")(str(folder)).toPath())
    writer = _lucene("index.IndexWriter")(directory, _lucene("index.IndexWriterConfig")(analyzer))
    try:
        for position, sentence in enumerate(sentences):
            name, entry = f"{position:09d}", document()  # ties are broken by the name, as text
            entry.add(string("id", name, stored.YES))
            entry.add(sortable("id", as_bytes(name.encode())))
            entry.add(text("contents", normalise(sentence), stored.NO))
            writer.addDocument(entry)
    finally:
        writer.close()


class LuceneRetriever:
    def __init__(self, sentences: Sequence[str], language: str, cache_dir: Path) -> None:
        _start_java()
        analyzer = _analyzer(language)
        recipe = f"pyserini {version('pyserini')} {language}"
        folder = built_once(cache_dir, recipe, sentences, partial(_write_index, sentences, analyzer))
        # What `pyserini.search.lucene` wraps. Importing that starts an OpenAI client, which wants a key.
        self._searcher = _java("io.anserini.search.SimpleSearcher")(str(folder), analyzer)
        self._searcher.set_bm25(K1, B)

    def search(self, queries: Sequence[str], limit: int) -> list[list[int]]:
        return [
            [int(hit.docid) for hit in self._searcher.search(normalise(query), limit)] for query in queries
        ]
