"""Changes to questions, as the pages and the API ask for them."""

from collections.abc import Mapping

from foilsmith.storage import review
from foilsmith.storage.errors import ForbiddenError
from foilsmith.storage.members import Right
from foilsmith.storage.questions import Scope
from foilsmith.storage.search import get_question
from foilsmith.storage.tables import QuestionState, StoredQuestion
from foilsmith.tasks import editing
from foilsmith.web import access, subprocesses
from foilsmith.web.context import author, database
from foilsmith.web.inputs import BulkDecision, Edit, Restore, Selection, Undo


def _state_after(question_id: int, approve: bool = False) -> QuestionState | None:
    """New wording by someone who may not approve it awaits someone who may."""
    if approve:
        return QuestionState.APPROVED
    with database().read() as session:
        stored = get_question(session, question_id)
    unapproved = stored.state == QuestionState.APPROVED and not access.may(Right.APPROVE, stored)
    return QuestionState.DRAFT if unapproved else None


def edit(question_id: int, wanted: Edit) -> StoredQuestion:
    state = _state_after(question_id, wanted.approve)
    with database().write() as session:
        return editing.edit(
            session,
            question_id,
            wanted.version,
            wanted.changes(),
            author(),
            state=state,
            letters_checked=wanted.letters_checked,
        )


def restore(question_id: int, wanted: Restore) -> StoredQuestion:
    state = _state_after(question_id, wanted.approve)
    with database().write() as session:
        return editing.restore(
            session, question_id, wanted.version, wanted.earlier_version, author(), state=state
        )


def swap(question_id: int, version: int, distractor: str, spare: str) -> StoredQuestion:
    state = _state_after(question_id)
    with database().write() as session:
        return editing.swap(session, question_id, version, distractor, spare, author(), state=state)


def decide_listed(versions: Mapping[int, int], wanted: BulkDecision) -> review.BulkResult:
    with database().write() as session:
        return review.set_states(
            session, versions, wanted.state, author(), wanted.reason, include_doubted=wanted.include_doubted
        )


def decide_matching(matching: Selection, wanted: BulkDecision) -> review.BulkResult:
    with database().read() as session:
        matching.require_scope(session)
    return subprocesses.on_store(
        review.set_matching_states,
        matching.as_filter(),
        wanted.state,
        author(),
        wanted.reason,
        include_doubted=wanted.include_doubted,
    )


def undo(wanted: Undo) -> review.BulkResult:
    with database().read() as session:
        approvals = review.once_approved(session, wanted.undo)
    if not all(access.may(Right.APPROVE, stored) for stored in approvals):
        raise ForbiddenError("Undoing that would approve questions, which you may not do here.")
    return subprocesses.on_store(
        review.undo_bulk, Scope(wanted.bank_id, wanted.job_id), wanted.undo, author()
    )
