"""Generate and replenish jobs with the built-in models. `authoring` runs those with a chat model.

The first chunk splits the sources into parts. Then come rounds: each shares what is still wanted among the
parts, and each part works through its share as a chain of chunks. A round starts only when the last has
ended, so the shares do not depend on which worker was faster.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from pydantic import BaseModel
from sqlmodel import Session

from foilsmith.core.documents import Document
from foilsmith.core.generation import Batch, Request
from foilsmith.core.jobs import GenerateSpec, ReplenishSpec, TrainMorphologySpec
from foilsmith.core.languages import Language, require_language, resolve_language
from foilsmith.core.questions import Kind, Level, Question
from foilsmith.methods import ranking
from foilsmith.methods.prompts.local import LABEL
from foilsmith.storage import banks, chunks, questions, sources, trained
from foilsmith.storage.database import require
from foilsmith.storage.jobs import record_rejections
from foilsmith.storage.questions import NewQuestion, Scope
from foilsmith.storage.tables import Job
from foilsmith.storage.verdicts import reviewed_features
from foilsmith.tasks.refusals import refuse_without_author
from foilsmith.worker.approved import approved_in_bank
from foilsmith.worker.handler import Outcome, Work
from foilsmith.worker.jobs import authoring, drafts
from foilsmith.worker.jobs.parts import Part, locate, part_documents, split_sources
from foilsmith.worker.jobs.quotas import Goal, next_chunk, weigh_parts


class _Plan(BaseModel):
    parts: list[Part]
    goals: list[Goal]  # met in this order; a replenish job's topics come before its overall target
    languages: list[str] = []  # by part; a morphology model has its own
    model: str | None = None  # the version of the morphology model, for grammar exercises
    ranker: dict[str, float] | None = None  # refitted to the bank's reviews, if it has any


class _Step(BaseModel):
    """A chunk's payload. Its part is its lane."""

    goal: int
    quota: Counter[Kind]  # what the part's chain has yet to ask for, this chunk's share included


def _wanted(session: Session, job: Job, goal: Goal) -> int:
    spec = drafts.spec_of(job)
    if isinstance(spec, GenerateSpec):
        return spec.count - job.done
    status = banks.bank_status(session, spec.bank_id)
    return drafts.topic_missing(status, goal.topics[0]) if goal.topics else status.overall.missing


def run(work: Work) -> Outcome:
    spec, payload = work.claim.spec, work.claim.payload
    assert isinstance(spec, GenerateSpec | ReplenishSpec)
    if "assignments" in payload or (not payload and work.settings.chat.model and not spec.model):
        return authoring.run(work)
    if not payload:
        refuse_without_author(spec)
    return _make(work) if payload else _plan(work)


def _plan(work: Work) -> Outcome:
    with work.database.read() as session:
        spec = drafts.spec_of(require(session, Job, work.claim.job_id))
        documents = drafts.require_documents(session, spec)
        model = trained.resolve(session, spec.model, TrainMorphologySpec.family) if spec.model else None
        reviewed = reviewed_features(session, spec.bank_id, LABEL) if spec.bank_id else []
    if model:
        from foilsmith.worker.jobs import morphology

        morphology.require_documents(work.folders.open(model.version.folder), list(documents.values()))
    parts, languages = (split_sources(documents), []) if model else _by_language(documents, spec)
    if isinstance(spec, GenerateSpec):
        aims, covered = [spec.topics], [0] * len(parts)
    else:
        with work.database.read() as session:
            stocks = banks.bank_status(session, spec.bank_id).topics
            aims = [*((stock.topic,) for stock in stocks if stock.target), ()]
            covered = drafts.coverage(session, Scope(spec.bank_id), parts)
    texts = [part_documents(part, documents) for part in parts]
    goals = [
        Goal(
            topics=topics,
            weights=weigh_parts(texts, () if model else topics),  # a model finds a topic in any of its forms
            covered=covered,
            dry=[set(spec.kinds) - set(each.kinds) for each in languages] or [set() for _ in parts],
        )
        for topics in aims
    ]
    codes = [language.code for language in languages]
    plan = _Plan(parts=parts, goals=goals, languages=codes, model=model.label if model else None)
    if reviewed:
        plan.ranker = ranking.refit(reviewed, ranking.built_in_weights(), ranking.BANK_PULL)

    def store(_session: Session, job: Job) -> None:
        job.plan = plan.model_dump(mode="json")

    return Outcome(store)


def _by_language(
    documents: Mapping[int, Document], spec: GenerateSpec | ReplenishSpec
) -> tuple[list[Part], list[Language]]:
    """The parts, and the one language of each."""
    groups: dict[Language, dict[int, Document]] = defaultdict(dict)
    found = resolve_language(list(documents.values()), spec.language, spec.kinds)
    for (source_id, document), language in zip(documents.items(), found, strict=True):
        groups[language][source_id] = document
    parts = [(part, language) for language, group in groups.items() for part in split_sources(group)]
    return [part for part, _ in parts], [language for _, language in parts]


def _make(work: Work) -> Outcome:
    claim, step = work.claim, _Step.model_validate(work.claim.payload)
    scope = Scope(claim.spec.bank_id, claim.job_id)
    with work.database.read() as session:
        job = require(session, Job, claim.job_id)
        spec, plan = drafts.spec_of(job), _Plan.model_validate(job.plan)
        goal, part = plan.goals[step.goal], plan.parts[claim.lane]
        asked = next_chunk(step.quota, _wanted(session, job, goal))
        documents = {span.source_id: sources.load_document(session, span.source_id) for span in part}
        newest_seen = questions.newest_id(session, scope)
        held = [question for span in part for question in questions.from_blocks(session, scope, *span)]
        results = chunks.chunk_results(session, claim.job_id, claim.lane)
    tried = frozenset(
        draft for result in results if result.get("goal") == step.goal for draft in result["tried"]
    )

    def with_answer_keys(keys: Sequence[str]) -> list[Question]:
        with work.database.read() as session:
            return questions.with_answer_keys(session, scope, keys)

    request = Request(
        asked, spec.seed, goal.topics, held, with_answer_keys, tried, substitutes=tuple(spec.kinds)
    )
    if not asked:
        batch = Batch()
    elif plan.model:
        from foilsmith.worker.jobs import morphology

        batch = morphology.generate(work, plan.model, part_documents(part, documents), request)
    else:
        language = require_language(plan.languages[claim.lane])
        # A job that an earlier release planned may have weights for other features.
        current = set(plan.ranker or ()) == set(ranking.built_in_weights())
        request = replace(request, language=language.code, ranker=plan.ranker if current else None)
        if language.is_english and (approved := approved_in_bank(work)):  # the ranker reads English
            reuse = partial(work.pipelines.distractors.reuse, approved=approved, checkpoint=work.checkpoint)
            request = replace(request, reuse=reuse)
        batch = work.pipelines.generate(part_documents(part, documents), request, work.checkpoint)
    batch.tried -= tried
    labels: dict[str, object] = {"level": Level.RECALL}
    if len(goal.topics) == 1 and spec.bank_id is not None:  # so that they count towards that topic
        labels["topic"] = goal.topics[0]
    batch.questions = [each.model_copy(update=labels) for each in batch.questions]
    made = [NewQuestion(each, *locate(each.evidence, part, documents)) for each in batch.questions]
    store = partial(_store, step=step, part=claim.lane, asked=asked, batch=batch, made=made, seen=newest_seen)
    return Outcome(store, {"goal": step.goal, "tried": sorted(batch.tried)})


def _store(
    session: Session,
    job: Job,
    *,
    step: _Step,
    part: int,
    asked: Counter[Kind],
    batch: Batch,
    made: Sequence[NewQuestion],
    seen: int,
) -> None:
    drafts.lock_bank(session, job)
    scope, plan = Scope(job.bank_id, job.id), _Plan.model_validate(job.plan)
    goal = plan.goals[step.goal]
    room = _wanted(session, job, goal)
    # The gate never saw what other workers stored meanwhile, so anything that could repeat it must go.
    unseen = questions.added_since(session, scope, seen)
    stored: Counter[Kind] = Counter()
    for new in made:
        if stored.total() < room and drafts.add(session, job, new, unseen):
            assert new.question.kind is not None
            stored[new.question.kind] += 1
    record_rejections(session, job, batch.rejections)

    # Asking again after a chunk that stored nothing and used no draft up would only give the same.
    goal.dry[part] |= batch.exhausted if stored or batch.tried else set(asked)
    goal.made += stored
    for each in plan.goals:
        each.covered[part] += stored.total()
    job.plan = plan.model_dump(mode="json")
    rest = Counter(
        {kind: count for kind, count in (step.quota - asked).items() if kind not in goal.dry[part]}
    )
    if rest and stored.total() < room:
        chunks.add_chunk(session, job.id, part, _Step(goal=step.goal, quota=rest).model_dump(mode="json"))


def conclude(session: Session, job: Job) -> None:
    """Starts the next round or, when nothing more is wanted or can be had, says what is missing."""
    if "author" in job.plan:
        authoring.conclude(session, job)
        return
    spec, plan = drafts.spec_of(job), _Plan.model_validate(job.plan)
    drafts.update_total(session, job)
    unmet = []
    for index, goal in enumerate(plan.goals):
        wanted = _wanted(session, job, goal)
        if quotas := goal.allot(wanted, spec.kinds):
            for part, quota in quotas.items():
                chunks.add_chunk(
                    session, job.id, part, _Step(goal=index, quota=quota).model_dump(mode="json")
                )
            return
        if wanted:
            unmet.append(goal)
    if unmet:
        topics = [topic for goal in unmet for topic in goal.topics] if all(g.topics for g in unmet) else []
        job.shortfall = drafts.explain_shortfall(job, topics)
