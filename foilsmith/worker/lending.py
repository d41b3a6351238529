"""A bank's approved questions, as a source of distractors."""

from functools import cache

from foilsmith.core.completion import Lender
from foilsmith.core.questions import Question
from foilsmith.storage.banks import bank_status
from foilsmith.storage.folders import store_identity
from foilsmith.storage.proven import proven_digest, proven_questions
from foilsmith.storage.tables import QuestionState
from foilsmith.worker.handler import Work

# The last lender, and the store and job that it served. One only, because it holds a whole bank.
_last: tuple[tuple[str, int], Lender] | None = None


def bank_lender(work: Work) -> Lender | None:
    """None if the job has no bank, or the bank no approved questions.

    A job keeps its lender from chunk to chunk, or a reviewer at work would make each fit a new ranker.
    """
    global _last
    database, bank_id = work.database, work.claim.spec.bank_id
    if bank_id is None:
        return None
    with database.read() as session:
        store = store_identity(session)
        if _last and _last[0] == (store, work.claim.job_id):
            return _last[1]
        if not bank_status(session, bank_id).overall.counts[QuestionState.APPROVED]:
            return None
        version = f"{store}-{bank_id}-{proven_digest(session, bank_id)}"

    @cache
    def load() -> list[Question]:
        with database.read() as session:
            return proven_questions(session, bank_id)

    lender = _last[1] if _last and _last[1].version == version else Lender(version, load)
    _last = (store, work.claim.job_id), lender
    return lender
