"""Generate and replenish jobs with a chat model as the author.

The first chunk cuts the sources into passages, and finds which of them teach each objective or topic. Each
later chunk is a round: many assignments that are worked on at once and stored in order as they finish. Every
request follows from the round's payload and from earlier replies, so a retry finds its replies stored.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial

from pydantic import BaseModel
from sqlmodel import Session

from foilsmith.core.chat import NoReplyError, TooLongError
from foilsmith.core.documents import Document
from foilsmith.core.generation import Aim, Batch, Request, Style
from foilsmith.core.jobs import GenerateSpec, ReplenishSpec
from foilsmith.core.questions import Kind, Level, Question
from foilsmith.methods import planning
from foilsmith.methods.generate import generate
from foilsmith.methods.planning import Assignment, share
from foilsmith.methods.retrieval.questions import DraftIndex
from foilsmith.methods.sources.author import Author
from foilsmith.methods.text.passages import passage_text, passage_words
from foilsmith.storage import banks, chunks, precedents, questions, sources
from foilsmith.storage.database import require
from foilsmith.storage.jobs import last_scheduled, record_rejections
from foilsmith.storage.questions import NewQuestion, Scope
from foilsmith.storage.tables import Job
from foilsmith.worker.chat import JobChat
from foilsmith.worker.handler import Outcome, Work
from foilsmith.worker.jobs import drafts
from foilsmith.worker.jobs.parts import Part, locate, part_documents, split_sources

_ROUND_QUESTIONS = 2000
_TOKENS_A_QUESTION = 2500  # set aside for each that is under way, so that a budget ends between assignments
_SMALLEST_SCALE = 0.125  # one question from one passage
_STRIKES = 2  # poor batches, after which a passage is taken to be exhausted
_ASKED_SHOWN = 80
_FAILED_SHOWN = 10


class _Plan(BaseModel):
    author: str
    style: Style
    parts: list[Part]  # the passages; under this name, `storage.uploads` keeps their sources
    words: list[int]
    aims: list[Aim]
    strikes: list[dict[int, int]]  # by aim, for each passage that teaches it
    made: Counter[int] = Counter()  # by aim
    failed: dict[int, list[Question]] = {}  # the latest drafts that were turned down, by passage
    faults: list[str] = []  # why passages went unused
    scale: float = 1
    stored: int = 0  # assignments of this round
    owed: int = 0  # questions that they fell short by, which later ones' spares may make up

    def teaching(self) -> dict[int, list[int]]:
        """By aim, the passages that are not exhausted."""
        left = ([at for at, count in own.items() if count < _STRIKES] for own in self.strikes)
        return {aim: passages for aim, passages in enumerate(left) if passages}


class _Round(BaseModel):
    assignments: list[Assignment]
    newest_id: int  # of the questions that the round knows
    failed: dict[int, list[Question]]
    scale: float


def run(work: Work) -> Outcome:
    return _write(work) if work.claim.payload else _plan(work)


def _plan(work: Work) -> Outcome:
    with work.database.read() as session:
        job = require(session, Job, work.claim.job_id)
        spec, last = drafts.spec_of(job), last_scheduled(session, job)
        documents = drafts.require_documents(session, spec)
        passages = split_sources(documents, planning.PASSAGE_WORDS)
        aims, style = _aims(session, spec), precedents.bank_style(session, spec.bank_id)
    texts = [_as_one(part_documents(passage, documents)) for passage in passages]
    strikes = _inherited(last, work.settings.chat.model, passages)
    faults: list[str] = []
    new = [aim for aim in aims if any(aim) and aim not in strikes]
    author = Author(JobChat(work, work.settings.chat.model).author, style)
    for aim, teaching in zip(new, author.survey(texts, new, faults), strict=True):
        strikes[aim] = dict.fromkeys(teaching, 0)
    plan = _Plan(
        author=work.settings.chat.model,
        style=style,
        parts=passages,
        words=list(map(passage_words, texts)),
        aims=aims,
        strikes=[strikes.get(aim, dict.fromkeys(range(len(passages)), 0)) for aim in aims],
        faults=faults[:1],
    )
    return Outcome(lambda _session, job: _save(job, plan))


def _inherited(last: Job | None, author: str, passages: Sequence[Part]) -> dict[Aim, dict[int, int]]:
    """What a schedule's last run found exhausted or untaught, so that each run does not pay to learn it."""
    if last is None or last.plan.get("author") != author:
        return {}
    plan = _Plan.model_validate(last.plan)
    return (
        dict(zip(plan.aims, plan.strikes, strict=True)) if plan.parts == passages and not plan.faults else {}
    )


def _as_one(documents: Sequence[Document]) -> Document:
    return documents[0].model_copy(update={"blocks": tuple(b for each in documents for b in each.blocks)})


def _save(job: Job, plan: _Plan) -> None:
    job.plan = plan.model_dump(mode="json", exclude_defaults=True)


def _aims(session: Session, spec: GenerateSpec | ReplenishSpec) -> list[Aim]:
    if isinstance(spec, GenerateSpec):
        return [*map(Aim, spec.objectives), *(Aim(topic=topic) for topic in spec.topics)] or [Aim()]
    stocks = banks.bank_status(session, spec.bank_id).topics
    return [*(Aim(topic=stock.topic) for stock in stocks if stock.missing), Aim()]


def _wanted(session: Session, job: Job, plan: _Plan) -> Counter[int]:
    """By aim, for those that the text may still serve."""
    spec, teaching = drafts.spec_of(job), plan.teaching()
    if isinstance(spec, GenerateSpec):
        return share(spec.count - job.done, dict.fromkeys(teaching, 1), plan.made)
    status = banks.bank_status(session, spec.bank_id)
    wanted: Counter[int] = Counter()
    for aim in teaching:  # the topics come first, and count towards the overall target
        topic = plan.aims[aim].topic
        wanted[aim] = (
            drafts.topic_missing(status, topic) if topic else status.overall.missing - wanted.total()
        )
    return +wanted


def _write(work: Work) -> Outcome:
    claim, round_ = work.claim, _Round.model_validate(work.claim.payload)
    with work.database.read() as session:
        job = require(session, Job, claim.job_id)
        spec, plan = drafts.spec_of(job), _Plan.model_validate(job.plan)
        used = {
            span.source_id for each in round_.assignments for at in each.passages for span in plan.parts[at]
        }
        documents = {source_id: sources.load_document(session, source_id) for source_id in used}
        known = precedents.precedents(session, Scope(spec.bank_id, job.id), round_.newest_id)
    chat = JobChat(work, plan.author)
    author, index = Author(chat.author, plan.style), DraftIndex(each.question for each in known)
    citing = defaultdict(list)
    for each in known:
        citing[each.source_id, each.block].append(each.question)
    spans = [[span for at in each.passages for span in plan.parts[at]] for each in round_.assignments]
    mixes = list(_mixes(spec, round_.assignments))

    def write(number: int) -> Batch | NoReplyError:
        assignment = round_.assignments[number]
        with index.turn(number) as earlier:
            passages = part_documents(spans[number], documents)
            cited = [
                q for at, start, stop in spans[number] for b in range(start, stop) for q in citing[at, b]
            ]
            failed = [question for at in assignment.passages for question in round_.failed.get(at, ())]
            elsewhere = index.asking_about(" ".join(map(passage_text, passages)))
            asked = {(each.stem, each.answer): each for each in (*cited, *failed, *elsewhere)}
            request = Request(
                counts=mixes[number][0],
                levels=mixes[number][1],
                aims={plan.aims[aim]: count for aim, count in sorted(assignment.aims.items())},
                held=list(asked.values())[: max(len(cited), round(_ASKED_SHOWN * round_.scale))],
                substitutes=spec.kinds,
                language=spec.language or "",
                seed=spec.seed,
                spare=1,
            )
            try:
                return generate(author, chat.gate, passages, request, earlier)
            except NoReplyError as error:
                return error

    under_way, too_long = 0, False

    def numbers() -> Iterator[int]:
        """The round ends early for other jobs' sake, or near the budget. The next takes up what is left."""
        nonlocal under_way
        for number, assignment in enumerate(round_.assignments):
            under_way += assignment.aims.total()
            tight = under_way * _TOKENS_A_QUESTION > chat.journal.tokens_left
            late = number >= plan.stored + 2 * work.settings.chat.concurrency
            if number > plan.stored and (too_long or tight or (late and work.should_yield())):
                return
            yield number

    with closing(chat.author.map(write, numbers())) as results:
        for number, result in enumerate(results):
            under_way -= round_.assignments[number].aims.total()
            too_long |= isinstance(result, TooLongError)
            made = [] if isinstance(result, NoReplyError) else result.questions
            new = [NewQuestion(each, *locate(each.evidence, spans[number], documents)) for each in made]
            if number >= plan.stored:
                work.store_part(partial(_store, round_=round_, number=number, result=result, made=new))
    return Outcome(lambda _session, _job: None)


def _mixes(
    spec: GenerateSpec | ReplenishSpec, assignments: Sequence[Assignment]
) -> Iterator[tuple[Mapping[Kind, int], Mapping[Level, int]]]:
    """The kinds and the levels of each assignment."""
    kind_mix = {kind: planning.KIND_MIX[kind] for kind in spec.kinds}
    level_mix = {level: planning.LEVEL_MIX[level] for level in spec.levels} or planning.LEVEL_MIX
    kinds: Counter[Kind] = Counter()
    levels: Counter[Level] = Counter()
    for assignment in assignments:
        own_kinds = share(assignment.aims.total(), kind_mix, kinds)
        own_levels = share(assignment.aims.total(), level_mix, levels)
        yield own_kinds, {level: own_levels[level] for level in level_mix}
        kinds, levels = kinds + own_kinds, levels + own_levels


def _store(
    session: Session,
    job: Job,
    *,
    round_: _Round,
    number: int,
    result: Batch | NoReplyError,
    made: Sequence[NewQuestion],
) -> None:
    plan, assignment = _Plan.model_validate(job.plan), round_.assignments[number]
    plan.stored = number + 1
    if isinstance(result, Batch):
        served = _take(session, job, plan, assignment, made, round_.newest_id)
        record_rejections(session, job, result.rejections)
        failed = [Question(stem=each.stem, answer=each.answer) for each in result.rejections]
        first = assignment.passages[0]
        plan.failed[first] = [*plan.failed.get(first, ()), *failed][-_FAILED_SHOWN:]
        wanted = assignment.aims.items()
        _strike(plan, assignment, [aim for aim, count in wanted if 3 * served[aim] < count])
        _strike(plan, assignment, [aim for aim, count in wanted if served[aim] < count and result.exhausted])
    elif round_.scale > _SMALLEST_SCALE and (isinstance(result, TooLongError) or not job.done):
        plan.scale = round_.scale / 2
    else:
        _strike(plan, assignment, assignment.aims)
        plan.faults = [str(result)]
    _save(job, plan)


def _take(
    session: Session, job: Job, plan: _Plan, assignment: Assignment, made: Sequence[NewQuestion], seen: int
) -> Counter[int]:
    """Stores those that are still wanted, and counts the new ones by aim."""
    drafts.lock_bank(session, job)
    unseen = questions.added_since(session, Scope(job.bank_id, job.id), seen, own=False)
    wanted = _wanted(session, job, plan)
    plan.owed += assignment.aims.total()
    served: Counter[int] = Counter()
    for new in made:
        aims = [aim for aim in sorted(assignment.aims) if plan.aims[aim].is_served_by(new.question)]
        aim = next((aim for aim in aims if wanted[aim] > 0), None)
        if aim is None or not plan.owed:
            served.update(aims)
        elif drafts.add(session, job, new, unseen):
            served.update(aims)
            wanted[aim], plan.made[aim], plan.owed = wanted[aim] - 1, plan.made[aim] + 1, plan.owed - 1
    return served


def _strike(plan: _Plan, assignment: Assignment, aims: Sequence[int] | Counter[int]) -> None:
    for aim in aims:
        for at in plan.strikes[aim].keys() & assignment.passages:
            plan.strikes[aim][at] += 1


def conclude(session: Session, job: Job) -> None:
    """Starts the next round or, when nothing more is wanted or can be had, says what is missing."""
    plan = _Plan.model_validate(job.plan)
    drafts.update_total(session, job)
    if wanted := _wanted(session, job, plan):
        scope = Scope(job.bank_id, job.id)
        covered = drafts.coverage(session, scope, plan.parts)
        if wanted.total() > _ROUND_QUESTIONS:
            wanted = share(_ROUND_QUESTIONS, wanted, {})
        round_ = _Round(
            assignments=planning.assign(wanted, plan.teaching(), plan.words, covered, plan.scale),
            newest_id=questions.newest_id(session, scope),
            failed=plan.failed,
            scale=plan.scale,
        )
        chunks.add_chunk(session, job.id, 0, round_.model_dump(mode="json", exclude_defaults=True))
        _save(job, plan.model_copy(update={"stored": 0, "owed": 0}))
        return
    unserved = [aim for at, aim in enumerate(plan.aims) if not plan.made[at] and at not in plan.teaching()]
    if plan.faults:
        cause = f"A part of the text went unused. {plan.faults[0]}"
        if job.done < job.total:
            job.shortfall = f"Made {job.done} of {job.total} questions. {cause}"
        else:
            job.warnings = [*job.warnings, cause]
        return
    if names := [f'"{text}"' for aim in unserved for text in aim if text]:
        job.warnings = [*job.warnings, f"The sources teach nothing, or nothing new, on {', '.join(names)}."]
    if job.done < job.total:
        job.shortfall = drafts.explain_shortfall(job)
