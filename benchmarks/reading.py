"""Distractors for reading comprehension, trained and untrained.

python -m benchmarks.reading train WORK [--examples 1800]
python -m benchmarks.reading score WORK SET [--sample N] [--trained] [--untuned MODEL] [--bertscore]

WORK keeps the trained model, and each run's questions to read.
"""

import argparse
import lzma
import random
import time
from pathlib import Path
from typing import Any

from benchmarks.distractor_sets import DEFAULT_DATA
from foilsmith.core.completion import Resources, TrainedGenerator
from foilsmith.core.distractors import DistractorRecipe
from foilsmith.core.estimates import mean_of
from foilsmith.core.questions import STATEMENT_KINDS, Question
from foilsmith.core.settings import Settings
from foilsmith.core.splits import Split
from foilsmith.methods.evaluation.matches import summarise
from foilsmith.methods.evaluation.resemblance import (
    aligned,
    bleu,
    bleu_counts,
    shuffled_references,
    text_scores,
)
from foilsmith.methods.sources.seq2seq.templates import READING
from foilsmith.methods.text.language import question_language
from foilsmith.methods.text.reading_kinds import kind_of_stem
from foilsmith.models.loading import load_instruct, load_models
from foilsmith.worker.distractor_pipeline import ModelDistractorPipeline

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
SETS = ("race", "ru-race-tf", "ru-race-title", "use-tf", "muserc")


def read(folder: Path, part: str, size: int | None) -> list[Question]:
    """A seeded sample. Of RACE, only the true/false questions."""
    path = next(folder.glob(f"{part}.jsonl*"))
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8") as lines:
        questions = [Question.model_validate_json(line) for line in lines]
    if folder.name == "race":
        questions = [each for each in questions if kind_of_stem(each.stem) == each.kind in STATEMENT_KINDS]
    return random.Random(0).sample(questions, len(questions))[:size]


def train(pipeline: ModelDistractorPipeline, data: Path, work: Path, examples: int) -> None:
    split = Split(read(data / "race", "train", examples), read(data / "race", "valid", VALIDATION))
    began = time.process_time()
    progress = pipeline.trainer(BASE, split, READING, RECIPE).advance(None, work / "model", lambda _: False)
    minutes = (time.process_time() - began) / 60
    print(f"{examples} examples in {minutes:.1f} processor minutes; loss {progress.best_validation:.2f}")


def report(
    pipeline: ModelDistractorPipeline, label: str, gold: list[Question], predicted: list[Any], bert: bool
) -> list[float]:
    """Returns each question's chrF."""
    texts = [aligned(options, each.distractors) for each, options in zip(gold, predicted, strict=True)]
    items = [text_scores(each, question_language(gold[0])) for each in texts]
    scores = {"bleu": bleu(list(map(bleu_counts, texts)))} | summarise(items)
    if bert:
        settings = Settings()
        scores["bertscore"] = mean_of(
            pipeline.bert_scores(settings.bertscore_model, settings.bertscore_layer, texts)
        )
    cells = [f"{name} {each.value:.1%} ({each.low:.1%} to {each.high:.1%})" for name, each in scores.items()]
    full = sum(len(options) >= 3 for options in predicted)
    print(f"{label}: {'; '.join(cells)}; three for {full} of {len(gold)}", flush=True)
    return [item["chrf"] for item in items]


def score(pipeline: ModelDistractorPipeline, arguments: argparse.Namespace) -> None:
    folder, work = arguments.data / arguments.set, arguments.work
    gold = read(folder, arguments.part or ("valid" if folder.name == "muserc" else "test"), arguments.sample)
    hidden = [each.model_copy(update={"distractors": (), "answer_index": None}) for each in gold]
    runs = {"untrained": Resources()}
    if arguments.trained:
        model = TrainedGenerator("trained", work / "model", READING, ())
        runs |= {
            "trained": Resources(generator=model),
            "sequence": Resources(generator=model, method="sequence"),
        }
    if arguments.untuned:
        runs["untuned"] = Resources(untuned=arguments.untuned)
    chrfs = {"floor": report(pipeline, "floor", gold, shuffled_references(gold), arguments.bertscore)}
    for label, resources in runs.items():
        began = time.process_time()
        made = pipeline.complete(hidden, 3, resources, lambda: None)
        print(f"{label}: {(time.process_time() - began) / len(gold):.1f} processor seconds a question")
        lines = (each.question.model_dump_json(exclude_defaults=True) + "\n" for each in made)
        (work / f"{folder.name}-{label}.jsonl").write_text("".join(lines), encoding="utf-8")
        if label in ("sequence", "untuned"):
            report(
                pipeline, f"{label}, ungated", gold, [each.before_gate for each in made], arguments.bertscore
            )
        chrfs[label] = report(
            pipeline, label, gold, [each.question.distractors for each in made], arguments.bertscore
        )
    for other in ("untrained", "floor") if arguments.trained else ():
        gain = mean_of([ours - theirs for ours, theirs in zip(chrfs["trained"], chrfs[other], strict=True)])
        print(f"chrF, trained less {other}: {gain.value:+.1%} ({gain.low:+.1%} to {gain.high:+.1%})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=["train", "score"])
    parser.add_argument("work", type=Path)
    parser.add_argument("set", nargs="?", default="race", choices=SETS)
    parser.add_argument("--data", type=Path, default=DEFAULT_DATA)
    parser.add_argument("--examples", type=int, default=1800)
    parser.add_argument("--part", choices=["valid", "test"])
    parser.add_argument("--sample", type=int)
    parser.add_argument("--trained", action="store_true")
    parser.add_argument("--untuned", metavar="MODEL")
    parser.add_argument("--bertscore", action="store_true")
    arguments, settings = parser.parse_args(), Settings()
    arguments.work.mkdir(parents=True, exist_ok=True)
    cache, name = settings.model_cache, settings.instruct_model
    local = load_instruct(name, cache) if name else None
    pipeline = ModelDistractorPipeline(load_models(settings.models, cache), cache, local)
    if arguments.task == "train":
        train(pipeline, arguments.data, arguments.work, arguments.examples)
    else:
        score(pipeline, arguments)


if __name__ == "__main__":
    main()
