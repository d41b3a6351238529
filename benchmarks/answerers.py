"""Polytuplet against cross-entropy on ReClor: the same encoder, batches and steps for both.

python -m benchmarks.answerers FOLDER

FOLDER keeps checkpoints, models and marks, so a stopped run goes on where it was. The validation items are
read only when both models are trained.
"""

import argparse
import json
import random
import shutil
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from foilsmith.core.answerers import AnswererRecipe, answerer_split, as_choice, marks
from foilsmith.core.answering import Answerer
from foilsmith.core.estimates import mean_of
from foilsmith.core.questions import Question
from foilsmith.core.training import Progress, Trainer
from foilsmith.formats.questions import read_questions
from foilsmith.models.polytuplet.saved import TrainedAnswerer
from foilsmith.models.runtime import detect_runtime
from foilsmith.models.training.answerers import answerer_trainer

DEFAULT_DATA = Path(__file__).resolve().parents[2] / "shared" / "data" / "reclor"
BASE = "cross-encoder/nli-deberta-v3-xsmall"
LOSSES = ("polytuplet", "cross-entropy")
MIN_ACCURACY = 0.4
STRETCH_SECONDS = 240
SHUFFLED = 50
# What two cores can do in well under an hour.
BUDGET = {
    "epochs": 1,
    "learning_rate": 2e-4,
    "frozen_layers": 8,
    "passage_tokens": 24,
    "withheld_share": 0.5,
    "checks_per_epoch": 1,
    "patience": 0,
}


def read(path: Path) -> list[Question]:
    return list(read_questions(path.name, path.read_bytes()).questions)


def train(trainer: Trainer, folder: Path) -> Progress:
    """Leaves the model in `folder / "model"`. A stretch counts once its folder has been renamed."""
    while not (folder / "model").exists():
        checkpoints, out = sorted(folder.glob("step-*")), folder / "partial"
        shutil.rmtree(out, ignore_errors=True)
        until = time.monotonic() + STRETCH_SECONDS
        progress = trainer.advance(
            max(checkpoints, default=None), out, lambda _, until=until: time.monotonic() > until
        )
        (folder / "progress.json").write_text(progress.model_dump_json())
        out.rename(folder / ("model" if progress.finished else f"step-{progress.step:09d}"))
        for checkpoint in checkpoints:
            shutil.rmtree(checkpoint)
        recent = [f"{point.loss:.2f}" for point in progress.curve[-5:]]
        print(f"{folder.name}: step {progress.step} of {progress.steps}, loss", *recent, file=sys.stderr)
    return Progress.model_validate_json((folder / "progress.json").read_bytes())


def changed_by_shuffling(answerer: Answerer, questions: Sequence[Question]) -> int:
    choices, chance = [as_choice(question) for question in questions], random.Random(0)
    shuffled = [c._replace(options=tuple(chance.sample(c.options, len(c.options)))) for c in choices]
    before, after = (
        [dict(zip(c.options, row, strict=True)) for c, row in zip(each, answerer.answer(each), strict=True)]
        for each in (choices, shuffled)
    )
    return sum(one != other for one, other in zip(before, after, strict=True))


def score(folder: Path, questions: Sequence[Question]) -> dict:
    kept = folder / "marks.json"
    if not kept.exists():
        answerer = TrainedAnswerer(folder / "model", detect_runtime())
        found = {
            "open": marks(answerer, questions),
            "closed": marks(answerer, questions, closed_book=True),
            "changed": changed_by_shuffling(answerer, questions[:SHUFFLED]),
        }
        kept.write_text(json.dumps(found))
    return json.loads(kept.read_bytes())


def percent(values: Sequence[float]) -> str:
    value, low, high, _ = mean_of(values)
    return f"{100 * value:.1f} ({100 * low:.1f} to {100 * high:.1f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--data", type=Path, default=DEFAULT_DATA)
    parser.add_argument("--base", default=BASE)
    parser.add_argument("--recipe", type=json.loads, default={}, help='changes, such as {"epochs": 4}')
    parser.add_argument("--only", choices=LOSSES, help="train this model and stop, to run two side by side")
    arguments = parser.parse_args()
    recipe = AnswererRecipe(**BUDGET | arguments.recipe)
    arguments.folder.mkdir(parents=True, exist_ok=True)
    stamp, settings = arguments.folder / "settings.txt", f"{arguments.base} {recipe.model_dump_json()}"
    if not stamp.exists():
        stamp.write_text(settings)
    elif stamp.read_text() != settings:
        sys.exit(f"{arguments.folder} holds a run with other settings. Choose another folder.")

    split = answerer_split(read(arguments.data / "train.jsonl.xz"), recipe)
    runs = {
        loss: train(
            answerer_trainer(
                arguments.base, split, recipe.model_copy(update={"loss": loss}), detect_runtime()
            ),
            arguments.folder / loss,
        )
        for loss in ([arguments.only] if arguments.only else LOSSES)
    }
    if arguments.only:
        return
    questions = read(arguments.data / "valid.jsonl")
    scores = {loss: score(arguments.folder / loss, questions) for loss in LOSSES}

    print(f"{settings}\n{len(split.training)} trained on, {len(questions)} scored; 95% intervals\n")
    print("| Loss | Accuracy, % | Without the passage, % | Held-out cross-entropy | Steps | Minutes |")
    print("|---|---|---|---|---|---|")
    for loss, run in runs.items():
        accuracies = " | ".join(percent(scores[loss][book]) for book in ("open", "closed"))
        print(f"| {loss} | {accuracies} | {run.best_validation:.3f} | {run.steps} | {run.seconds / 60:.0f} |")
    differences = (
        percent([one - other for one, other in zip(*(scores[loss][book] for loss in LOSSES), strict=True)])
        for book in ("open", "closed")
    )
    print(f"| paired difference | {' | '.join(differences)} | | | |")
    changed = sum(each["changed"] for each in scores.values())
    shuffled = len(LOSSES) * len(questions[:SHUFFLED])
    print(f"\nShuffling the options changed {changed} of {shuffled} sets of probabilities.")
    sys.exit(bool(changed) or mean_of(scores["polytuplet"]["open"]).value < MIN_ACCURACY)


if __name__ == "__main__":
    main()
