"""Training jobs, for any family of models.

The first chunk fixes the data and the settings. A chain of chunks then trains, each for a stretch that ends
in a checkpoint. The last scores the model on the held-out set, and stores it as a version.
"""

import time
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from pydantic import BaseModel
from sqlmodel import Session

from foilsmith.core.distractors import default_base
from foilsmith.core.errors import InputError
from foilsmith.core.estimates import Estimate
from foilsmith.core.jobs import Queue, TrainingSpec
from foilsmith.core.splits import Split
from foilsmith.core.training import Progress, Trainer
from foilsmith.core.wording import name_key
from foilsmith.storage import accounts, chunks, sources, trained
from foilsmith.storage.database import now, require
from foilsmith.storage.folders import folder_name
from foilsmith.storage.jobs import record_scores
from foilsmith.storage.tables import Job, ModelVersion, TrainedModel
from foilsmith.tasks.examples import Examples, recipe_for
from foilsmith.worker.handler import Outcome, Work

_REPORT_SECONDS = 2.0
_STRETCH = {"stage": "stretch"}
_FINISH = {"stage": "finish"}


class Plan(BaseModel):
    base: str
    recipe: dict[str, Any]
    template: str
    data_hash: str
    examples: int
    training_set_id: int
    held_out_set_id: int


class Decision(NamedTuple):
    promote: bool
    reason: str  # a clause to follow "because"


class Assessment(NamedTuple):
    scores: dict[str, Estimate]  # on the held-out set
    remark: str = ""  # a sentence for the job's summary


class Family(Protocol):
    """What is particular to one sort of model. A module can be one."""

    def default_recipe(self) -> BaseModel: ...

    def examples(self, session: Session, spec: Any) -> Examples:
        """Raises InputError if they will not do. It keeps the held-out set of a name that has one."""

    def trainer(self, work: Work, plan: Plan, split: Split) -> Trainer: ...

    def assess(self, work: Work, plan: Plan, split: Split, folder: Path) -> Assessment:
        """The finished model in `folder`."""

    def compare(self, new: ModelVersion, current: ModelVersion) -> Decision: ...


class Training:
    def __init__(self, family: Family) -> None:
        self._family = family

    def run(self, work: Work) -> Outcome:
        spec = work.claim.spec
        assert isinstance(spec, TrainingSpec)
        if not work.claim.payload:
            return self._plan(work, spec)
        with work.database.read() as session:
            job = require(session, Job, work.claim.job_id)
            plan = Plan.model_validate(job.plan)
            _require_same_model(trained.find_model(session, spec.name), spec, plan)
            set_ids = (plan.training_set_id, plan.held_out_set_id)
            split = Split(*(sources.load_question_set(session, set_id) for set_id in set_ids))
        # Cancelling deletes the checkpoint, so a job that is then retried starts again.
        if work.claim.payload == _FINISH and job.folder:
            return self._finish(work, spec, plan, split, job.folder)
        return self._stretch(work, plan, split, job.folder)

    def conclude(self, session: Session, job: Job) -> None:
        """The last chunk has said what came of it."""

    def _plan(self, work: Work, spec: TrainingSpec) -> Outcome:
        with work.database.read() as session:
            scheduled = require(session, Job, work.claim.job_id).due_at is not None
            earlier = [
                job.id for job in trained.open_trainings(session, spec.name) if job.id < work.claim.job_id
            ]
            if earlier:
                return _skipped(f'Skipped, because job {earlier[0]} is still training "{spec.name}".')
            examples = self._family.examples(session, spec)
            recipe = self._family.default_recipe().model_dump(mode="json") | recipe_for(session, spec)
            model = trained.find_model(session, spec.name)
            current = model and trained.get_version(session, model, model.current)
        if scheduled and model and model.last_data_hash == examples.data_hash:
            return _skipped(f"Skipped, because the data is unchanged since {model.name}@{model.last_number}.")
        listed = work.settings.bases(spec.family)
        base = spec.base or (current.base if current else default_base(listed, examples.language))

        def store(session: Session, job: Job) -> None:
            def keep(part: str) -> int:
                # Named after the job, so that the set is this version's alone and can be deleted with it.
                return sources.add_question_set(
                    session, f"{part} of job {job.id}", getattr(examples.split, part), held=False
                )

            job.warnings = [*job.warnings, *examples.warnings]
            job.plan = Plan(
                base=base,
                recipe=recipe,
                template=examples.template,
                data_hash=examples.data_hash,
                examples=examples.count,
                training_set_id=keep("training"),
                held_out_set_id=model.held_out_set_id if model else keep("held_out"),
            ).model_dump()
            chunks.add_chunk(session, job.id, 0, _STRETCH, Queue.TRAINING)

        return Outcome(store)

    def _stretch(self, work: Work, plan: Plan, split: Split, checkpoint: str | None) -> Outcome:
        folder = folder_name(work.claim.chunk_id, work.claim.attempt)
        resume = work.folders.open(checkpoint) if checkpoint else None
        trainer = self._family.trainer(work, plan, split)
        progress = trainer.advance(resume, work.folders.new(folder), _Pacer(work))
        work.folders.save(folder, between=work.checkpoint)

        def store(session: Session, job: Job) -> None:
            job.folder = folder
            _show(job, progress)
            chunks.add_chunk(session, job.id, 0, _FINISH if progress.finished else _STRETCH, Queue.TRAINING)

        return Outcome(store)

    def _finish(self, work: Work, spec: TrainingSpec, plan: Plan, split: Split, folder: str) -> Outcome:
        scores, remark = self._family.assess(work, plan, split, work.folders.open(folder))

        def store(session: Session, job: Job) -> None:
            model = trained.find_model(session, spec.name, lock=True) or TrainedModel(
                name=spec.name,
                name_key=name_key(spec.name),
                family=spec.family,
                owner=job.author if job.private and accounts.find_account(session, job.author) else None,
                held_out_set_id=plan.held_out_set_id,
            )
            _require_same_model(model, spec, plan)
            session.add(model)
            session.flush()
            version = ModelVersion(
                **plan.model_dump(exclude={"held_out_set_id"}),
                model_id=model.id,
                number=model.last_number + 1,
                job_id=job.id,
                bank_id=job.bank_id,
                folder=folder,
                score_data={name: score._asdict() for name, score in scores.items()},
                author=job.author,
                created_at=now(session),
            )
            self._decide(session, model, version)
            session.add(version)
            record_scores(session, job.id, scores)
            job.summary = f"Trained {model.name}@{version.number}. {version.reason} {remark}".rstrip()

        return Outcome(store)

    def _decide(self, session: Session, model: TrainedModel, version: ModelVersion) -> None:
        decision = Decision(True, "it is the first")
        if model.current:
            decision = self._family.compare(version, trained.get_version(session, model, model.current))
        verdict = (
            "It became the current version" if decision.promote else f"Version {model.current} stayed current"
        )
        version.promoted, version.reason = decision.promote, f"{verdict}, because {decision.reason}."
        model.last_number, model.last_data_hash = version.number, version.data_hash
        if decision.promote:
            trained.switch(session, model, version.number, trained.SwitchKind.TRAINED, version.author)


class _Pacer:
    """Asked after each step whether the stretch should end. It also keeps the job's page up to date."""

    def __init__(self, work: Work) -> None:
        self._work = work
        self._began: float | None = None  # at the first step, so that loading the model does not count
        self._reported = -_REPORT_SECONDS

    def __call__(self, progress: Progress) -> bool:
        work, clock = self._work, time.monotonic()
        work.checkpoint()
        self._began = self._began or clock
        if clock - self._reported >= _REPORT_SECONDS:
            self._reported = clock
            with work.database.write() as session:
                if job := chunks.job_if_held(session, work.claim):
                    _show(job, progress)
                    job.progressed_at = now(session)
            if work.should_yield():
                return True
        return clock - self._began >= work.settings.stretch_seconds


def _show(job: Job, progress: Progress) -> None:
    job.done, job.total = progress.step, progress.steps
    job.plan = job.plan | {"progress": progress.model_dump()}


def _skipped(summary: str) -> Outcome:
    def store(_session: Session, job: Job) -> None:
        job.summary = summary

    return Outcome(store)


def _require_same_model(model: TrainedModel | None, spec: TrainingSpec, plan: Plan) -> None:
    """A job that is retried may find its name taken, and its scores would then compare with nothing."""
    if model and model.held_out_set_id != plan.held_out_set_id:
        raise InputError(
            f'"{spec.name}" has been given another held-out set since this job began. Train anew.'
        )
