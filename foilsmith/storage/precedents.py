"""What an author is told of a bank: what it asks already, and what its reviewers liked and disliked."""

from collections import Counter
from typing import NamedTuple

from sqlmodel import Session, col, select

from foilsmith.core.generation import Style
from foilsmith.core.questions import Question
from foilsmith.storage.questions import Scope
from foilsmith.storage.tables import LIVE_STATES, QuestionState, StoredQuestion

_EXAMPLES = 3
_COMPLAINTS = 6
_LOOKED_AT = 50
_LONGEST_EXAMPLE = 800  # characters
_QUOTED_CHARACTERS = 120


class Precedent(NamedTuple):
    id: int
    source_id: int | None
    block: int | None
    question: Question


def precedents(session: Session, scope: Scope, newest_id: int) -> list[Precedent]:
    """The questions up to this id, in any state, the oldest first."""
    query = select(StoredQuestion.id, StoredQuestion.source_id, StoredQuestion.block, StoredQuestion.content)
    rows = session.exec(query.where(scope.condition, StoredQuestion.id <= newest_id))
    found = (Precedent(at, source, block, Question.model_validate(text)) for at, source, block, text in rows)
    return sorted(found, key=lambda each: each.id)


def citations(session: Session, scope: Scope) -> Counter[tuple[int | None, int | None]]:
    """How many drafts and approved questions cite each block, by source and block."""
    query = select(StoredQuestion.source_id, StoredQuestion.block)
    rows = session.exec(query.where(scope.condition, col(StoredQuestion.state).in_(LIVE_STATES)))
    return Counter((source_id, block) for source_id, block in rows)


def bank_style(session: Session, bank_id: int | None) -> Style:
    """The newest approved questions that are short, and the newest reasons for rejection."""

    def newest(state: QuestionState) -> list[StoredQuestion]:
        query = select(StoredQuestion).where(StoredQuestion.bank_id == bank_id, StoredQuestion.state == state)
        return list(session.exec(query.order_by(col(StoredQuestion.id).desc()).limit(_LOOKED_AT)))

    if bank_id is None:
        return Style()
    examples = [
        Question(stem=each.stem, answer=each.answer, distractors=each.distractors)
        for each in (stored.question for stored in newest(QuestionState.APPROVED))
        if not (each.passage or each.images) and len(each.stem + "".join(each.options)) <= _LONGEST_EXAMPLE
    ]
    stems: dict[str, str] = {}
    for stored in newest(QuestionState.REJECTED):
        stems.setdefault(stored.reason, stored.question.stem[:_QUOTED_CHARACTERS])
    complaints = [f"{reason} (of “{stem}”)" for reason, stem in stems.items() if reason]
    return Style(tuple(examples[:_EXAMPLES]), tuple(complaints[:_COMPLAINTS]))
