"""The caches and early exits save work, and let nothing more through."""

import itertools
from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

from foilsmith.core.generation import Request
from foilsmith.core.protocols import Verdict
from foilsmith.core.questions import Kind
from foilsmith.formats.documents import read_document
from foilsmith.methods.gate.judge import Gate, Hearing
from foilsmith.methods.gate.second_key import FOR_NEW, SecondKeyJudge, Trial
from foilsmith.methods.generator import Generator
from foilsmith.methods.material import Material
from foilsmith.methods.remembering import remembering
from foilsmith.methods.source import Source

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


def test_haste_flags_the_same_options_for_fewer_verdicts():
    levels = [0, 0.1, 0.55, 0.85, 0.95]
    verdicts = [Verdict(e, 1 - e - c, c) for e in levels for c in levels if e + c <= 1]
    trials = [
        Trial("key", "foil", str, "evidence", description, refutation, alike)
        for description in ("description", None)
        for refutation in (0.05, 0.9, float("inf"))
        for alike in (False, True)
    ]
    said = {}
    entailers = [Counting(lambda pairs: [said[premise] for premise, _ in pairs]) for _ in range(2)]
    for trial, evidence, description in itertools.product(trials, verdicts, verdicts):
        said.update(evidence=evidence, description=description)
        thorough, hasty = (
            SecondKeyJudge(Source([], None), None, entailer, FOR_NEW).judge([trial], hasty)[0]
            for entailer, hasty in zip(entailers, (False, True), strict=True)
        )
        assert bool(hasty) == bool(thorough)
    assert entailers[1].asked.total() < 0.8 * entailers[0].asked.total()


def test_a_hearing_stops_once_it_is_lost_and_never_before(models):
    material = Material(TEXT, models)
    slot, options = material.slots[0], ["erosion", "friction", "osmosis", "abrasion", "radiation"]
    for sound in itertools.chain.from_iterable(itertools.combinations(options, size) for size in range(6)):

        def judge(pairs, sound=sound):
            refuted = [any(option in claim.lower() for option in sound) for _, claim in pairs]
            return [Verdict(0.0, float(not each), float(each)) for each in refuted]

        hearing = Hearing(slot, list(options), wanted=4, needed=3)
        Gate(material, replace(models, entailer=Counting(judge)), shortcuts=True).hear([hearing])
        if len(sound) >= 3:
            assert hearing.passed == list(sound[:4])
        else:
            assert len(hearing.passed) < 3 == len(hearing.flags)


def test_an_answer_is_remembered_only_for_the_same_options(models):
    asked = []

    def fill(texts, top):
        asked.extend(texts)
        return [{text: top} for text in texts]

    filler = remembering(replace(models, filler=SimpleNamespace(fill=fill))).filler
    assert filler.fill(["a", "b", "a"], 1) == [{"a": 1}, {"b": 1}, {"a": 1}]
    assert filler.fill(["c", "b"], 1) == [{"c": 1}, {"b": 1}]
    assert filler.fill(["a"], 2) == [{"a": 2}]
    assert asked == ["a", "b", "c", "a"]


def test_the_real_models_make_the_same_questions_with_less_entailment(models):
    entailers = {shortcuts: Counting(models.entailer.judge) for shortcuts in (True, False)}
    fast, plain = (
        Generator(TEXT, replace(models, entailer=entailer)).make(
            Request({Kind.QUESTION: 3}, shortcuts=shortcuts)
        )
        for shortcuts, entailer in entailers.items()
    )
    assert fast.questions
    assert [(q.stem, q.answer) for q in fast.questions] == [(q.stem, q.answer) for q in plain.questions]
    assert max(entailers[True].asked.values()) == 1
    assert entailers[True].asked.total() < entailers[False].asked.total()
