"""The polytuplet answerer, its baseline and the search."""

import itertools
import math
import random

import pytest
import torch
from transformers import AutoConfig, AutoModel, AutoTokenizer

from foilsmith.core.answerers import AnswererRecipe, answerer_split, marks
from foilsmith.core.answering import Choice
from foilsmith.core.errors import ModelError
from foilsmith.core.protocols import ModelNames
from foilsmith.core.questions import Question
from foilsmith.models.hub import fetch
from foilsmith.models.losses.option_entropy import option_entropy
from foilsmith.models.losses.polytuplet import polytuplet
from foilsmith.models.polytuplet.saved import TrainedAnswerer
from foilsmith.models.polytuplet.tokens import ChoiceTokens
from foilsmith.models.runtime import Runtime, detect_runtime
from foilsmith.models.training.answerers import AnswererTask, answerer_trainer
from foilsmith.models.training.hyperband import RECORD, SearchRecord

EXACT = Runtime("cpu", "float32", batch_tokens=512)
SMALL = ModelNames().embedder
HEDGED, ABSOLUTE = ("some", "many", "a few"), ("all", "no", "only")


def quiz(count):
    """Two to four options, of which the hedged one is right."""
    chance = random.Random(0)
    return [
        Question(
            stem="Which?",
            passage=f"Farm {number}.",
            answer=f"{chance.choice(HEDGED)} {number}",
            distractors=tuple(f"{word} {number}" for word in chance.sample(ABSOLUTE, 1 + number % 3)),
        )
        for number in range(count)
    ]


def shrunk(name, folder, **sizes):
    """A real architecture and tokenizer, with a few random weights."""
    config = AutoConfig.from_pretrained(fetch(name), num_hidden_layers=1, num_attention_heads=2, **sizes)
    torch.manual_seed(0)
    AutoModel.from_config(config).save_pretrained(folder)
    AutoTokenizer.from_pretrained(fetch(name)).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return shrunk(SMALL, tmp_path_factory.mktemp("tiny"), hidden_size=8, intermediate_size=8)


def train(base, recipe, folder, runtime=EXACT, count=40):
    split = answerer_split(quiz(count), recipe)
    assert answerer_trainer(base, split, recipe, runtime).advance(None, folder, lambda _: False).finished
    return split


def test_a_polytuplet_step_draws_the_key_in_and_pushes_only_near_negatives_out():
    passage = torch.zeros(2)
    options = torch.tensor([[1.0, 0], [0, 0.5], [0, -1.2], [-3, 0]], requires_grad=True)

    def distances(points):
        return (points - passage).square().sum(dim=1)[None]

    polytuplet(distances(options), margin=1.4, hard_share=0.5).backward()
    key, hard, semi_hard, easy = (distances(options - 0.05 * options.grad) - distances(options))[0].tolist()
    assert key < 0 < min(hard, semi_hard)
    assert easy == 0


def test_mining_weighs_hard_and_semi_hard_negatives_apart():
    distances = torch.tensor([[1.0, 0.5, 1.0, 1.5, 2.5, math.inf]], requires_grad=True)
    loss = polytuplet(distances, margin=1, hard_share=0.75)
    loss.backward()
    assert loss.item() == 1.5 * 1.5 + 1.5 * 1 + 0.5 * 0.5
    assert distances.grad.tolist() == [[3.5, -1.5, -1.5, -0.5, 0, 0]]


def test_a_cross_entropy_step_raises_the_key_and_ignores_padding():
    scores = torch.tensor([[0.0, 0.0, -math.inf]], requires_grad=True)
    loss = option_entropy(scores)
    loss.backward()
    assert loss.item() == pytest.approx(math.log(2))
    assert (scores - scores.grad).tolist() == [[0.5, -0.5, -math.inf]]


@pytest.mark.parametrize("loss", ["polytuplet", "cross-entropy"])
def test_a_real_encoder_learns_and_ignores_the_order_of_options(tmp_path, loss):
    recipe = AnswererRecipe(loss=loss, epochs=2, batch_size=8, learning_rate=1e-4, checks_per_epoch=1)
    split = train(SMALL, recipe, tmp_path / "model", detect_runtime())
    answerer = TrainedAnswerer(tmp_path / "model", detect_runtime())
    assert marks(answerer, split.held_out) == marks(answerer, split.held_out, closed_book=True) == [1] * 10
    options, seen = ("all of the hens", "some", "no geese", "some"), set()
    for order in set(itertools.permutations(options)):
        [row] = answerer.answer([Choice("Which?", order, ("Hens lay.",))])
        assert sum(row) == pytest.approx(1)
        seen.add(frozenset(zip(order, row, strict=True)))
    assert len(seen) == 1
    assert answerer.answer([Choice("Which?", order)]) != [row]
    assert answerer.answer([]) == []


@pytest.mark.parametrize("role", ["filler", "entailer"])
def test_other_encoders_train_and_take_overlong_input(tmp_path, role):
    base = shrunk(getattr(ModelNames(), role), tmp_path / "base", hidden_size=8, intermediate_size=8)
    train(base, AnswererRecipe(epochs=1, passage_tokens=4000), tmp_path / "model")
    long = "word " * 600
    choices = [Choice(long, ("a", ""), (long,)), Choice("", (long, "b", "c"), (long,))]
    rows = TrainedAnswerer(tmp_path / "model", EXACT).answer(choices)
    assert [(len(row), round(sum(row), 6)) for row in rows] == [(2, 1), (3, 1)]


def test_the_passage_is_shortened_and_never_an_option(tiny):
    tokenizer = AutoTokenizer.from_pretrained(tiny)
    tokens = ChoiceTokens(tokenizer, AutoConfig.from_pretrained(tiny), passage_tokens=400)
    encoded = tokens.encode(Choice("why [SEP]", ("cat " * 300, "dog"), ("hay " * 1000,)))
    long, short = (tokenizer.convert_ids_to_tokens(list(row.ids)) for row in encoded.options)
    assert long.count("cat") == 300 and "why" in long and long.count("[SEP]") == 2
    assert 100 < long.count("hay") == short.count("hay") < 210
    assert short[encoded.options[1].start :] == ["dog", "[SEP]"]


@pytest.mark.parametrize(("share", "low", "high"), [(0, 0, 0), (0.5, 8, 22)])
def test_the_passage_is_sometimes_withheld(tiny, share, low, high):
    recipe = AnswererRecipe(withheld_share=share)
    task, seen = AnswererTask(tiny, answerer_split(quiz(40), recipe), recipe, EXACT), []
    task.model.register_forward_pre_hook(lambda _, batch: seen.extend(batch[0]))
    torch.manual_seed(0)
    task.loss(range(30), 0)
    assert low <= sum(len(each.passage.ids) == 2 for each in seen) <= high


def test_frozen_layers_are_not_trained(tiny):
    recipe = AnswererRecipe(frozen_layers=5)
    split = answerer_split(quiz(40), recipe)
    task = AnswererTask(SMALL, split, recipe, EXACT)
    task.loss([0, 1], 0).backward()
    trained = [name for name, weights in task.model.named_parameters() if weights.grad is not None]
    assert {name.partition(".")[0] for name in trained} == {"options", "passages"}
    assert {".layer.5." in name for name in trained if ".head." not in name} == {True}
    with pytest.raises(ModelError, match="leaves none to train"):
        AnswererTask(tiny, split, recipe, EXACT)


def test_unfit_models_are_refused(tiny, tmp_path):
    with pytest.raises(ModelError, match="does not hold a trained answerer"):
        TrainedAnswerer(tmp_path, EXACT)
    recipe = AnswererRecipe()
    with pytest.raises(ModelError, match="not a text encoder"):
        AnswererTask(ModelNames().continuer, answerer_split(quiz(40), recipe), recipe, EXACT)
    khmer = [question.model_copy(update={"stem": "តើ មួយ ណា ត្រូវ"}) for question in quiz(40)]
    with pytest.raises(ModelError, match="cannot read these questions' language"):
        AnswererTask(tiny, answerer_split(khmer, recipe), recipe, EXACT)


def test_a_search_prunes_trains_the_best_settings_and_resumes_exactly(tiny, tmp_path):
    recipe = AnswererRecipe(trials=6, epochs=2, checks_per_epoch=2, learning_rate=0.01, batch_size=10)
    split = train(tiny, recipe, tmp_path / "whole")
    record = SearchRecord.model_validate_json((tmp_path / "whole" / RECORD).read_bytes())
    assert len(record.trials) == 6 and record.trials[0].settings == {}
    assert any(trial.pruned and len(trial.validations) < 4 for trial in record.trials)
    assert record.best().settings
    assert TrainedAnswerer(tmp_path / "whole", EXACT).recipe == recipe.model_copy(
        update=record.best().settings
    )

    resume, steps = None, []

    def pause(progress):
        steps.append(progress.step)
        return len(steps) % 3 == 0

    for stretch in itertools.count():
        out = tmp_path / str(stretch)
        progress = answerer_trainer(tiny, split, recipe, EXACT).advance(resume, out, pause)
        resume = out
        if progress.finished:
            break
    assert stretch > 4 and steps == sorted(set(steps)) and steps[-1] == progress.steps == 6 * 4 + 6
    assert (out / "model.safetensors").read_bytes() == (tmp_path / "whole/model.safetensors").read_bytes()
