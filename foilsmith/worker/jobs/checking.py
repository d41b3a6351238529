"""Check jobs. The first chunk finds repeats, which needs every question; the others judge a few each."""

from pydantic import BaseModel
from sqlmodel import Session

from foilsmith.core.arrangement import arrange
from foilsmith.core.batching import batches
from foilsmith.core.jobs import CheckSpec
from foilsmith.core.questions import Flag, Question
from foilsmith.methods.check import check
from foilsmith.methods.flaws import guessing_scores
from foilsmith.methods.retrieval.passages import PassageFinder
from foilsmith.storage import chunks, review, sources
from foilsmith.storage.search import QuestionFilter, question_batches
from foilsmith.storage.tables import LIVE_STATES, Job, Score
from foilsmith.worker.chat import JobChat, chunk_size
from foilsmith.worker.handler import Outcome, Work

CHUNK_QUESTIONS = 50


class _Item(BaseModel):
    question: Question
    stored_id: int | None = None  # set for a bank's question, which keeps its flags
    flags: list[Flag] = []


class _Items(BaseModel):
    items: list[_Item]
    author: str = ""  # the chat model that the job began with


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
    for item, flags in zip(items, work.pipelines.find_repeats(questions), strict=True):
        item.flags = flags
    author = work.settings.chat.model
    payloads = [
        _Items(items=list(some), author=author).model_dump(mode="json", exclude_defaults=True)
        for some in batches(items, chunk_size(work) if author else CHUNK_QUESTIONS)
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
    payload = _Items.model_validate(work.claim.payload)
    items, questions = payload.items, [item.question for item in payload.items]
    with work.database.read() as session:
        documents = list(sources.job_documents(session, work.claim.spec).values())
    if payload.author:
        chat, passages = JobChat(work, payload.author), PassageFinder(documents)
        verdicts = chat.in_calls(lambda some: check(chat.gate, some, passages), questions)
    else:
        verdicts = work.pipelines.check_each(questions, documents)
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
