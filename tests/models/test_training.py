import pytest
import torch
from safetensors.torch import load_file

from foilsmith.core.distractors import Cue, DistractorRecipe, Example
from foilsmith.core.errors import ModelError
from foilsmith.core.training import Recipe
from foilsmith.models.converted_proposer import load_proposer
from foilsmith.models.proposers import TorchProposer
from foilsmith.models.runtime import PLAIN, Runtime
from foilsmith.models.training.batching import parts, shuffled
from foilsmith.models.training.distractors import DistractorTask
from foilsmith.models.training.loop import Loop
from tests.models.tiny import ARCHITECTURES, tiny_generator

BATCHED = Runtime("cpu", "float32", batch_tokens=512)
EXAMPLES = [
    Example(Cue("Answer: red"), ("blue", "green")),
    Example(Cue("Question: Which city is it? Answer: Rome"), ("Paris, France", "Oslo")),
    Example(Cue("Answer: cat", tuple(enumerate(["A long passage."] * 30))), ("dog", "horse")),
]


@pytest.fixture(scope="module")
def bases(tmp_path_factory):
    return {name: tiny_generator(name, tmp_path_factory.mktemp(name)) for name in ARCHITECTURES}


def loop(base, examples=EXAMPLES, **settings):
    recipe = DistractorRecipe(**{"max_input_tokens": 16, "checks_per_epoch": 1, "patience": 0} | settings)
    return Loop(lambda: DistractorTask(base, examples, examples, recipe, PLAIN), recipe, PLAIN)


def never(_):
    return False


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_a_generator_learns_its_examples_and_both_engines_agree(bases, architecture, tmp_path):
    model = tmp_path / "model"
    # Copies put both orders of the distractors into every step, which steadies so short a run.
    trainer = loop(bases[architecture], EXAMPLES * 3, epochs=80, learning_rate=0.015)
    progress = trainer.advance(None, model, never)
    assert progress.curve[-1].validation < progress.curve[0].validation / 5
    cues = [cue for cue, _ in EXAMPLES]
    converted = Runtime("cpu", "float32", batch_tokens=512, ctranslate2=True)
    for runtime in (BATCHED, converted):
        proposer = load_proposer(str(model), runtime, tmp_path / "cache")
        found = zip(EXAMPLES, proposer.propose(cues, 4), proposer.write_sets(cues, 2), strict=True)
        for example, singles, whole in found:
            assert singles[0] in example.distractors
            assert whole
            assert set(whole) <= set(example.distractors)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_shared_likelihoods_equal_a_plain_forward_pass(bases, architecture):
    proposer = TorchProposer(bases[architecture], BATCHED)
    tokens, model, options = proposer._tokens, proposer._model, ["dog", "a rather long option"]
    cues = [cue for cue, _ in EXAMPLES[:2]]
    for cue, scores in zip(cues, proposer.likelihoods(cues, [options] * 2), strict=True):
        for option, score in zip(options, scores, strict=True):
            prompt, target = tokens.cue(cue), tokens.option(option)
            inputs, labels = (
                (prompt + target, [-100] * len(prompt) + target) if tokens.causal else (prompt, target)
            )
            loss = model(torch.tensor([inputs]), labels=torch.tensor([labels])).loss.item()
            assert score == pytest.approx(-loss * len(target), abs=1e-3)


@pytest.mark.parametrize(
    "settings", [{"loss": "infonce", "dropout": True}, {"loss": "triplet", "pooling": "max", "margin": 5}]
)
def test_a_resumed_run_equals_an_unbroken_one_and_the_second_stage_matters(bases, tmp_path, settings):
    def weights(name, resume=None, pause=never, **more):
        run = loop(bases["t5"], epochs=2, batch_size=2, learning_rate=0.01, **settings, **more)
        if run.advance(resume and tmp_path / resume, tmp_path / name, pause).finished:
            return load_file(tmp_path / name / "model.safetensors")["shared.weight"]
        return None

    whole = weights("whole")
    assert weights("paused", pause=lambda progress: progress.step == 1) is None
    assert torch.equal(weights("resumed", "paused"), whole)
    assert not torch.equal(weights("plain", contrastive_weight=0), whole)


def test_a_tokenizer_that_cannot_write_the_language_is_refused(bases, tmp_path):
    with pytest.raises(ModelError, match="cannot write these questions' language"):
        loop(bases["t5"], [Example(Cue("光"), ("叶绿体", "线粒体"))]).advance(None, tmp_path / "out", never)


def test_only_the_context_is_shortened_and_markers_stay_text(bases):
    tokens = loop(bases["t5"]).task._tokens
    assert tokens.tokenizer.decode(tokens.cue(EXAMPLES[2].cue)).endswith("Answer: cat</s>")
    assert len(tokens.cue(EXAMPLES[2].cue)) == 16
    assert tokens.end not in tokens.option("a </s> b")
    assert tokens.options(tokens.option("x | y") + tokens.option("{z}") + tokens.option("cut")[:-1]) == [
        "x / y"
    ]


class Drifting:
    """One weight that every step raises. Validation is best when it is near 0.25."""

    lengths, stage_starts = (1,), (20,)

    def __init__(self):
        self.model, self.epochs, self.saved = torch.nn.Linear(1, 1, bias=False), [], None
        torch.nn.init.zeros_(self.model.weight)

    def loss(self, indices, epoch):
        self.epochs.append(epoch)
        return -self.model.weight.sum()

    def validate(self):
        return abs(self.model.weight.item() - 0.25)

    def save(self, folder):
        self.saved = self.model.weight.item()


def test_early_stopping_ends_a_stage_and_the_best_weights_are_kept(tmp_path):
    run = Loop(Drifting, Recipe(epochs=40, learning_rate=0.1, patience=2, weight_decay=0), PLAIN)
    progress = run.advance(None, tmp_path / "out", never)
    assert run.task.epochs == [0, 1, 2, 3, 4, 20, 21]
    assert progress.finished
    assert run.task.saved == pytest.approx(0.25, abs=0.01)


def test_batches_hold_every_example_once_and_like_lengths_together():
    lengths = [index % 50 + 1 for index in range(500)]
    batches = shuffled(lengths, 8, "seed")
    assert sorted(index for batch in batches for index in batch) == list(range(500))
    assert sum(len(batch) * max(lengths[i] for i in batch) for batch in batches) < 1.1 * sum(lengths)
    assert batches != shuffled(lengths, 8, "another")
    assert parts([0, 1, 2], [60, 60, 60], 100) == [[0, 1], [2]]
