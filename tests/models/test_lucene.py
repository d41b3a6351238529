"""Pyserini on Java 21. The JVM starts in a child, since a process that has one cannot fork safely."""

import json
import os
import subprocess
import sys
from importlib.util import find_spec

import pytest

from foilsmith.core.errors import FoilsmithError
from foilsmith.formats.documents import read_document
from foilsmith.methods.retrieval.bm25 import Bm25Retriever
from foilsmith.methods.retrieval.library import Library
from foilsmith.models import lucene
from tests.formats.questions.support import shared
from tests.searching import SAMPLES, document

CHILD = """
import json, pathlib, sys
from foilsmith.models.lucene import LuceneRetriever

online = ("socket.connect", "socket.getaddrinfo")
sys.addaudithook(lambda event, _: event in online and sys.exit("went online"))
cache = pathlib.Path(sys.argv[1])
print(json.dumps([
    LuceneRetriever(sentences, language, cache).search(queries, 10)
    for language, sentences, queries in json.load(sys.stdin)
]))
"""


@pytest.fixture
def child(tmp_path):
    if not (find_spec("pyserini") and os.environ.get("JAVA_HOME")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Run .ci/install-lucene and set JAVA_HOME.")

    def child(searches, **changes):
        environment = {name: value for name, value in os.environ.items() if not name.startswith("OPENAI")}
        return subprocess.run(
            [sys.executable, "-c", CHILD, tmp_path],
            input=json.dumps(searches),
            env=environment | changes,
            capture_output=True,
            text=True,
        )

    return child


def hits(process):
    assert process.returncode == 0, process.stderr
    return json.loads(process.stdout)  # fails if Java has written to standard output


def test_each_language_offline_and_without_a_key(child, tmp_path):
    searches = [
        (language, sentences, [query, "", "the", 'zzz:* AND ("'])
        for language, (sentences, query) in SAMPLES.items()
    ]
    assert hits(child(searches * 2)) == [[[1], [], [], []]] * 8
    assert len(list(tmp_path.glob("indexes/*/segments_1"))) == 4


def test_the_default_shares_nine_tenths_of_the_top_ten(child):
    def prose(folder):
        paths = sorted(shared(f"data/prose/{folder}").glob("*.md"))[:16]
        return [read_document(path.name, path.read_bytes()) for path in paths]

    tamil = shared("data/tamil/wikipedia-sentences.txt").read_text(encoding="utf-8").splitlines()[-600:]
    sources = [prose("en"), prose("ru"), prose("zh-hans"), [document(*tamil)]]
    libraries = [Library(documents, Bm25Retriever) for documents in sources]
    searches = [
        (library.language, texts, texts[::8])
        for library in libraries
        for texts in [[sentence.text for sentence in library.sentences]]
    ]
    assert [library.language for library in libraries] == list(SAMPLES)
    for library, (language, _, queries), theirs in zip(
        libraries, searches, hits(child(searches)), strict=True
    ):
        pairs = zip(library.retriever.search(queries, 10), theirs, strict=True)
        assert sum(len({*one} & {*other}) for one, other in pairs) >= 0.9 * sum(map(len, theirs)) > 0, (
            language
        )


def test_a_missing_java_is_named(child, tmp_path):
    process = child([("en", ["Lava cools."], ["lava"])], JAVA_HOME=str(tmp_path))
    assert "ModelError: The Lucene retriever needs Java 21" in process.stderr


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr("foilsmith.core.extras.find_spec", lambda name: None)
    with pytest.raises(FoilsmithError, match="lucene extra"):
        lucene.LuceneRetriever(["Lava cools."], "en", tmp_path)
