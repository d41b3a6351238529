"""Every model role and training loss on CUDA, against the same on the CPU in fp32.

python -m benchmarks.gpu_checks
"""

import argparse
import contextlib
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.distractor_sets import BASE, DEFAULT_DATA, TEMPLATE, read
from foilsmith.core.answerers import DEFAULT_ANSWERER, DEFAULT_ENCODER, AnswererRecipe, as_choice
from foilsmith.core.distractors import DistractorRecipe
from foilsmith.core.protocols import MASK, ModelNames
from foilsmith.core.questions import Question
from foilsmith.core.splits import Split
from foilsmith.core.training import Progress, Trainer
from foilsmith.methods.sources.seq2seq.templates import examples
from foilsmith.models.bertscore import BertScorer
from foilsmith.models.encoders import ClassifierEntailer, MaskFiller, MeanEmbedder
from foilsmith.models.generators import TorchContinuer
from foilsmith.models.likelihood_answerer import LikelihoodAnswerer
from foilsmith.models.proposers import TorchProposer
from foilsmith.models.residency import release_memory
from foilsmith.models.runtime import PLAIN, Runtime, detect_runtime, take_device
from foilsmith.models.training.answerers import answerer_trainer
from foilsmith.models.training.distractors import DistractorTask
from foilsmith.models.training.loop import Loop

QUESTIONS, STEPS = 12, 6
MAX_FP32_DIFFERENCE, MAX_BF16_DIFFERENCE = 0.001, 0.05
NAMES = ModelNames()
Check = Callable[[Runtime], Sequence]


def roles(questions: Sequence[Question]) -> dict[str, Check]:
    stems, cues = [each.stem for each in questions], [cue for cue, _ in examples(questions, TEMPLATE)]
    pairs, choices = [(each.stem, each.answer) for each in questions], list(map(as_choice, questions))
    options, blanks = [each.options for each in choices], [f"{stem} It is {MASK}." for stem in stems]
    checks: dict[str, Check] = {
        "embedder": lambda on: MeanEmbedder(NAMES.embedder, on).embed(stems),
        "entailer": lambda on: ClassifierEntailer(NAMES.entailer, on).judge(pairs),
        "filler": lambda on: [max(each.values()) for each in MaskFiller(NAMES.filler, on).fill(blanks, 30)],
        "continuer's text": lambda on: TorchContinuer(NAMES.continuer, on).extend(stems, 6),
        "continuer's scores": lambda on: TorchContinuer(NAMES.continuer, on).score(stems),
        "BERTScore": lambda on: BertScorer(NAMES.filler, on).score(pairs, 10),
    }
    for name in (DEFAULT_ANSWERER, NAMES.continuer):
        checks[f"answerer, {name}"] = partial(option_scores, name, questions)
    for name in (BASE, NAMES.continuer):
        checks[f"likelihoods, {name}"] = lambda on, n=name: TorchProposer(n, on).likelihoods(cues, options)
    return checks


def option_scores(name: str, questions: Sequence[Question], runtime: Runtime) -> list[float]:
    answerer = LikelihoodAnswerer(name, runtime)
    scores = answerer.scorer.score([answerer.tokens(as_choice(question)) for question in questions])
    return [sum(option) for each in scores for option in each]


def curve(trainer: Trainer) -> list[float]:
    """The first steps' losses. They depend on the earlier steps' gradients."""
    losses: list[float] = []

    def watch(progress: Progress) -> bool:
        losses.append(progress.curve[-1].loss)
        if len(losses) == STEPS:
            raise InterruptedError  # nothing is to be saved
        return False

    with contextlib.suppress(InterruptedError):
        trainer.advance(None, Path("unused"), watch)
    return losses


def losses(questions: Sequence[Question]) -> dict[str, Check]:
    # Batches of two leave the triplet loss no choice of negative, which each device would draw differently.
    common = {"epochs": 2, "batch_size": 2, "patience": 0, "checks_per_epoch": 1, "learning_rate": 2e-5}
    some = examples(questions, TEMPLATE)

    def generator(base: str, settings: dict, on: Runtime) -> list[float]:
        recipe = DistractorRecipe(contrastive_epochs=2, **common | settings)
        return curve(Loop(lambda: DistractorTask(base, some, some[:1], recipe, on), recipe, on))

    def answerer(loss: str, on: Runtime) -> list[float]:
        recipe = AnswererRecipe(loss=loss, dropout=0, **common)
        return curve(answerer_trainer(DEFAULT_ENCODER, Split(questions, questions[:1]), recipe, on))

    return {
        "cross-entropy": partial(generator, BASE, {"contrastive_weight": 0}),
        "InfoNCE": partial(generator, BASE, {"loss": "infonce"}),
        "triplet": partial(generator, BASE, {"loss": "triplet", "pooling": "max"}),
        "InfoNCE, causal": partial(generator, NAMES.continuer, {"loss": "infonce"}),
        "polytuplet": partial(answerer, "polytuplet"),
        "cross-entropy of options": partial(answerer, "cross-entropy"),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DEFAULT_DATA)
    questions = read(parser.parse_args().data / "sciq", "valid")[:QUESTIONS]
    take_device("cuda")
    default, failed = detect_runtime(), []
    print("Relative difference from the CPU's numbers, or the share of texts that differ\n")
    print(f"| Check | float32 | {default.precision} |\n|---|--:|--:|")
    for name, check in (roles(questions) | losses(questions)).items():
        expected = np.array(check(PLAIN))
        found = [np.array(check(on)) for on in (replace(default, precision="float32"), default)]
        if expected.dtype.kind == "U":
            # Rounding may rightly swap two words that are nearly as likely, so bf16's texts have no limit.
            (exact, fast), limit = [(each != expected).mean() for each in found], 1.0
        else:
            exact, fast = (np.linalg.norm(each - expected) / np.linalg.norm(expected) for each in found)
            limit = MAX_BF16_DIFFERENCE
        print(f"| {name} | {exact:.1e} | {fast:.1e} |", flush=True)
        release_memory()
        if not (exact <= MAX_FP32_DIFFERENCE and fast <= limit):
            failed.append(name)
    sys.exit(f"Too far from the CPU: {'; '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
