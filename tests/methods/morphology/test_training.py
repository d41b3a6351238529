import random
import unicodedata

import numpy as np
import pytest

from foilsmith.core.errors import InputError, ModelError
from foilsmith.core.morphology import MorphologyRecipe
from foilsmith.methods.morphology import corpus
from foilsmith.methods.morphology.model import load_morphology
from foilsmith.methods.morphology.rules import hit_rate
from foilsmith.methods.morphology.spelling import letters, tokens
from foilsmith.methods.morphology.training import MorphologyTrainer
from foilsmith.methods.morphology.vectors import unit
from tests.methods.morphology.language import CASES, PLURAL, STEMS, sentences

QUICK = MorphologyRecipe(dimensions=10, epochs=1)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_tamil_word_stays_whole_however_it_is_encoded():
    assert tokens(unicodedata.normalize("NFD", "கொடி\u00adயை, பார்.")) == ["கொடியை", ",", "பார்", "."]
    assert letters("கொடியை") == ["கொ", "டி", "யை"]


def test_the_hit_rate_tells_a_steady_offset_from_chance():
    chance = np.random.default_rng(0)
    sources, strangers, rivals = (unit(chance.normal(size=(size, 50))) for size in (40, 40, 1000))
    targets = unit(sources + 3 * unit(chance.normal(size=50)))
    assert hit_rate(sources, targets, rivals, 1000, QUICK) == 1
    assert hit_rate(sources, strangers, rivals, 1000, QUICK) == 0


def test_rules_families_and_trigrams_are_those_of_the_language(invented):
    assert {"am", "ix"} in [{rule.one, rule.other} for rule in invented.lexicon.rules]
    stem = STEMS[5]
    forms = {stem + number + case for number in ("", PLURAL) for case in CASES.values()}
    assert set(invented.family(stem + "am")) == forms - {stem + "am"}
    lefts, _, counts = invented.trigrams.around(invented.numbers[stem + "ix"])
    assert set(lefts) == {invented.numbers["ku"]}
    assert counts.sum() == sum(tokens(text).count(stem + "ix") for text in sentences(4000))


def test_a_paused_run_gives_the_model_of_an_unbroken_one(tmp_path):
    text, readings = sentences(21_000), []
    MorphologyTrainer(lambda: text, QUICK).advance(None, tmp_path / "whole", lambda _: False)
    resume = None
    for step in (1, 2, 3):
        trainer = MorphologyTrainer(lambda: readings.append(1) or text, QUICK)
        before = resume and contents(resume)
        progress = trainer.advance(resume, tmp_path / str(step), lambda _: True)
        assert (progress.step, progress.finished) == (step, step == 3)
        assert before == (resume and contents(resume))
        resume = tmp_path / str(step)
    assert len(readings) == 1
    assert contents(resume) == contents(tmp_path / "whole")
    assert load_morphology(resume).summary()["vectors"] > len(STEMS)


def test_a_cancelled_stretch_writes_nothing(tmp_path):
    def cancel(progress):
        if progress.step == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        MorphologyTrainer(lambda: sentences(2500), QUICK).advance(None, tmp_path / "out", cancel)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("paragraphs", "reason"),
    [
        ([], "too small.* 0 words"),
        (["12 34."] * 9000, "too small.* 0 words"),
        (sentences(100), "too small.* 500 words"),
        (["the same few words again"] * 3000, "several forms"),
        ([" ".join(random.Random(0).choices("山水火木金土", k=11_000))], "several forms"),
    ],
)
def test_a_corpus_that_teaches_nothing_is_refused(train_morphology, paragraphs, reason):
    with pytest.raises(InputError, match=reason):
        train_morphology(paragraphs)


def test_reading_stops_at_the_limit(monkeypatch):
    monkeypatch.setattr(corpus, "MAX_WORDS", 1000)
    with pytest.raises(InputError, match="limit of 1,000"):
        corpus.read_corpus(iter(lambda: "on and on", None))


@pytest.mark.parametrize("name", ["morphology.json", "morphology.npz"])
def test_a_damaged_model_is_refused(invented, tmp_path, name):
    invented.save(tmp_path)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:500])
    with pytest.raises(ModelError, match="Train it again"):
        load_morphology(tmp_path)
