"""Complete jobs. The first chunk deals the questions out; the others complete a batch each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlmodel import Session

from foilsmith.core.completion import Completion, Resources, TrainedGenerator
from foilsmith.core.jobs import (
    COMPLETING_FAMILIES,
    CompleteSpec,
    CompletionSpec,
    EvaluateDistractorsSpec,
    TrainMorphologySpec,
)
from foilsmith.core.questions import BLANK, Kind, Question, Rejection
from foilsmith.storage import chunks, sources, trained
from foilsmith.storage.database import require
from foilsmith.storage.jobs import record_rejections
from foilsmith.storage.tables import Job
from foilsmith.storage.trained import Trained
from foilsmith.tasks.examples import name_some, why_nothing_is_approved
from foilsmith.worker.handler import Outcome, Work
from foilsmith.worker.lending import bank_lender

CHUNK_QUESTIONS = 100  # enough to fill the models' batches
_SHORT_KEPT = 10
_RESOURCES = {"bank_id": "a bank", "source_ids": "a source", "model": "a trained model"}


@dataclass(frozen=True)
class Start:
    """What a job settles before its first question. It keeps that version of its model to the end."""

    model: Trained | None
    warnings: list[str]

    @classmethod
    def read(cls, session: Session, spec: CompletionSpec) -> "Start":
        model = trained.resolve(session, spec.model, *COMPLETING_FAMILIES) if spec.model else None
        cause = spec.bank_id and why_nothing_is_approved(session, spec.bank_id)
        warnings = [f"{cause} Going on without the bank."] if cause else []
        if spec.baseline:
            warnings.append("A baseline is for comparison: nothing checks that its distractors are wrong.")
        return cls(model, warnings)

    @property
    def by_word_forms(self) -> bool:
        return self.model is not None and self.model.model.family == TrainMorphologySpec.family

    def require_readable(self, work: Work, questions: Sequence[Question]) -> None:
        if self.model and self.by_word_forms:
            from foilsmith.worker import morphology

            morphology.require_keys(work.folders.open(self.model.version.folder), questions)

    def record(self, job: Job, total: int) -> None:
        job.total, job.warnings = total, [*job.warnings, *self.warnings]
        job.plan = {"model": self.model and self.model.label, "by_word_forms": self.by_word_forms}


def as_data(questions: Sequence[Question]) -> list[dict[str, Any]]:
    return [question.model_dump(mode="json", exclude_defaults=True) for question in questions]


def deal(questions: Sequence[Question]) -> list[dict[str, Any]]:
    """The payload of each lane."""
    starts = range(0, len(questions), CHUNK_QUESTIONS)
    return [{"questions": as_data(questions[start : start + CHUNK_QUESTIONS])} for start in starts]


def complete(work: Work, questions: Sequence[Question], count: int) -> list[Completion]:
    """With the bank, model and sources that the job names."""
    spec, generator = work.claim.spec, None
    assert isinstance(spec, CompletionSpec)
    with work.database.read() as session:
        plan = require(session, Job, work.claim.job_id).plan
    if plan.get("by_word_forms"):
        from foilsmith.worker import morphology

        return morphology.complete(work, plan["model"], questions, count)
    with work.database.read() as session:
        documents = [sources.load_document(session, source_id) for source_id in spec.source_ids]
        if label := plan["model"]:
            model, version = trained.resolve(session, label)
            held_out = sources.load_question_set(session, model.held_out_set_id)
            generator = TrainedGenerator(label, work.folders.open(version.folder), version.template, held_out)
    untuned = spec.untuned if isinstance(spec, EvaluateDistractorsSpec) else None
    resources = Resources(bank_lender(work), generator, documents, spec.method, spec.seed, untuned)
    return work.toolkit.distractors.complete(questions, count, resources, work.checkpoint)


def rejections(completions: Sequence[Completion]) -> list[Rejection]:
    return [
        Rejection(
            kind=each.question.kind or (Kind.CLOZE if BLANK in each.question.stem else Kind.QUESTION),
            stem=each.question.stem,
            answer=each.question.answer,
            flag=flag,
        )
        for each in completions
        for flag in each.flags
    ]


def run(work: Work) -> Outcome:
    spec = work.claim.spec
    assert isinstance(spec, CompleteSpec)
    return _complete(work, spec) if work.claim.payload else _plan(work, spec)


def _plan(work: Work, spec: CompleteSpec) -> Outcome:
    with work.database.read() as session:
        start, questions = Start.read(session, spec), sources.load_question_set(session, spec.question_set_id)
    start.require_readable(work, questions)
    payloads = deal(questions)

    def store(session: Session, job: Job) -> None:
        start.record(job, len(questions))
        job.plan |= {"added": 0, "short": 0, "first_short": []}
        for lane, payload in enumerate(payloads):
            chunks.add_chunk(session, job.id, lane, payload)

    return Outcome(store)


def _complete(work: Work, spec: CompleteSpec) -> Outcome:
    questions = [Question(**each) for each in work.claim.payload["questions"]]
    lacking = [index for index, question in enumerate(questions) if len(question.distractors) < spec.count]
    completions = complete(work, [questions[index] for index in lacking], spec.count) if lacking else []
    added, causes = 0, {}
    for index, completion in zip(lacking, completions, strict=True):
        added += len(completion.question.distractors) - len(questions[index].distractors)
        questions[index] = completion.question
        causes[index] = next((flag.message for flag in completion.flags if flag.option is None), "")
    short = [
        [work.claim.lane, index, causes[index], question.id]
        for index, question in enumerate(questions)
        if len(question.distractors) < spec.count
    ]

    def store(session: Session, job: Job) -> None:
        job.done += len(questions)
        job.plan = job.plan | {
            "added": job.plan["added"] + added,
            "short": job.plan["short"] + len(short),
            "first_short": sorted(job.plan["first_short"] + short)[:_SHORT_KEPT],
        }
        record_rejections(session, job, rejections(completions))

    return Outcome(store, {"questions": as_data(questions)})


def conclude(session: Session, job: Job) -> None:
    added, short, count = job.plan["added"], job.plan["short"], job.spec["count"]
    job.summary = f"Added {added:,} distractor{'' if added == 1 else 's'}."
    if not added and not short:
        job.summary = f"Every question already had at least {count}, so no distractor was added."
    if short:
        ids = name_some([label for *_, label in job.plan["first_short"]], short)
        job.shortfall = (
            f"{short:,} of {job.total:,} questions {'has' if short == 1 else 'have'} fewer than {count} "
            f"distractors, because no more candidates passed the checks: {ids}."
        )
        *_, cause, label = job.plan["first_short"][0]
        if cause or job.plan.get("by_word_forms"):
            job.shortfall += f" For {label}: {cause}" if cause else ""
        elif unused := [name for field, name in _RESOURCES.items() if not job.spec[field]]:
            job.shortfall += f" There may be more with {' or '.join(unused)}."
