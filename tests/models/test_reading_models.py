"""The real loading, training and scoring code, on small models of the Russian defaults' architectures."""

from pathlib import Path

import pytest
import torch

from foilsmith.core.completion import Resources, TrainedGenerator
from foilsmith.core.distractors import Cue, DistractorRecipe, default_base
from foilsmith.core.errors import ModelError
from foilsmith.core.protocols import ModelNames
from foilsmith.core.questions import Kind, Question
from foilsmith.core.settings import Settings
from foilsmith.core.splits import Split
from foilsmith.methods.sources.seq2seq.cues import reading_cue
from foilsmith.models.bertscore import BertScorer
from foilsmith.models.cues import CueTokens
from foilsmith.models.hub import fetch
from foilsmith.models.runtime import PLAIN, Runtime
from foilsmith.models.translating import Translator
from foilsmith.worker.distractor_pipeline import ModelDistractorPipeline
from tests.methods.reading.texts import RUSSIAN
from tests.models import russian

WRONG = ("Зимой дороги были безопасными.", "Дети редко брали книги.")
QUESTION = Question(
    stem="Что верно?",
    kind=Kind.TRUE_STATEMENT,
    answer="Буря разрушила здание.",
    distractors=WRONG,
    passage=RUSSIAN,
)
TEXTS = [RUSSIAN, reading_cue(QUESTION).prompt, *WRONG]
TRANSLATIONS = {"The road was long.": "Дорога была длинной.", "Children like books.": "Дети любят книги."}


@pytest.fixture(autouse=True)
def copies(tmp_path, monkeypatch):
    """The safetensors copies stay out of the user's cache."""
    (assets := tmp_path / "assets").mkdir()
    monkeypatch.setattr("huggingface_hub.cached_assets_path", lambda library: assets)


@pytest.mark.parametrize("build", [russian.t5, russian.gpt2])
def test_a_russian_base_learns_the_template_and_its_options_pass_the_gate(models, tmp_path, build):
    (tmp_path / "base").mkdir()
    base, pipeline = build(TEXTS, tmp_path / "base"), ModelDistractorPipeline(models, tmp_path)
    hidden = QUESTION.model_copy(update={"distractors": ()})
    (untuned,) = pipeline.complete([hidden], 2, Resources(untuned=base), lambda: None)
    assert untuned.question.distractors == ()

    recipe = DistractorRecipe(
        epochs=50,
        contrastive_epochs=0,
        max_input_tokens=96,
        batch_size=1,
        learning_rate=0.01,
        patience=0,
        checks_per_epoch=1,
    )
    trainer = pipeline.trainer(base, Split([QUESTION] * 3, [QUESTION]), "reading", recipe)
    trainer.advance(None, tmp_path / "model", lambda _: False)
    generator = TrainedGenerator("ru@1", tmp_path / "model", "reading", [QUESTION])
    scores = pipeline.held_out_scores(generator, lambda: None)
    # Either option may come first, so the best is log 0.5. A model far below it passes only by luck.
    assert scores["likelihood"].value > -1.2 and scores["chrf"].value > 0.9
    (made,) = pipeline.complete([hidden], 2, Resources(generator=generator, method="beam"), lambda: None)
    assert made.question.distractors and set(made.question.distractors) <= set(WRONG)
    assert made.question.provenance.model == "ru@1"


def test_only_the_passage_is_shortened_and_an_untuned_model_may_write_a_list(tmp_path):
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(fetch(russian.gpt2(TEXTS, tmp_path)))
    cue = Cue(
        "ВОПРОС: Что верно?", ((5, "Дети брали книги."), (2, "Зимой дороги были опасными."), (3, RUSSIAN))
    )
    tokens = CueTokens(tokenizer, True, 40, tuned=False)
    assert (
        tokenizer.decode(tokens.cue(cue)[1:])
        == " Зимой дороги были опасными. Дети брали книги. ВОПРОС: Что верно?"
    )
    written = tokenizer("Дети спали. Буря ушла\nСнег растаял; Река").input_ids
    assert tokens.options(written) == ["Дети спали.", "Буря ушла", "Снег растаял"]


def test_marian_translates_on_both_back_ends_and_leaves_what_is_too_long(tmp_path):
    name = russian.marian(TRANSLATIONS, tmp_path)
    for runtime in (PLAIN, Runtime("cpu", "float32", 512, ctranslate2=True)):
        found = Translator(name, runtime, tmp_path / "converted").translate(
            [*TRANSLATIONS, "The road " * 300]
        )
        assert found == [*TRANSLATIONS.values(), None]


class Touches:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_a_pickle_that_holds_more_than_tensors_is_not_run(tmp_path):
    (tmp_path / "config.json").write_text("{}")
    torch.save({"weight": Touches(tmp_path / "ran")}, tmp_path / "pytorch_model.bin")
    with pytest.raises(ModelError, match="not plain tensors"):
        fetch(str(tmp_path))
    assert not (tmp_path / "ran").exists()


def test_bertscore_keeps_each_prediction_with_its_reference():
    long, short = "The villagers built a new library beside the river.", "Snow fell."
    pairs = [
        (long, long),
        (short, long),
        ("A new library was built by the river.", long),
        (short, short),
        ("", long),
    ]
    same, unrelated, reworded, also_same, empty = BertScorer(ModelNames().embedder, PLAIN).score(pairs, 6)
    assert (same, also_same, empty) == pytest.approx((1, 1, 0), abs=1e-4)
    assert unrelated + 0.3 < reworded < 0.99


def test_russian_questions_start_from_rut5():
    listed = Settings().distractor_bases
    assert (default_base(listed, "ru"), default_base(listed, "en")) == ("ai-forever/ruT5-base", listed[0])
