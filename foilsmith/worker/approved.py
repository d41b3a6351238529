"""A bank's approved questions, as a source of distractors."""

from functools import cache

from foilsmith.core.completion import ApprovedQuestions
from foilsmith.core.questions import Question
from foilsmith.storage.banks import bank_status
from foilsmith.storage.folders import store_identity
from foilsmith.storage.proven import proven_digest, proven_questions
from foilsmith.storage.tables import QuestionState
from foilsmith.worker.handler import Work

# The last ones loaded, with the store and job that they served. One entry only, as it holds a whole bank.
_last: tuple[tuple[str, int], ApprovedQuestions] | None = None


def approved_in_bank(work: Work) -> ApprovedQuestions | None:
    """None if the job has no bank, or the bank no approved questions.

    A job keeps the same ones from chunk to chunk, or a reviewer at work would make each fit a new ranker.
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

    approved = _last[1] if _last and _last[1].version == version else ApprovedQuestions(version, load)
    _last = (store, work.claim.job_id), approved
    return approved
