"""The fast path must give the plain path's answers. All on the real models."""

from dataclasses import replace

import numpy as np
import pytest

from foilsmith.core.errors import ModelError
from foilsmith.core.protocols import MASK, ModelNames
from foilsmith.models.loading import load_models
from foilsmith.models.runtime import PLAIN, Runtime

PREMISE = "Basalt is a dark rock that forms when lava cools quickly."
PAIRS = [
    (PREMISE, "Basalt forms from lava."),
    (PREMISE, "Basalt is a pale rock."),
    (PREMISE * 14, "Basalt is dark."),  # long enough for distances to share buckets
]
TEXTS = ["Lava is hot.", PREMISE, "Hot is lava the of."]
BATCHED = replace(PLAIN, batch_tokens=2048, trim_attention=True)


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return load_models(ModelNames(), tmp_path_factory.mktemp("unused"), PLAIN)


@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-4), ("bfloat16", 0.05)])
def test_entailment_in_each_precision(plain, tmp_path, precision, tolerance):
    entailer = load_models(ModelNames(), tmp_path, replace(BATCHED, precision=precision)).entailer
    verdicts = entailer.judge(PAIRS)
    assert verdicts[0].entailment > 0.9 < verdicts[1].contradiction
    assert np.allclose(verdicts, plain.entailer.judge(PAIRS), atol=tolerance)


def test_embeddings(models, plain):
    assert (models.embedder.embed(TEXTS) * plain.embedder.embed(TEXTS)).sum(axis=1).min() > 0.99
    assert models.embedder.embed([]).shape == (0, 384)


def test_filling_reads_each_text_at_its_first_mask(models):
    texts = [f"The capital of France is {MASK}.", "No mask.", f"Cats chase {MASK} and {MASK} all day long."]
    fills = models.filler.fill(texts, 5)
    assert next(iter(fills[0])) == "Paris"
    assert fills[1] == {}
    assert fills[2] and "Paris" not in fills[2]


def test_both_back_ends_generate_alike(models, plain, tmp_path):
    batched = load_models(ModelNames(), tmp_path, BATCHED)
    expected = [score.total for score in plain.continuer.score(TEXTS)]
    assert expected[0] > expected[2]
    for each in (models, batched):
        # 8-bit weights cost this model about a nat a token, more or less by processor. The order holds.
        totals = [score.total for score in each.continuer.score(TEXTS)]
        assert totals == pytest.approx(expected, rel=1e-4 if each is batched else 0.45)
        assert np.argsort(totals).tolist() == np.argsort(expected).tolist()
        continued = each.continuer.extend(["One, two, three,", PREMISE], 4)
        assert continued[0].startswith(" four")
        assert 0 < len(continued[1].split()) <= 4


def test_batches_group_like_lengths_and_keep_the_order():
    batches = []

    def run(batch):
        batches.append(batch)
        return [item.upper() for item in batch]

    items = ["aaaa", "b", "cccc", "d"]
    assert Runtime("cpu", "float32", 8).in_batches(items, list(map(len, items)), run) == [
        "AAAA",
        "B",
        "CCCC",
        "D",
    ]
    assert batches == [["b", "d"], ["aaaa", "cccc"]]


def test_pickled_weights_are_refused(tmp_path):
    (tmp_path / "config.json").write_text("{}")
    (tmp_path / "pytorch_model.bin").write_bytes(b"")
    with pytest.raises(ModelError, match="no safetensors"):
        load_models(ModelNames(embedder=str(tmp_path)), tmp_path).embedder.embed(["text"])


def test_a_model_for_another_task_is_refused(tmp_path):
    with pytest.raises(ModelError, match="must have the labels"):
        load_models(ModelNames(entailer=ModelNames().embedder), tmp_path).entailer.judge(PAIRS)
