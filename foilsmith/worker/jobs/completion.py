"""Complete jobs. The first chunk deals the questions out; the others complete a batch each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlmodel import Session

from foilsmith.core.batching import batches
from foilsmith.core.completion import Completion, Resources, TrainedGenerator
from foilsmith.core.generation import Candidate, rejection
from foilsmith.core.jobs import (
    COMPLETING_FAMILIES,
    CompleteSpec,
    CompletionSpec,
    EvaluateDistractorsSpec,
    TrainMorphologySpec,
)
from foilsmith.core.questions import Kind, Provenance, Question, Rejection
from foilsmith.methods.complete import complete as complete_questions
from foilsmith.methods.retrieval.passages import PassageFinder
from foilsmith.methods.sources import CandidateSource, Judged
from foilsmith.methods.sources.author import Author
from foilsmith.methods.sources.offered import Offered
from foilsmith.storage import chunks, sources, trained
from foilsmith.storage.database import require
from foilsmith.storage.jobs import record_rejections
from foilsmith.storage.precedents import bank_style
from foilsmith.storage.tables import Job
from foilsmith.storage.trained import Trained
from foilsmith.tasks.examples import name_some, why_nothing_is_approved
from foilsmith.worker.approved import approved_in_bank
from foilsmith.worker.chat import JobChat, chunk_size
from foilsmith.worker.handler import Outcome, Work

CHUNK_QUESTIONS = 100  # enough to fill the models' batches
_SHORT_KEPT = 10
_RESOURCES = {"bank_id": "a bank", "source_ids": "a source", "model": "a trained model"}


@dataclass(frozen=True)
class Start:
    """What a job settles before its first question. It keeps that version of its model to the end."""

    model: Trained | None
    warnings: list[str]
    author: str  # the chat model, if one is set

    @classmethod
    def read(cls, session: Session, spec: CompletionSpec, author: str) -> "Start":
        model = trained.resolve(session, spec.model, *COMPLETING_FAMILIES) if spec.model else None
        cause = spec.bank_id and why_nothing_is_approved(session, spec.bank_id)
        warnings = [f"{cause} Going on without the bank."] if cause else []
        if spec.baseline:
            warnings.append("A baseline is for comparison: nothing checks that its distractors are wrong.")
        return cls(model, warnings, author)

    @property
    def by_word_forms(self) -> bool:
        return self.model is not None and self.model.model.family == TrainMorphologySpec.family

    def require_readable(self, work: Work, questions: Sequence[Question]) -> None:
        if self.model and self.by_word_forms:
            from foilsmith.worker.jobs import morphology

            morphology.require_keys(work.folders.open(self.model.version.folder), questions)

    def record(self, job: Job, total: int) -> None:
        job.total, job.warnings = total, [*job.warnings, *self.warnings]
        job.plan = {"model": self.model and self.model.label, "by_word_forms": self.by_word_forms}
        job.plan |= {"author": self.author} if self.author else {}


def as_data(questions: Sequence[Question]) -> list[dict[str, Any]]:
    return [question.model_dump(mode="json", exclude_defaults=True) for question in questions]


def deal(questions: Sequence[Question], size: int) -> list[dict[str, Any]]:
    """The payload of each lane."""
    return [{"questions": as_data(some)} for some in batches(questions, size)]


def complete(work: Work, questions: Sequence[Question], count: int) -> list[Completion]:
    """With the bank, model and sources that the job names."""
    spec, generator = work.claim.spec, None
    assert isinstance(spec, CompletionSpec)
    with work.database.read() as session:
        plan = require(session, Job, work.claim.job_id).plan
    if plan.get("by_word_forms"):
        from foilsmith.worker.jobs import morphology

        return morphology.complete(work, plan["model"], questions, count)
    with work.database.read() as session:
        documents = [sources.load_document(session, source_id) for source_id in spec.source_ids]
        if label := plan["model"]:
            model, version = trained.resolve(session, label)
            held_out = sources.load_question_set(session, model.held_out_set_id)
            generator = TrainedGenerator(label, work.folders.open(version.folder), version.template, held_out)
    untuned = spec.untuned if isinstance(spec, EvaluateDistractorsSpec) else None
    resources = Resources(approved_in_bank(work), generator, documents, spec.method, spec.seed, untuned)
    if author := plan.get("author"):
        return _with_chat(work, JobChat(work, author), questions, count, resources)
    return work.pipelines.distractors.complete(questions, count, resources, work.checkpoint)


def _with_chat(
    work: Work, chat: JobChat, questions: Sequence[Question], count: int, resources: Resources
) -> list[Completion]:
    """The author proposes, unless the job names a model or a method. Its checker judges either way."""
    source: CandidateSource
    if resources.generator or resources.untuned or resources.method != "ranked":
        ranked = work.pipelines.distractors.complete(questions, count, resources, work.checkpoint)
        model = resources.generator.name if resources.generator else resources.untuned or ""
        source = Offered(
            questions,
            [list(map(Candidate, each.before_gate)) for each in ranked],
            Provenance(method=f"complete: {resources.method}", model=model),
        )
    else:
        with work.database.read() as session:
            source = Author(chat.author, bank_style(session, work.claim.spec.bank_id))
    passages = PassageFinder(resources.documents)
    return chat.in_calls(
        lambda some: complete_questions(source, chat.gate, list(map(Judged, some)), count, passages),
        questions,
    )


def rejections(completions: Sequence[Completion]) -> list[Rejection]:
    return [rejection(each.question, flag) for each in completions for flag in each.flags]


def run(work: Work) -> Outcome:
    spec = work.claim.spec
    assert isinstance(spec, CompleteSpec)
    return _complete(work, spec) if work.claim.payload else _plan(work, spec)


def _plan(work: Work, spec: CompleteSpec) -> Outcome:
    with work.database.read() as session:
        start = Start.read(session, spec, work.settings.chat.model)
        questions = sources.load_question_set(session, spec.question_set_id)
    start.require_readable(work, questions)
    payloads = deal(questions, chunk_size(work) if start.author else CHUNK_QUESTIONS)

    def store(session: Session, job: Job) -> None:
        start.record(job, len(questions))
        job.plan |= {"added": 0, "short": 0, "first_short": []}
        for lane, payload in enumerate(payloads):
            chunks.add_chunk(session, job.id, lane, payload)

    return Outcome(store)


def _lacks(question: Question, count: int) -> bool:
    return question.kind is not Kind.TRUE_FALSE and len(question.distractors) < count


def _complete(work: Work, spec: CompleteSpec) -> Outcome:
    questions = [Question(**each) for each in work.claim.payload["questions"]]
    lacking = [index for index, question in enumerate(questions) if _lacks(question, spec.count)]
    completions = complete(work, [questions[index] for index in lacking], spec.count) if lacking else []
    added, causes = 0, {}
    for index, completion in zip(lacking, completions, strict=True):
        added += len(completion.question.distractors) - len(questions[index].distractors)
        questions[index] = completion.question
        causes[index] = next((flag.message for flag in completion.flags if flag.option is None), "")
    short = [
        [work.claim.lane, index, causes[index], question.id]
        for index, question in enumerate(questions)
        if _lacks(question, spec.count)
    ]

    def store(session: Session, job: Job) -> None:
        job.done += len(questions)
        job.plan = job.plan | {
            "added": job.plan["added"] + added,
            "short": job.plan["short"] + len(short),
            "first_short": sorted(job.plan["first_short"] + short)[:_SHORT_KEPT],
        }
        record_rejections(session, job, rejections(completions))
        doubted = [c.question.id for c in completions if any(flag.rule == "suspect-key" for flag in c.flags)]
        if doubted:
            job.warnings = [*job.warnings, f"A blind solver doubts the key of: {name_some(doubted)}."]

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
        if cause or job.plan.get("by_word_forms") or job.plan.get("author"):
            job.shortfall += f" For {label}: {cause}" if cause else ""
        elif unused := [name for field, name in _RESOURCES.items() if not job.spec[field]]:
            job.shortfall += f" There may be more with {' or '.join(unused)}."
