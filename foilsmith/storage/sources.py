"""Uploads. They live in the database, so a worker needs no disk in common with the web server."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import TypeAdapter
from sqlmodel import Session, col, select

from foilsmith.core.documents import Document
from foilsmith.core.jobs import OPEN_STATES, JobSpec, JobState
from foilsmith.core.questions import Question
from foilsmith.storage import replies, uploads
from foilsmith.storage.database import advisory_lock, now, require
from foilsmith.storage.errors import NotFoundError
from foilsmith.storage.tables import Bank, BankSource, Job, QuestionSet, Source, SourceText, StoredQuestion

_PLANNING_SECONDS = 86400
_QUESTIONS = TypeAdapter(list[Question])


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def add_source(session: Session, document: Document, bank_id: int | None = None) -> Source:
    """Stores a document, or finds it if it is stored already, and adds it to the bank."""
    text = document.model_dump_json()
    digest = _digest(text)
    advisory_lock(session)
    source = session.exec(select(Source).where(Source.digest == digest)).first()
    if source is None:
        source = Source(
            digest=digest,
            name=document.name,
            words=document.word_count,
            warnings=list(document.warnings),
            created_at=now(session),
        )
        session.add(source)
        session.flush()
        session.add(SourceText(source_id=source.id, document=text))
    if bank_id is None:
        uploads.receive(session, Source, source.id)
    else:
        attach_source(session, bank_id, source.id)
    return source


def attach_source(session: Session, bank_id: int, source_id: int) -> None:
    """A revised document replaces its earlier version, so that no question is made from corrected text."""
    require(session, Bank, bank_id, lock=True)
    source = require(session, Source, source_id)
    namesakes = select(Source.id).join(BankSource).where(BankSource.bank_id == bank_id)
    for earlier_id in session.exec(namesakes.where(Source.name == source.name, Source.id < source_id)).all():
        _replace_if_revised(session, bank_id, earlier_id, source_id)
    session.merge(BankSource(bank_id=bank_id, source_id=source_id))


def _replace_if_revised(session: Session, bank_id: int, earlier_id: int, later_id: int) -> None:
    """Revised means that most paragraphs are unchanged; two files can share a name and nothing else."""
    earlier = load_document(session, earlier_id).blocks
    places = {block.text: index for index, block in enumerate(load_document(session, later_id).blocks)}
    moved = {index: places[block.text] for index, block in enumerate(earlier) if block.text in places}
    if 2 * len(moved) <= len(earlier):
        return
    _unlink(session, bank_id, earlier_id)
    # Its questions go on counting as coverage of the paragraphs that remain.
    citing = select(StoredQuestion).where(
        StoredQuestion.bank_id == bank_id, StoredQuestion.source_id == earlier_id
    )
    for stored in session.exec(citing).all():
        if stored.block in moved:
            stored.source_id, stored.block = later_id, moved[stored.block]


def detach_source(session: Session, bank_id: int, source_id: int) -> None:
    """The bank makes no more questions from it. Those it has keep their evidence."""
    advisory_lock(session)
    _unlink(session, bank_id, source_id)
    uploads.delete_unused(session)


def _unlink(session: Session, bank_id: int, source_id: int) -> None:
    bank = require(session, Bank, bank_id, lock=True)
    link = session.get(BankSource, (bank_id, require(session, Source, source_id).id))
    if link is None:
        raise NotFoundError(f'The bank "{bank.name}" has no source {source_id}.')
    session.delete(link)
    # A job may be planning from it just now, and nothing says so until the plan is stored.
    busy = session.exec(select(Job.id).where(Job.bank_id == bank_id, col(Job.state).in_(OPEN_STATES))).first()
    uploads.hold(session, Source, [source_id], _PLANNING_SECONDS if busy else 0)
    stopped = select(Job.id).where(
        Job.bank_id == bank_id, col(Job.state).in_((JobState.FAILED, JobState.CANCELLED))
    )
    replies.forget_texts(session, session.exec(stopped).all())  # they quote it


def list_sources(session: Session, bank_id: int) -> Sequence[Source]:
    query = select(Source).join(BankSource).where(BankSource.bank_id == bank_id)
    # Sorted here: the order decides a seed's questions, and a server's depends on its locale.
    return sorted(session.exec(query), key=lambda source: (source.name, source.id))


def load_document(session: Session, source_id: int) -> Document:
    source = require(session, Source, source_id)
    text = session.exec(select(SourceText.document).where(SourceText.source_id == source.id)).one()
    return Document.model_validate_json(text)


def job_source_ids(session: Session, spec: JobSpec) -> Sequence[int]:
    """The sources that a spec names or, if it names none, its bank's."""
    if spec.source_ids or spec.bank_id is None:
        return spec.source_ids
    return [source.id for source in list_sources(session, spec.bank_id)]


def job_documents(session: Session, spec: JobSpec) -> dict[int, Document]:
    return {source_id: load_document(session, source_id) for source_id in job_source_ids(session, spec)}


def add_question_set(session: Session, name: str, questions: Sequence[Question], *, held: bool = True) -> int:
    """It need not be `held` if this transaction also stores what names it."""
    text = _QUESTIONS.dump_json(list(questions), exclude_defaults=True).decode()
    digest = _digest(name + text)
    advisory_lock(session)
    set_id = session.exec(select(QuestionSet.id).where(QuestionSet.digest == digest)).first()
    if set_id is None:
        row = QuestionSet(digest=digest, name=name, questions=text)
        session.add(row)
        session.flush()
        set_id = row.id
    if held:
        uploads.receive(session, QuestionSet, set_id)
    return set_id


def question_set_name(session: Session, set_id: int) -> str | None:
    return session.exec(select(QuestionSet.name).where(QuestionSet.id == set_id)).first()


def load_question_set(session: Session, set_id: int) -> list[Question]:
    return _QUESTIONS.validate_json(require(session, QuestionSet, set_id).questions)


@dataclass(frozen=True)
class EvidenceContext:
    """`before + text + after` is the paragraph that a question cites."""

    before: str
    text: str
    after: str


def evidence_context(session: Session, stored: StoredQuestion) -> EvidenceContext | None:
    """The evidence amid its paragraph, or its passage; alone when neither is known."""
    question = stored.question
    if question.evidence is None or not question.evidence.text:
        return None
    paragraph = question.passage or ""
    if stored.source_id is not None and stored.block is not None:
        block = load_document(session, stored.source_id).blocks[stored.block]
        paragraph = (block.full_text or block.marked) if question.marked else block.text
    before, found, after = paragraph.partition(question.evidence.text)
    return EvidenceContext(before if found else "", question.evidence.text, after)
