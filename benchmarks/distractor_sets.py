"""SciQ and DGen without their passages, and the generators that the distractor benchmarks train on them."""

import lzma
from pathlib import Path

from foilsmith.core.completion import TrainedGenerator
from foilsmith.core.distractors import DistractorRecipe
from foilsmith.core.questions import Question
from foilsmith.core.splits import Split, split
from foilsmith.methods.sources.seq2seq.templates import examples, teachable
from foilsmith.models.runtime import detect_runtime
from foilsmith.models.training.distractors import DistractorTask
from foilsmith.models.training.loop import Loop

DEFAULT_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
BASE = "google/flan-t5-base"
TEMPLATE = "stem-and-key"
SECOND_STAGES = {
    "none": {"contrastive_weight": 0},
    "infonce": {"loss": "infonce"},
    "triplet": {"loss": "triplet"},
}


def read(folder: Path, part: str) -> list[Question]:
    """Every record, also those whose key is among their distractors."""
    path = next(folder.glob(f"{part}.jsonl*"))
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8") as lines:
        return [Question.model_validate_json(line).model_copy(update={"passage": None}) for line in lines]


def training_questions(folder: Path) -> list[Question]:
    return [question for question in read(folder, "train") if teachable(question)]


def trainer(base: str, data: Split, recipe: DistractorRecipe) -> Loop:
    training, held_out = (examples(part, TEMPLATE) for part in data)
    runtime = detect_runtime()
    return Loop(lambda: DistractorTask(base, training, held_out, recipe, runtime), recipe, runtime)


def generator(folder: Path, work: Path, base: str, second_stage: str) -> TrainedGenerator:
    """One epoch of cross-entropy, which every second stage shares, then one more. `work` keeps both."""
    data = split(training_questions(folder))
    recipe = DistractorRecipe(epochs=2, patience=0, checks_per_epoch=1, **SECOND_STAGES[second_stage])
    first, model = (work / f"{folder.name}-{Path(base).name}-{stage}" for stage in (1, second_stage))
    if not first.exists():
        trainer(base, data, recipe).advance(None, first, lambda progress: 2 * progress.step == progress.steps)
    if not model.exists():
        trainer(base, data, recipe).advance(first, model, lambda _: False)
    return TrainedGenerator(model.name, model, TEMPLATE, data.held_out)
