"""`complete` on the official test sets, learning from each set's own training split alone.

python -m benchmarks.distractors WORK sciq|dgen [--methods ranked reuse ...]
python -m benchmarks.distractors WORK dgen --ablation

WORK keeps the trained generators.
"""

import argparse
import json
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from benchmarks.distractor_sets import BASE, DEFAULT_DATA, SECOND_STAGES, generator, read, training_questions
from foilsmith.core.completion import ApprovedQuestions, Resources
from foilsmith.core.questions import Question
from foilsmith.core.settings import Settings
from foilsmith.core.splits import occurs_in
from foilsmith.methods.evaluation.held_out import score_generator
from foilsmith.methods.evaluation.matches import item_scores, summarise
from foilsmith.methods.model_cache import cached_models
from foilsmith.models.loading import load_models
from foilsmith.worker.distractor_pipeline import ModelDistractorPipeline

# The paper's best outputs, with the key and repeats removed: P@1 and F1@3.
PUBLISHED = {"sciq": (0.236, 0.161), "dgen": (0.236, 0.145)}
METHODS = ("ranked", "reuse", "beam", "sequence", "cluster", "fill", "rules")
SHOWN = ("p_at_1", "f1_at_3", "mrr", "ndcg_at_3", "key_or_repeat")


def report(label: str, questions: Sequence[Question], predicted: Sequence[Sequence[str]]) -> list[float]:
    pairs = zip(questions, predicted, strict=True)
    scores = summarise(
        [item_scores(each.answer, options, each.distractors, False) for each, options in pairs]
    )
    cells = [
        f"{name} {scores[name].value:.1%} ({scores[name].low:.1%} to {scores[name].high:.1%})"
        for name in SHOWN
    ]
    full = sum(len(options) >= 3 for options in predicted)
    print(f"{label}: {'; '.join(cells)}; three for {full} of {len(predicted)}", flush=True)
    return [scores["p_at_1"].value, scores["f1_at_3"].value]


def ablation(pipeline: ModelDistractorPipeline, folder: Path, work: Path, base: str) -> None:
    for stage in SECOND_STAGES:
        trained = generator(folder, work, base, stage)
        for part, questions in (("held-out", trained.held_out), ("test", read(folder, "test"))):
            scores = score_generator(pipeline.proposer(trained), trained.template, questions, lambda: None)
            cells = [
                f"{name} {each.value:.3f} ({each.low:.3f} to {each.high:.3f})"
                for name, each in scores.items()
            ]
            print(f"{stage}, {part}: {'; '.join(cells)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("set", choices=PUBLISHED)
    parser.add_argument("--data", type=Path, default=DEFAULT_DATA)
    parser.add_argument("--base", default=BASE)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--second-stage", choices=SECOND_STAGES, default="infonce")
    parser.add_argument("--ablation", action="store_true")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    settings, folder = Settings(), options.data / options.set
    models = load_models(settings.models, settings.model_cache)
    pipeline = ModelDistractorPipeline(cached_models(models), settings.model_cache)
    if options.ablation:
        return ablation(pipeline, folder, options.work, options.base)
    bank, test = training_questions(folder), read(folder, "test")
    hidden = [question.model_copy(update={"distractors": ()}) for question in test]
    unseen = [index for index, seen in enumerate(occurs_in(test, bank)) if not seen]
    beaten = True
    for method in options.methods:
        untrained = method in ("reuse", "fill", "rules")
        trained = None if untrained else generator(folder, options.work, options.base, options.second_stage)
        resources = Resources(
            ApprovedQuestions(f"benchmark {options.set}", lambda: bank), trained, method=method
        )
        completions = pipeline.complete(hidden, 3, resources, lambda: None)
        made = [(*each.question.distractors, *each.question.spares) for each in completions]
        scores = report(method, test, made)
        report(f"{method}, before the gate", test, [each.before_gate for each in completions])
        report(f"{method}, without overlap", [test[i] for i in unseen], [made[i] for i in unseen])
        lines = [json.dumps(asdict(each), default=lambda value: value.model_dump()) for each in completions]
        (options.work / f"{options.set}-{method}.jsonl").write_text("\n".join(lines), encoding="utf-8")
        if method == "ranked":
            beaten = all(ours > theirs for ours, theirs in zip(scores, PUBLISHED[options.set], strict=True))
    return sys.exit(not beaten)


if __name__ == "__main__":
    main()
