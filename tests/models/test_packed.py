"""The encoders in 8-bit integers, against the same weights in fp32."""

import os
from dataclasses import replace

import numpy as np
import pytest
import torch
import transformers

from foilsmith.core.protocols import MASK, ModelNames
from foilsmith.models.encoders import ClassifierEntailer, MaskFiller, MeanEmbedder
from foilsmith.models.hub import fetch
from foilsmith.models.integers import SmoothedLinear, quantise
from foilsmith.models.residency import weight_bytes
from foilsmith.models.runtime import PLAIN

pytestmark = pytest.mark.skipif(
    not torch.cpu.get_capabilities().get("avx2") and not os.environ.get("CI"), reason="needs AVX2"
)

PACKED = replace(PLAIN, batch_tokens=512, pack_encoders=True)
PREMISE = "A delta is a fan of silt that builds up where a river meets the sea."
PAIRS = [
    (PREMISE, "A fjord is a fan of silt that builds up where a river meets the sea."),
    (PREMISE, "Deltas make good farmland."),
    (PREMISE, "Rivers carry mud."),
    ("The answer is estuary.", "The answer is river mouth."),
    (PREMISE * 9, "A delta is made of sand."),  # long enough for distances to share buckets
]


def test_an_input_far_larger_than_the_rest_does_not_swamp_them():
    torch.manual_seed(0)
    weight, bias, rows = torch.randn(48, 256), torch.randn(48), torch.randn(80, 256) + 3
    rows[:, 7] *= 500
    weight[:, 7] /= 500
    expected = torch.nn.functional.linear(rows[40:], weight, bias)
    error = SmoothedLinear(**quantise(weight, bias, rows[:40]))(rows[40:]) - expected
    assert error.std() < 0.02 * expected.std(dim=0).mean()


def test_the_largest_products_do_not_saturate():
    torch.manual_seed(0)
    layer = SmoothedLinear(**quantise(torch.ones(16, 256), torch.zeros(16), torch.randn(2000, 256)))
    rows = torch.full((1, 256), 10.0)
    rows[0, ::64] = 0
    assert layer(rows)[0].tolist() == pytest.approx([rows.sum().item()] * 16, rel=0.02)


def test_verdicts_match_fp32_whatever_else_is_in_the_batch():
    packed, plain = (ClassifierEntailer(ModelNames().entailer, runtime) for runtime in (PACKED, PLAIN))
    verdicts = packed.judge(PAIRS)
    assert np.allclose(verdicts, plain.judge(PAIRS), atol=0.05)
    assert np.allclose(verdicts, [packed.judge([pair])[0] for pair in PAIRS], atol=1e-4)
    assert weight_bytes(packed) < 0.75 * weight_bytes(plain)


@pytest.fixture(params=["bert", "roberta", "xlm-roberta", "deberta-v2", "distilbert"])
def tiny(request, tmp_path):
    """Loads a random model of each architecture twice. The last is not packed, and must still run."""

    def load(role, auto_class):
        torch.manual_seed(0)
        tokenizer = transformers.AutoTokenizer.from_pretrained(fetch(ModelNames().embedder))
        relative = {"relative_attention": True, "share_att_key": True, "pos_att_type": ["c2p", "p2c"]}
        config = transformers.AutoConfig.for_model(
            request.param,
            vocab_size=len(tokenizer),
            hidden_size=64,
            intermediate_size=128,
            num_hidden_layers=2,
            num_attention_heads=4,
            initializer_range=0.15,
            pad_token_id=tokenizer.pad_token_id,
            id2label=dict(enumerate(("entailment", "neutral", "contradiction"))),
            **({"pooler_hidden_size": 64, **relative} if request.param == "deberta-v2" else {}),
        )
        auto_class.from_config(config).save_pretrained(tmp_path)
        tokenizer.save_pretrained(tmp_path)
        return role(str(tmp_path), PACKED), role(str(tmp_path), PLAIN)

    return load


def test_each_architecture_classifies(tiny):
    packed, plain = tiny(ClassifierEntailer, transformers.AutoModelForSequenceClassification)
    expected = np.array(plain.judge(PAIRS))
    assert np.ptp(expected, axis=0).max() > 0.06
    assert np.allclose(packed.judge(PAIRS), expected, atol=0.02)


def test_each_architecture_embeds(tiny):
    packed, plain = tiny(MeanEmbedder, transformers.AutoModel)
    texts = ["", *(claim for _, claim in PAIRS)]
    assert (packed.embed(texts) * plain.embed(texts)).sum(axis=1).min() > 0.999


def test_each_architecture_fills_at_the_first_mask(tiny):
    packed, plain = tiny(MaskFiller, transformers.AutoModelForMaskedLM)
    texts = [f"Rivers carry {MASK}.", "No mask.", f"A {MASK} is a fan of {MASK}."]
    for fills, expected in zip(packed.fill(texts, 5), plain.fill(texts, 30), strict=True):
        assert bool(fills) == bool(expected)
        assert fills == pytest.approx({word: expected[word] for word in fills}, rel=0.15)
    assert packed.fill(["No mask."], 5) == [{}]
