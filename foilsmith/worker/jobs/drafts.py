"""What generate and replenish jobs share, whoever writes their questions."""

from collections import Counter
from collections.abc import Sequence

from sqlmodel import Session

from foilsmith.core.documents import Document
from foilsmith.core.errors import InputError
from foilsmith.core.generation import rejection
from foilsmith.core.jobs import GenerateSpec, ReplenishSpec, parse_spec
from foilsmith.core.questions import Flag, Question
from foilsmith.core.repeats import answer_key
from foilsmith.storage import banks, precedents, questions, sources
from foilsmith.storage.database import require
from foilsmith.storage.jobs import record_rejections
from foilsmith.storage.questions import NewQuestion, Scope
from foilsmith.storage.tables import Bank, Job
from foilsmith.worker.jobs.parts import Part

_REPEAT = Flag(rule="repeat", message="It repeats a question that was stored first.")
_RULES_NAMED = 3


def spec_of(job: Job) -> GenerateSpec | ReplenishSpec:
    spec = parse_spec(job.spec)
    assert isinstance(spec, GenerateSpec | ReplenishSpec)
    return spec


def require_documents(session: Session, spec: GenerateSpec | ReplenishSpec) -> dict[int, Document]:
    """A schedule's job was not checked on submission, and the bank may have changed since."""
    if documents := sources.job_documents(session, spec):
        return documents
    raise InputError("The bank has no sources to make questions from.")


def coverage(session: Session, scope: Scope, parts: Sequence[Part]) -> list[int]:
    """How many drafts and approved questions cite each part."""
    cited = precedents.citations(session, scope)
    return [sum(cited[at, b] for at, start, stop in part for b in range(start, stop)) for part in parts]


def topic_missing(status: banks.BankStatus, topic: str) -> int:
    key = banks.topic_key(topic)
    return sum(stock.missing for stock in status.topics if banks.topic_key(stock.topic) == key)


def update_total(session: Session, job: Job) -> None:
    spec = spec_of(job)
    if isinstance(spec, GenerateSpec):
        job.total = spec.count
    else:
        job.total = job.done + banks.bank_status(session, spec.bank_id).missing


def lock_bank(session: Session, job: Job) -> None:
    """Before counting what is missing, so that two runs cannot overshoot."""
    if job.bank_id is not None:
        require(session, Bank, job.bank_id, lock=True)


def add(session: Session, job: Job, new: NewQuestion, unseen: Sequence[Question]) -> bool:
    """Stores a question, unless it is there already or could repeat one that its gate never saw."""
    question = new.question
    fresh = not any(_may_repeat(question, other) for other in unseen)
    if fresh and questions.add_questions(session, Scope(job.bank_id, job.id), [new]):
        job.done += 1
        job.total = max(job.total, job.done)
        return True
    record_rejections(session, job, [rejection(question, _REPEAT)])
    return False


def _may_repeat(question: Question, other: Question) -> bool:
    same_evidence = question.evidence is not None and question.evidence == other.evidence
    return same_evidence or answer_key(question.answer) == answer_key(other.answer)


def explain_shortfall(job: Job, topics: Sequence[str] = ()) -> str:
    about = " on " + ", ".join(f'"{topic}"' for topic in topics) if topics else ""
    new = "" if job.bank_id is None else " and are new to the bank"
    text = (
        f"Made {job.done} of {job.total} questions: the sources are exhausted, "
        f"with no more{about} that pass the checks{new}."
    )
    if rules := Counter(job.rejections).most_common(_RULES_NAMED):
        text += f" Commonest rejections: {', '.join(f'{rule} ({count})' for rule, count in rules)}."
    return text
