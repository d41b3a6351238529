"""Showing a heal job's proposals, and deciding on them. For the web app and the command line alike."""

from typing import Any, NamedTuple

from pydantic import BaseModel, Field
from sqlmodel import Session

from foilsmith.core.findings import Finding
from foilsmith.core.healing import Remedy, present_spelling
from foilsmith.core.item_statistics import ItemStatistics
from foilsmith.core.questions import Flag, Question
from foilsmith.storage import proposals, review
from foilsmith.storage.database import find, require
from foilsmith.storage.errors import ConflictError
from foilsmith.storage.paging import PAGE_SIZE
from foilsmith.storage.proposals import Case, Proposal, ProposalState
from foilsmith.storage.questions import NewQuestion, Scope, add_questions
from foilsmith.storage.tables import Bank, QuestionState, Source
from foilsmith.tasks import editing

# The teacher's own labels, which a replacement takes over.
_LABELS = ("topic", "topic_path", "objective", "tags", "points")


class ProposedChange(BaseModel):
    id: int
    question_id: int
    remedy: Remedy
    summary: str = Field(description="What accepting does.")
    flags: list[Flag] = Field(description="Those that it answers.")
    question: Question = Field(description="As it is now.")
    proposed: Question | None = Field(description="Null if accepting only retires the question.")
    statistics: ItemStatistics
    rad: Finding | None


class ProposedChanges(NamedTuple):
    items: list[ProposedChange]
    next_cursor: int | None


def list_proposals(
    session: Session, bank_id: int, after: int | None = None, limit: int = PAGE_SIZE
) -> ProposedChanges:
    """The open ones, the oldest first."""
    page = proposals.open_proposals(session, bank_id, after, limit)
    cases = proposals.standing_cases(session, bank_id, page.items)
    return ProposedChanges([_shown(p, cases[p.id]) for p in page.items if p.id in cases], page.next_cursor)


def _shown(proposal: Proposal, case: Case) -> ProposedChange:
    return ProposedChange(
        id=proposal.id,
        question_id=case.stored.id,
        remedy=proposal.remedy,
        summary=_summary(proposal, case),
        flags=case.treatment.flags,
        question=case.stored.question,
        proposed=_replacement(proposal, case)
        if proposal.remedy == Remedy.QUESTION
        else editing.changed(case.stored.question, _changes(proposal, case)),
        statistics=case.statistics,
        rad=case.stored.rad,
    )


def _summary(proposal: Proposal, case: Case) -> str:
    if proposal.remedy == Remedy.KEY:
        feedback = ", and remove the feedback on the old key" if case.stored.question.feedback else ""
        return f"Change the key{feedback}"
    if proposal.remedy == Remedy.DISTRACTORS:
        return "Replace the dead distractor" if len(proposal.swaps) == 1 else "Replace the dead distractors"
    return "Retire the question" if proposal.only_retires else "Retire the question, and add a new one"


def _replacement(proposal: Proposal, case: Case) -> Question | None:
    old, new = case.stored.question, proposal.replacement
    return new and new.model_copy(update={"id": "", **{name: getattr(old, name) for name in _LABELS}})


def _changes(proposal: Proposal, case: Case) -> dict[str, Any]:
    """Worked out afresh, so that edits to the feedback since the proposal was made are kept."""
    question = case.stored.question
    if proposal.remedy == Remedy.KEY:
        key = present_spelling(question, case.treatment.options[0])
        swaps, notes = {key: question.answer}, {}
        changes = {"answer": key, "feedback": ""}
    else:
        swaps = {present_spelling(question, dead): new for dead, new in proposal.swaps.items()}
        notes, changes = proposal.option_feedback, {}
    outdated = {*swaps, *swaps.values()}
    kept = {option: why for option, why in question.option_feedback.items() if option not in outdated}
    distractors = tuple(swaps.get(each, each) for each in question.distractors)
    return {**changes, "distractors": distractors, "option_feedback": kept | notes}


def decide(session: Session, proposal_id: int, decision: ProposalState, author: str) -> Proposal:
    """The same decision twice changes nothing. What is accepted keeps its question's state."""
    proposal = require(session, Proposal, proposal_id)
    require(session, Bank, proposal.bank_id, lock=True)
    proposal = require(session, Proposal, proposal_id, lock=True)
    if proposal.state == decision:
        return proposal
    if proposal.state != ProposalState.OPEN:
        done = (
            "its question was retired"
            if proposal.state == ProposalState.RETIRED
            else f"it was {proposal.state}"
        )
        raise ConflictError(f"Proposal {proposal_id} is already decided: {done}.")
    case = proposals.standing_cases(session, proposal.bank_id, [proposal]).get(proposal_id)
    if case is None:
        raise ConflictError(
            f"Proposal {proposal_id} no longer applies, since its question or its results have changed."
        )
    stored = case.stored
    if decision == ProposalState.ACCEPTED and proposal.remedy != Remedy.QUESTION:
        editing.edit(session, stored.id, stored.version, _changes(proposal, case), author, state=stored.state)
    elif decision != ProposalState.DISMISSED:
        if decision == ProposalState.ACCEPTED and (new := _replacement(proposal, case)):
            cited = proposal.source_id and find(session, Source, proposal.source_id)
            place = (proposal.source_id, proposal.block) if cited else ()
            add_questions(session, Scope(stored.bank_id), [NewQuestion(new, *place)], state=stored.state)
        reason = " ".join(flag.message for flag in case.treatment.flags)
        review.set_state(session, stored.id, stored.version, QuestionState.RETIRED, author, reason)
    proposal.state = decision
    return proposal
