"""Distractors for reading comprehension, trained and untrained.

python -m benchmarks.reading train WORK [--examples 1800]
python -m benchmarks.reading score WORK SET [--sample 60] [--trained] [--untuned MODEL] [--bertscore]

WORK keeps the trained model, and each run's questions to read.
"""

import argparse
import lzma
import random
import time
from pathlib import Path

from benchmarks.distractor_sets import DEFAULT_DATA
from foilsmith.core.distractors import DistractorRecipe
from foilsmith.core.questions import STATEMENT_KINDS, Question
from foilsmith.core.settings import Settings
from foilsmith.core.splits import Split
from foilsmith.methods.completion.templates import READING
from foilsmith.methods.reading.asking import kind_of_stem
from foilsmith.models.loading import load_models
from foilsmith.worker.distractor_kit import ModelDistractorKit

BASE = "google/flan-t5-small"
RECIPE = DistractorRecipe(
    epochs=1,
    contrastive_epochs=0,
    batch_size=8,
    learning_rate=5e-4,
    checks_per_epoch=1,
    patience=0,
    max_input_tokens=112,
)
VALIDATION = 16


def read(folder: Path, part: str, size: int | None) -> list[Question]:
    """A seeded sample. Of RACE, only the true/false questions."""
    path = next(folder.glob(f"{part}.jsonl*"))
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8") as lines:
        questions = [Question.model_validate_json(line) for line in lines]
    if folder.name == "race":
        questions = [each for each in questions if kind_of_stem(each.stem) == each.kind in STATEMENT_KINDS]
    return random.Random(0).sample(questions, len(questions))[:size]


def train(kit: ModelDistractorKit, data: Path, work: Path, examples: int) -> None:
    split = Split(read(data / "race", "train", examples), read(data / "race", "valid", VALIDATION))
    began = time.process_time()
    progress = kit.trainer(BASE, split, READING, RECIPE).advance(None, work / "model", lambda _: False)
    minutes = (time.process_time() - began) / 60
    print(f"{examples} examples in {minutes:.1f} processor minutes; loss {progress.best_validation:.2f}")
