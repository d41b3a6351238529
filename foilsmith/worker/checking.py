"""Check jobs. The first chunk finds repeats, which needs every question; the others judge a few each."""

from pydantic import BaseModel
from sqlmodel import Session

from foilsmith.core.arrangement import arrange
from foilsmith.core.jobs import CheckSpec
from foilsmith.core.questions import Flag, Question
from foilsmith.methods.flaws import guessing_scores
from foilsmith.storage import chunks, review, sources
from foilsmith.storage.search import QuestionFilter, question_batches
from foilsmith.storage.tables import LIVE_STATES, Job, Score
from foilsmith.worker.handler import Outcome, Work

CHUNK_QUESTIONS = 50


class _Item(BaseModel):
    question: Question
    stored_id: int | None = None  # set for a bank's question, which keeps its flags
    flags: list[Flag] = []


class _Items(BaseModel):
    items: list[_Item]


def run(work: Work) -> Outcome:
    return _judge(work) if work.claim.payload else _plan(work)


def _load(work: Work) -> list[_Item]:
    spec = work.claim.spec
    assert isinstance(spec, CheckSpec)
    if spec.question_set_id is not None:
        with work.database.read() as session:
            return [_Item(question=each) for each in sources.load_question_set(session, spec.question_set_id)]
    return [
        _Item(question=stored.question, stored_id=stored.id)
        for batch in question_batches(work.database, QuestionFilter(bank_id=spec.bank_id))
        for stored in batch
        if stored.state in LIVE_STATES
    ]


def _plan(work: Work) -> Outcome:
    items = _load(work)
    questions = [item.question for item in items]
    for item, flags in zip(items, work.toolkit.find_repeats(questions), strict=True):
        item.flags = flags
    payloads = [
        _Items(items=items[start : start + CHUNK_QUESTIONS]).model_dump(mode="json", exclude_defaults=True)
        for start in range(0, len(items), CHUNK_QUESTIONS)
    ]
    # A bank's keys are given their places only on export, so until then no position can be guessed.
    scores = guessing_scores(questions if work.claim.spec.bank_id is None else list(arrange(questions)))

    def store(session: Session, job: Job) -> None:
        job.total = len(items)
        session.add_all(
            Score(job_id=job.id, name=name, value=value, n=len(items)) for name, value in scores.items()
        )
        for lane, payload in enumerate(payloads):
            chunks.add_chunk(session, job.id, lane, payload)

    return Outcome(store)


def _judge(work: Work) -> Outcome:
    items = _Items.model_validate(work.claim.payload).items
    with work.database.read() as session:
        documents = list(sources.job_documents(session, work.claim.spec).values())
    verdicts = work.toolkit.check_each([item.question for item in items], documents)
    for item, flags in zip(items, verdicts, strict=True):
        item.flags = [*flags, *item.flags]

    def store(session: Session, job: Job) -> None:
        job.done += len(items)
        for item in items:
            if item.stored_id is not None:
                review.set_flags(session, item.stored_id, item.question, item.flags)

    lines = [
        {
            "id": item.question.id,
            "stem": item.question.stem,
            "flags": [flag.model_dump() for flag in item.flags],
        }
        for item in items
    ]
    return Outcome(store, {"verdicts": lines})


def conclude(session: Session, job: Job) -> None:
    """Every chunk has stored all that it found."""
