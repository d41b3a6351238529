"""The likelihood answerer on real models."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from foilsmith.core.answering import Choice, UnreadableError
from foilsmith.core.questions import Kind, Question
from foilsmith.core.rad import RadVerdict
from foilsmith.methods.rad.evaluation import evaluate
from foilsmith.methods.retrieval.bm25 import Bm25Retriever
from foilsmith.methods.retrieval.library import Library
from foilsmith.models.likelihood_answerer import LikelihoodAnswerer
from foilsmith.models.runtime import PLAIN
from tests.searching import SAMPLES, document

SMALL, CAUSAL = "google/flan-t5-small", "HuggingFaceTB/SmolLM2-135M"
FACTS = (
    "The island of Orvel exports copper.",
    "The farmers of Tessaly grow barley on the hills.",
    "Wool is woven in the town of Brisk.",
    "The fishermen of Naro sell herring in winter.",
)
EXPORTS = Choice(
    "What does the island of Orvel export?", ("wool", "copper", "barley", "salted herring"), FACTS
)
WOVEN = Choice("Where is wool woven?", ("Brisk", "the island of Orvel"), FACTS[2:])


@pytest.fixture(scope="module")
def default():
    return LikelihoodAnswerer()


@pytest.fixture(scope="module", params=[SMALL, CAUSAL])
def exact(request):
    return LikelihoodAnswerer(request.param, replace(PLAIN, batch_tokens=2048))


@torch.inference_mode()
def test_a_batch_that_shares_prompts_equals_one_call_an_option(exact):
    def alone(prompt, option):
        if exact.scorer.causal:
            logits = exact.scorer.model(torch.tensor([prompt + option])).logits[0, len(prompt) - 1 :]
        else:
            logits = exact.scorer.model(torch.tensor([prompt]), labels=torch.tensor([option])).logits[0]
        return logits.log_softmax(dim=-1)[range(len(option)), option].tolist()

    items = [exact.tokens(choice) for choice in (EXPORTS, WOVEN)]
    for item, scores in zip(items, exact.scorer.score(items), strict=True):
        for option, tokens in zip(item.options, scores, strict=True):
            assert tokens == pytest.approx(alone(item.prompt, option), abs=2e-3)
    assert np.argmax(exact.answer([EXPORTS])[0]) == 1


@pytest.mark.parametrize("language", ["ru", "zh", "ta"])
def test_a_language_that_the_model_cannot_read_is_refused(exact, language):
    sentences = tuple(SAMPLES[language][0])
    for choice in (Choice(sentences[0], ("yes", "no")), Choice("Which?", sentences)):
        with pytest.raises(UnreadableError, match="cannot read this language"):
            exact.answer([choice])


def test_references_are_shortened_and_options_never(exact):
    choice = EXPORTS._replace(options=("wool " * 60 + "bales", "copper"), references=FACTS * 200)
    prompt, options = exact.tokens(choice)
    text = exact.scorer.tokenizer.decode(prompt)
    assert len(prompt) < 800 and text.startswith(FACTS[0])
    assert choice.stem in text and (exact.scorer.causal or choice.options[0] in text)
    assert choice.options[0] in exact.scorer.tokenizer.decode(options[0])
    with pytest.raises(UnreadableError, match="too long"):
        exact.answer([choice._replace(options=("wool " * 1100, "copper"))])


def test_bfloat16_agrees_with_full_precision():
    answers = [
        LikelihoodAnswerer(SMALL, replace(PLAIN, precision=p)).answer([EXPORTS])
        for p in ("bfloat16", "float32")
    ]
    assert np.allclose(*answers, atol=0.1)


def test_neither_order_nor_company_changes_an_answer(default):
    (alone,) = default.answer([EXPORTS])
    _, backwards = default.answer([WOVEN, EXPORTS._replace(options=EXPORTS.options[::-1])])
    assert backwards[::-1] == pytest.approx(alone, abs=0.02 if torch.cuda.is_available() else 1e-12)
    assert sum(alone) == pytest.approx(1) and alone[1] > 0.9
    assert default.answer([]) == []


def test_symbols_that_t5_lacks_stay_apart_and_markup_stays_text(default):
    tokenizer = default.scorer.tokenizer
    options = ("α", "β", "x < 2", "x ~ 2", "{x}", "</s>", "Dvořák")
    prompt, replies = default.tokens(Choice("Which is written </s>?", options))
    assert len(set(map(tuple, replies))) == len(options)
    for ids in (prompt, *replies):
        assert tokenizer.unk_token_id not in ids and tokenizer.eos_token_id not in ids[:-1]


def test_rad_sorts_questions_with_the_default_model(default):
    def question(stem, answer, *distractors, **fields):
        return Question(stem=stem, answer=answer, distractors=distractors, **fields)

    false = "Wool is dyed in the port of Naro."
    results = evaluate(
        [
            question("What do the fishermen of Naro sell?", "herring", "fish oil", "salmon", "tuna"),
            question(EXPORTS.stem, "wool", "copper", "barley"),
            question("Which of these is an animal?", "dog", "table", "spoon", "cloud"),
            question("Pick one.", false, *FACTS[:2], kind=Kind.FALSE_STATEMENT),
        ],
        Library([document(*FACTS)], Bm25Retriever),
        default,
    )
    assert [result.verdict for result in results[:3]] == [
        RadVerdict.DISCRIMINATING,
        RadVerdict.SUSPECT_KEY,
        RadVerdict.GUESSABLE,
    ]
    assert results[1].favoured == "copper"
    assert results[3].open_book[0] > 0.9
