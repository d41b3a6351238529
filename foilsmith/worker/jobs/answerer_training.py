"""Answerers, as a family of trained models."""

import math
from pathlib import Path

from sqlmodel import Session

from foilsmith.core.answerers import AnswererRecipe, as_choice, mark
from foilsmith.core.estimates import mean_of
from foilsmith.core.jobs import TrainAnswererSpec
from foilsmith.core.splits import Split
from foilsmith.core.training import Trainer
from foilsmith.storage.tables import ModelVersion
from foilsmith.tasks.examples import Examples, answerer_examples
from foilsmith.worker.handler import Work
from foilsmith.worker.jobs.answering import slices
from foilsmith.worker.jobs.training import Assessment, Decision, Plan

_LEAST_PROBABILITY = 1e-9


def default_recipe() -> AnswererRecipe:
    return AnswererRecipe()


def examples(session: Session, spec: TrainAnswererSpec) -> Examples:
    return answerer_examples(session, spec)


def trainer(work: Work, plan: Plan, split: Split) -> Trainer:
    return work.pipelines.answerer_trainer(plan.base, split, AnswererRecipe(**plan.recipe))


def assess(work: Work, plan: Plan, split: Split, folder: Path) -> Assessment:
    answerer = work.pipelines.answerer(folder)
    rows = [row for few in slices(work, split.held_out) for row in answerer.answer([*map(as_choice, few)])]
    return Assessment(
        {
            "accuracy": mean_of([mark(row) for row in rows]),
            "likelihood": mean_of([math.log(max(row[0], _LEAST_PROBABILITY)) for row in rows]),
        }
    )


def compare(new: ModelVersion, current: ModelVersion) -> Decision:
    """On a small set accuracies often tie, and the key's likelihood then decides."""
    ours, theirs = new.scores["accuracy"], current.scores["accuracy"]
    measure, figures = "accuracy", f"{ours.value:.1%} against {theirs.value:.1%}"
    if math.isclose(ours.value, theirs.value):
        ours, theirs = new.scores["likelihood"], current.scores["likelihood"]
        measure, figures = "log-likelihood", f"{ours.value:.3f} against {theirs.value:.3f}, at equal accuracy"
    promote = ours.value >= theirs.value
    return Decision(
        promote,
        f"version {new.number}'s {measure} on the {ours.n:,} held-out questions is "
        f"{'no lower' if promote else 'lower'} than version {current.number}'s ({figures})",
    )
