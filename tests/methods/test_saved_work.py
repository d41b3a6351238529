"""The caches and early exits save work, and let nothing more through."""

import itertools
from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

from foilsmith.core.generation import Request
from foilsmith.core.questions import Flag, Kind
from foilsmith.formats.documents import read_document
from foilsmith.methods.gate.selection import Selection, select
from foilsmith.methods.model_cache import cached_models
from tests.methods.support import Generator

NOTES = (
    b"Evaporation is the process by which a liquid turns into a gas at its surface. "
    b"Condensation is the process by which a vapour cools into droplets of liquid. "
    b"Sublimation is the process by which a solid becomes a gas without melting. "
    b"Deposition is the process by which a vapour settles as crystals of ice."
)
TEXT = [read_document("notes.md", NOTES)]


class Counting:
    def __init__(self, judge):
        self._judge, self.asked = judge, Counter()

    def judge(self, pairs):
        self.asked.update(pairs)
        return self._judge(pairs)


def test_a_selection_stops_once_it_is_lost_and_never_before():
    options = ["erosion", "friction", "osmosis", "abrasion", "radiation"]
    for sound in itertools.chain.from_iterable(itertools.combinations(options, size) for size in range(6)):

        def judge(tried, sound=sound):
            return [None if each in sound else Flag(rule="unproven", message="") for each in tried]

        selection = Selection(list(options), str, lambda *_: None, wanted=4, needed=3)
        select([selection], SimpleNamespace(judge=judge))
        if len(sound) >= 3:
            assert selection.passed == list(sound[:4])
        else:
            assert len(selection.passed) < 3 == len(selection.flags)


def test_an_answer_is_remembered_only_for_the_same_options(models):
    asked = []

    def fill(texts, top):
        asked.extend(texts)
        return [{text: top} for text in texts]

    filler = cached_models(replace(models, filler=SimpleNamespace(fill=fill))).filler
    assert filler.fill(["a", "b", "a"], 1) == [{"a": 1}, {"b": 1}, {"a": 1}]
    assert filler.fill(["c", "b"], 1) == [{"c": 1}, {"b": 1}]
    assert filler.fill(["a"], 2) == [{"a": 2}]
    assert asked == ["a", "b", "c", "a"]


def test_the_real_models_are_asked_nothing_twice(models):
    entailer = Counting(models.entailer.judge)
    assert Generator(TEXT, replace(models, entailer=entailer)).make(Request({Kind.QUESTION: 3})).questions
    assert max(entailer.asked.values()) == 1
