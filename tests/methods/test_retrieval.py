import multiprocessing
import os
import signal
import time
import unicodedata
from functools import partial

import pytest

from foilsmith.core.errors import InputError
from foilsmith.methods.retrieval import bm25
from foilsmith.methods.retrieval.analysis import terms
from foilsmith.methods.retrieval.bm25 import Bm25Retriever
from foilsmith.methods.retrieval.cache import built_once
from foilsmith.methods.retrieval.library import Library
from tests.searching import SAMPLES, document


@pytest.mark.parametrize("language", SAMPLES)
def test_finds_another_form_of_a_word_in_each_language(language, tmp_path):
    sentences, query = SAMPLES[language]
    library = Library([document(" ".join(sentences))], partial(Bm25Retriever, cache_dir=tmp_path))
    assert library.language == language
    assert [sentence.text for sentence in library.sentences] == sentences
    assert library.retriever.search([query, "", "zzz", "the"], 10) == [[1], [], [], []]


def test_tamil_words_stay_whole_however_they_are_composed():
    word = "கொடி"
    assert len(terms(word, "ta")) == 1
    assert terms(unicodedata.normalize("NFD", word), "ta") == terms(word, "ta")


def test_the_best_match_is_first_and_ties_keep_their_order():
    retriever = Bm25Retriever(["Lava cools.", "It is.", "Lava glows.", "Basalt is lava.", "Newton's s"], "en")
    assert retriever.search(["basalt lava", "newton", "s"], 2) == [[3, 0], [4], []]


def test_a_source_of_stop_words_matches_nothing():
    assert Bm25Retriever(["It is."], "en").search(["it", "lava"], 3) == [[], []]


def test_a_source_without_text_is_refused():
    with pytest.raises(InputError, match="no text"):
        Library([document("* * *")], Bm25Retriever)


@pytest.mark.parametrize("text", ["lava and ash " * 400, "火山" * 900])
def test_text_without_full_stops_is_cut_into_pieces(text):
    pieces = [sentence.text for sentence in Library([document(text)], Bm25Retriever).sentences]
    assert pieces and all(len(piece) <= 600 and piece in text for piece in pieces)


def test_an_index_is_built_once_for_its_content(tmp_path, monkeypatch):
    builds, index = [], bm25._index
    monkeypatch.setattr(bm25, "_index", lambda *given: builds.append(given) or index(*given))
    for sentences in (["Lava cools."], ["Lava cools."], ["Ash falls.", "Lava cools."]):
        assert Bm25Retriever(sentences, "en", tmp_path).search(["lava"], 5) == [[len(sentences) - 1]]
    assert len(builds) == 2


def build_slowly(cache, die):
    def build(folder):
        (folder / f"by-{os.getpid()}").touch()
        if die:
            os.kill(os.getpid(), signal.SIGKILL)
        (cache / f"built-{os.getpid()}").touch()
        time.sleep(1)

    built_once(cache, "recipe", ["a"], build)


def test_a_killed_build_is_redone_and_by_only_one_of_two_processes(tmp_path):
    # Forked, so that they start together. They touch nothing but files.
    for deaths in ([True], [False, False]):
        processes = [
            multiprocessing.get_context("fork").Process(target=build_slowly, args=(tmp_path, die))
            for die in deaths
        ]
        for process in processes:
            process.start()
        for process in processes:
            process.join()
    assert [process.exitcode for process in processes] == [0, 0]
    (built,) = tmp_path.glob("built-*")
    folder = built_once(tmp_path, "recipe", ["a"], pytest.fail)
    assert [file.name for file in folder.iterdir()] == [built.name.replace("built", "by")]
