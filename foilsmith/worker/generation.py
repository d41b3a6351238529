"""Generate and replenish jobs.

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
from foilsmith.core.errors import InputError
from foilsmith.core.generation import Batch, Request
from foilsmith.core.jobs import GenerateSpec, ReplenishSpec, TrainMorphologySpec, parse_spec
from foilsmith.core.languages import Language, require_language, resolve_language
from foilsmith.core.questions import Flag, Kind, Question, Rejection
from foilsmith.core.repeats import answer_key, fingerprint
from foilsmith.storage import banks, chunks, questions, sources, trained
from foilsmith.storage.database import require
from foilsmith.storage.jobs import record_rejections
from foilsmith.storage.questions import NewQuestion, Scope
from foilsmith.storage.tables import Bank, Job
from foilsmith.worker.handler import Outcome, Work
from foilsmith.worker.lending import bank_lender
from foilsmith.worker.parts import Part, locate, part_documents, split_sources
from foilsmith.worker.quotas import Goal, next_chunk, weigh_parts

_REPEAT = Flag(rule="repeat", message="It repeats a question that was stored first.")
_RULES_NAMED = 3


class _Plan(BaseModel):
    parts: list[Part]
    goals: list[Goal]  # met in this order; a replenish job's topics come before its overall target
    languages: list[str] = []  # by part; a morphology model has its own
    model: str | None = None  # the version of the morphology model, for grammar exercises


class _Step(BaseModel):
    """A chunk's payload. Its part is its lane."""

    goal: int
    quota: Counter[Kind]  # what the part's chain has yet to ask for, this chunk's share included


def _spec(job: Job) -> GenerateSpec | ReplenishSpec:
    spec = parse_spec(job.spec)
    assert isinstance(spec, GenerateSpec | ReplenishSpec)
    return spec


def _wanted(session: Session, job: Job, goal: Goal) -> int:
    spec = _spec(job)
    if isinstance(spec, GenerateSpec):
        return spec.count - job.done
    status = banks.bank_status(session, spec.bank_id)
    if not goal.topics:
        return status.overall.missing
    key = banks.topic_key(goal.topics[0])
    return sum(stock.missing for stock in status.topics if banks.topic_key(stock.topic) == key)


def run(work: Work) -> Outcome:
    return _make(work) if work.claim.payload else _plan(work)


def _plan(work: Work) -> Outcome:
    with work.database.read() as session:
        spec = _spec(require(session, Job, work.claim.job_id))
        documents = sources.job_documents(session, spec)
        model = trained.resolve(session, spec.model, TrainMorphologySpec.family) if spec.model else None
    # A schedule's job was not checked on submission, and the bank may have changed since.
    if not documents:
        raise InputError("The bank has no sources to make questions from.")
    if model:
        from foilsmith.worker import morphology

        morphology.require_documents(work.folders.open(model.version.folder), list(documents.values()))
    parts, languages = (split_sources(documents), []) if model else _by_language(documents, spec)
    if isinstance(spec, GenerateSpec):
        aims, covered = [spec.topics], [0] * len(parts)
    else:
        with work.database.read() as session:
            stocks = banks.bank_status(session, spec.bank_id).topics
            aims = [*((stock.topic,) for stock in stocks if stock.target), ()]
            covered = [
                sum(questions.count_live(session, spec.bank_id, *span) for span in part) for part in parts
            ]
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
        spec, plan = _spec(job), _Plan.model_validate(job.plan)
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
        from foilsmith.worker import morphology

        batch = morphology.generate(work, plan.model, part_documents(part, documents), request)
    else:
        language = require_language(plan.languages[claim.lane])
        request = replace(request, language=language.code)
        if language.is_english and (lender := bank_lender(work)):  # the ranker reads English
            lend = partial(work.toolkit.distractors.lend, lender=lender, checkpoint=work.checkpoint)
            request = replace(request, lend=lend)
        batch = work.toolkit.generate(part_documents(part, documents), request, work.checkpoint)
    batch.tried -= tried
    if isinstance(spec, ReplenishSpec) and goal.topics:
        batch.questions = [each.model_copy(update={"topic": goal.topics[0]}) for each in batch.questions]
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
    if job.bank_id is not None:
        require(session, Bank, job.bank_id, lock=True)  # before counting, so that two runs cannot overshoot
    scope, plan = Scope(job.bank_id, job.id), _Plan.model_validate(job.plan)
    goal = plan.goals[step.goal]
    room = _wanted(session, job, goal)
    # The gate never saw what other workers stored meanwhile, so anything that could repeat it must go.
    unseen = questions.added_since(session, scope, seen)
    stored: Counter[Kind] = Counter()
    waiting = list(made)
    while waiting and (free := room - stored.total()):
        offered, waiting = waiting[:free], waiting[free:]
        fresh = [new for new in offered if not any(_may_repeat(new.question, other) for other in unseen)]
        added = {fingerprint(question) for question in questions.add_questions(session, scope, fresh)}
        for new in offered:
            question = new.question
            assert question.kind is not None
            if new in fresh and new.fingerprint in added:
                added.remove(new.fingerprint)
                stored[question.kind] += 1
            else:
                batch.rejections.append(
                    Rejection(kind=question.kind, stem=question.stem, answer=question.answer, flag=_REPEAT)
                )
    record_rejections(session, job, batch.rejections)

    # Asking again after a chunk that stored nothing and used no draft up would only give the same.
    goal.dry[part] |= batch.exhausted if stored or batch.tried else set(asked)
    goal.made += stored
    for each in plan.goals:
        each.covered[part] += stored.total()
    job.plan, job.done = plan.model_dump(mode="json"), job.done + stored.total()
    job.total = max(job.total, job.done)
    rest = Counter(
        {kind: count for kind, count in (step.quota - asked).items() if kind not in goal.dry[part]}
    )
    if rest and stored.total() < room:
        chunks.add_chunk(session, job.id, part, _Step(goal=step.goal, quota=rest).model_dump(mode="json"))


def _may_repeat(question: Question, other: Question) -> bool:
    same_evidence = question.evidence is not None and question.evidence == other.evidence
    return same_evidence or answer_key(question.answer) == answer_key(other.answer)


def conclude(session: Session, job: Job) -> None:
    """Starts the next round or, when nothing more is wanted or can be had, says what is missing."""
    spec, plan = _spec(job), _Plan.model_validate(job.plan)
    if isinstance(spec, GenerateSpec):
        job.total = spec.count
    else:
        job.total = job.done + banks.bank_status(session, spec.bank_id).missing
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
        job.shortfall = _explain_shortfall(job, unmet)


def _explain_shortfall(job: Job, unmet: Sequence[Goal]) -> str:
    topics = [f'"{topic}"' for goal in unmet for topic in goal.topics]
    about = f" on {', '.join(topics)}" if all(goal.topics for goal in unmet) else ""
    new = "" if job.bank_id is None else " and are new to the bank"
    text = (
        f"Made {job.done} of {job.total} questions: the sources are exhausted, "
        f"with no more{about} that pass the checks{new}."
    )
    if rules := Counter(job.rejections).most_common(_RULES_NAMED):
        text += f" Commonest rejections: {', '.join(f'{rule} ({count})' for rule, count in rules)}."
    return text
