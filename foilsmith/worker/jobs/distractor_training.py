"""Generators of distractors, as a family of trained models."""

from pathlib import Path

from sqlmodel import Session

from foilsmith.core.completion import TrainedGenerator
from foilsmith.core.distractors import DistractorRecipe
from foilsmith.core.jobs import TrainDistractorsSpec
from foilsmith.core.scores import score_label
from foilsmith.core.splits import Split
from foilsmith.core.training import Trainer
from foilsmith.storage.tables import ModelVersion
from foilsmith.tasks.examples import Examples, distractor_examples
from foilsmith.worker.handler import Work
from foilsmith.worker.jobs.training import Assessment, Decision, Plan


def default_recipe() -> DistractorRecipe:
    return DistractorRecipe()


def examples(session: Session, spec: TrainDistractorsSpec) -> Examples:
    return distractor_examples(session, spec)


def trainer(work: Work, plan: Plan, split: Split) -> Trainer:
    return work.pipelines.distractors.trainer(
        plan.base, split, plan.template, DistractorRecipe(**plan.recipe)
    )


def assess(work: Work, plan: Plan, split: Split, folder: Path) -> Assessment:
    generator = TrainedGenerator(f"job {work.claim.job_id}", folder, plan.template, split.held_out)
    return Assessment(work.pipelines.distractors.held_out_scores(generator, work.checkpoint))


def compare(new: ModelVersion, current: ModelVersion) -> Decision:
    """Likelihood is the steadier on a small set, but it compares only over the same tokens."""
    shared = next(
        (name for name in ("f1_at_3", "chrf") if name in new.scores and name in current.scores), None
    )
    if shared is None and new.base != current.base:
        return Decision(False, "the two have different bases and templates, so their scores do not compare")
    ours, theirs = (each.scores[shared or "likelihood"] for each in (new, current))
    if shared is None or (new.base == current.base and ours.value >= theirs.low):
        ours, theirs = new.scores["likelihood"], current.scores["likelihood"]
        measure, figures = "log-likelihood", f"{ours.value:.3f} against {theirs.value:.3f}"
    else:
        measure, figures = score_label(shared), f"{ours.value:.1%} against {theirs.value:.1%}"
    promote = ours.value >= theirs.value
    return Decision(
        promote,
        f"version {new.number}'s {measure} on the {ours.n:,} held-out questions is "
        f"{'no lower' if promote else 'lower'} than version {current.number}'s ({figures})",
    )
