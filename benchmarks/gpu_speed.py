"""Training, generation and entailment on a GPU, against one item at a time in fp32 on the same GPU.

python -m benchmarks.gpu_speed WORK

It trains a generator on SciQ by the default recipe, leaves it in WORK, and writes distractors with it.
"""

import argparse
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import torch

from benchmarks.distractor_sets import BASE, DEFAULT_DATA, TEMPLATE, read, trainer, training_questions
from benchmarks.rates import papers_rate, rate
from foilsmith.core.distractors import DistractorRecipe
from foilsmith.core.protocols import ModelNames
from foilsmith.core.questions import Question
from foilsmith.core.splits import split
from foilsmith.methods.sources.seq2seq.source import BEAMS
from foilsmith.methods.sources.seq2seq.templates import examples
from foilsmith.models.encoders import ClassifierEntailer
from foilsmith.models.proposers import TorchProposer
from foilsmith.models.runtime import PLAIN, Runtime, detect_runtime, take_device

MIN_GENERATION_RATIO, MIN_TRAINING_RATIO = 100, 15
PAPER_STEPS, PLAIN_ITEMS, CHUNK = 80, 50, 100


def peak() -> None:
    print(f"  peak memory {torch.cuda.max_memory_allocated() / 1e9:.1f} GB")
    torch.cuda.reset_peak_memory_stats()


def training(base: str, questions: Sequence[Question], out: Path) -> float:
    plain = papers_rate(base, questions, PAPER_STEPS, "cuda")
    peak()
    run = trainer(base, split(questions), DistractorRecipe(patience=0)).advance(None, out, lambda _: False)
    speed, checks = run.examples / run.seconds, [point.validation for point in run.curve if point.validation]
    print(f"training in Foilsmith: {speed:.2f} a second, {speed / plain:.1f} times as fast")
    print(f"  held-out cross-entropy from {checks[0]:.2f} to {checks[-1]:.2f}")
    peak()
    return speed / plain


def against_plain(label: str, load: Callable[[Runtime], Callable], items: Sequence) -> float:
    """Neither path is timed on what it was warmed up with."""
    plain, fast = load(replace(PLAIN, device="cuda")), load(detect_runtime())
    warming, items = items[:CHUNK], items[CHUNK:]
    plain(warming[:3]), fast(warming)
    some = items[:: len(items) // PLAIN_ITEMS]
    slow = rate(f"{label}, one at a time in fp32", len(some), lambda: plain(some))
    chunks = [items[start : start + CHUNK] for start in range(0, len(items), CHUNK)]
    bulk = rate(f"{label}, {len(items)} in one call", len(items), lambda: fast(items))
    chunked = rate(f"{label}, {CHUNK} a call", len(items), lambda: list(map(fast, chunks)))
    print(f"  {bulk / slow:.0f} and {chunked / slow:.0f} times as fast")
    peak()
    return bulk / slow


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder that does not exist yet")
    parser.add_argument("--data", type=Path, default=DEFAULT_DATA)
    parser.add_argument("--base", default=BASE)
    options = parser.parse_args()
    take_device("cuda")
    print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}")
    folder = options.data / "sciq"
    trained = training(options.base, training_questions(folder), options.work)
    unseen = read(folder, "valid") + read(folder, "test")

    def generator(runtime: Runtime) -> Callable:
        proposer = TorchProposer(str(options.work), runtime)
        return lambda cues: proposer.propose(cues, BEAMS)

    generated = against_plain("generation", generator, [cue for cue, _ in examples(unseen, TEMPLATE)])
    pairs = [
        (f"{each.stem} {each.answer}", f"{each.stem} {foil}") for each in unseen for foil in each.distractors
    ]
    against_plain("entailment", lambda on: ClassifierEntailer(ModelNames().entailer, on).judge, pairs)
    sys.exit(generated < MIN_GENERATION_RATIO or trained < MIN_TRAINING_RATIO)


if __name__ == "__main__":
    main()
