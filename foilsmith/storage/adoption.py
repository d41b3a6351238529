"""Moving the questions of a job that had no bank into one, with their states and histories."""

import re
from collections import Counter
from collections.abc import Collection

from sqlmodel import Session, col, or_, select

from foilsmith.core.jobs import OPEN_STATES, parse_spec
from foilsmith.core.questions import STATEMENT_KINDS, Question
from foilsmith.storage.banks import adjust_tallies
from foilsmith.storage.database import require
from foilsmith.storage.errors import ConflictError
from foilsmith.storage.questions import Scope, from_blocks, with_answer_keys
from foilsmith.storage.sources import attach_source
from foilsmith.storage.tables import Bank, Job, StoredQuestion


def has_loose_questions(session: Session, job_id: int) -> bool:
    loose = select(StoredQuestion.id).where(
        StoredQuestion.job_id == job_id, col(StoredQuestion.bank_id).is_(None)
    )
    return session.exec(loose.limit(1)).first() is not None


def banks_filled_by(session: Session, job_ids: Collection[int]) -> set[int]:
    """Of jobs that had no bank. Those that had one filled no other."""
    loose = select(Job.id).where(col(Job.id).in_(job_ids), col(Job.bank_id).is_(None))
    query = select(StoredQuestion.bank_id).where(col(StoredQuestion.job_id).in_(loose)).distinct()
    return set(filter(None, session.exec(query)))


def require_ended(job: Job) -> None:
    if job.state in OPEN_STATES:
        raise ConflictError(f"Job {job.id} is still {job.state}. Wait until it ends.")


def adopt_questions(session: Session, job_id: int, bank_id: int) -> tuple[int, int]:
    """Returns how many moved, and how many stayed behind because the bank has them. The sources join too."""
    job = require(session, Job, job_id, lock=True)
    require(session, Bank, bank_id, lock=True)
    require_ended(job)
    if not has_loose_questions(session, job_id):
        raise ConflictError(f"Job {job_id} has no questions that are outside a bank.")
    for source_id in parse_spec(job.spec).source_ids:
        attach_source(session, bank_id, source_id)
    loose = select(StoredQuestion).where(
        StoredQuestion.job_id == job_id, col(StoredQuestion.bank_id).is_(None)
    )
    candidates = session.exec(loose.with_for_update()).all()
    # All are judged before any moves: the gate has already compared them with each other.
    moved = [stored for stored in candidates if not _is_held(session, stored, bank_id)]
    for stored in moved:
        stored.bank_id = bank_id
    adjust_tallies(session, bank_id, Counter((each.question.topic or "", each.state) for each in moved))
    return len(moved), len(candidates) - len(moved)


def _is_held(session: Session, stored: StoredQuestion, bank_id: int) -> bool:
    prints = {stored.fingerprint, stored.first_fingerprint}
    in_bank = col(StoredQuestion.bank_id) == bank_id
    same = or_(
        in_bank & col(StoredQuestion.fingerprint).in_(prints),
        in_bank & col(StoredQuestion.first_fingerprint).in_(prints),
        in_bank & (col(StoredQuestion.label) == stored.label),
    )
    if session.exec(select(StoredQuestion.id).where(same).limit(1)).first() is not None:
        return True
    scope, question = Scope(bank_id), stored.question
    if any(
        _same_evidence(question, other) or _words(question) == _words(other)
        for other in with_answer_keys(session, scope, [stored.answer_key])
    ):
        return True
    if question.kind not in STATEMENT_KINDS or stored.source_id is None or stored.block is None:
        return False
    # One sentence can be falsified in several ways, each with a key of its own.
    neighbours = from_blocks(session, scope, stored.source_id, stored.block, stored.block + 1)
    return any(other.kind == question.kind and _same_evidence(question, other) for other in neighbours)


def _same_evidence(one: Question, other: Question) -> bool:
    return bool(one.evidence and other.evidence and one.evidence.text.split() == other.evidence.text.split())


def _words(question: Question) -> set[str]:
    return set(re.findall(r"[^\W_]+", question.stem.casefold()))
