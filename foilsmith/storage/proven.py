"""A bank's questions joined to their results, to learn distractors from and to judge authors by."""

import hashlib
from collections.abc import Iterator

from sqlmodel import Session, col, select

from foilsmith.core.healing import with_proven_distractors
from foilsmith.core.item_statistics import SMALL_CLASS, ItemStatistics
from foilsmith.core.questions import Provenance, Question
from foilsmith.core.rad import RadVerdict
from foilsmith.storage.item_statistics import IS_CURRENT, AnsweredVersion
from foilsmith.storage.questions import approved_digest, approved_questions
from foilsmith.storage.tables import QuestionState, Revision, StoredQuestion


def proven_questions(session: Session, bank_id: int) -> list[Question]:
    """The approved ones, each with the distractors that students chose if enough have answered it."""
    query = select(StoredQuestion.content, AnsweredVersion).join(AnsweredVersion, IS_CURRENT)
    rows = session.exec(
        query.where(StoredQuestion.bank_id == bank_id, StoredQuestion.state == QuestionState.APPROVED)
    )
    results = {
        content["id"]: statistics
        for content, answered in rows
        if (statistics := answered.statistics) and (statistics.flags or statistics.n >= SMALL_CLASS)
    }
    return [
        with_proven_distractors(each, results[each.id]) if each.id in results else each
        for each in approved_questions(session, bank_id)
    ]


def proven_digest(session: Session, bank_id: int) -> str:
    """Changes whenever `proven_questions` does. Any new answer moves its question's difficulty."""
    query = select(AnsweredVersion.id, AnsweredVersion.rules, AnsweredVersion.difficulty)
    rows = session.exec(query.where(AnsweredVersion.bank_id == bank_id).order_by(col(AnsweredVersion.id)))
    results = repr([tuple(row) for row in rows])
    return hashlib.sha256(f"{approved_digest(session, bank_id)} {results}".encode()).hexdigest()[:24]


def first_results(
    session: Session, bank_id: int, students: int
) -> Iterator[tuple[Provenance | None, ItemStatistics, RadVerdict | None]]:
    """Of each question's first wording that so many answered. RAD's verdict is lost if it was edited."""
    then = (col(Revision.question_id) == StoredQuestion.id) & (
        col(Revision.version) == AnsweredVersion.version
    )
    query = select(AnsweredVersion, StoredQuestion, Revision.content).select_from(AnsweredVersion)
    query = query.join(StoredQuestion, col(StoredQuestion.id) == AnsweredVersion.question_id).outerjoin(
        Revision, then
    )
    seen = set()
    ordered = query.where(AnsweredVersion.bank_id == bank_id).order_by(col(AnsweredVersion.version))
    for answered, stored, earlier in session.exec(ordered):
        if stored.id not in seen and (statistics := answered.statistics) and statistics.n >= students:
            seen.add(stored.id)
            made_by = (earlier or stored.content).get("provenance")
            verdict = stored.verdict if answered.fingerprint == stored.fingerprint else None
            yield made_by and Provenance.model_validate(made_by), statistics, verdict
