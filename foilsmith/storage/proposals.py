"""Changes that heal jobs propose. A proposal stands while its wording, and the flags on it, do."""

from collections import defaultdict
from collections.abc import Collection
from enum import StrEnum
from typing import Any, NamedTuple

from sqlalchemy import JSON
from sqlmodel import Field, Session, col, func, select

from foilsmith.core.healing import Remedy, Treatment, treatments
from foilsmith.core.item_statistics import ItemRule, ItemStatistics
from foilsmith.core.questions import Question
from foilsmith.storage.database import require
from foilsmith.storage.item_statistics import IS_CURRENT, AnsweredVersion
from foilsmith.storage.paging import PAGE_SIZE, Page, paginate
from foilsmith.storage.tables import (
    _NO_REUSE,
    LIVE_STATES,
    Bank,
    Numbered,
    StoredQuestion,
    _choice,
    _owner,
)


class ProposalState(StrEnum):
    OPEN = "open"
    ACCEPTED = "accepted"
    DISMISSED = "dismissed"
    RETIRED = "retired"  # its question was retired instead


class Proposal(Numbered, table=True):
    __table_args__ = (_NO_REUSE,)

    bank_id: int = _owner("bank", index=True)
    answered_version_id: int = _owner("answered_version", index=True)
    remedy: Remedy = Field(sa_type=_choice(Remedy))
    grounds: list[str] = Field(sa_type=JSON)  # of its `Treatment`
    state: ProposalState = Field(default=ProposalState.OPEN, sa_type=_choice(ProposalState))
    # New distractors by the dead ones that they replace, and why each is wrong.
    swaps: dict[str, str] = Field(default_factory=dict, sa_type=JSON)
    option_feedback: dict[str, str] = Field(default_factory=dict, sa_type=JSON)
    # A new question, if one passed the checks, and the block that it cites.
    content: dict[str, Any] | None = Field(default=None, sa_type=JSON)
    source_id: int | None = None
    block: int | None = None

    @property
    def replacement(self) -> Question | None:
        return Question.model_validate(self.content) if self.content else None

    @property
    def only_retires(self) -> bool:
        return self.remedy == Remedy.QUESTION and not self.content


class Case(NamedTuple):
    """A flagged question, and what is to be done about it."""

    stored: StoredQuestion
    answered_version_id: int
    statistics: ItemStatistics
    treatment: Treatment

    def proposal(self, **fields: Any) -> Proposal:
        assert self.stored.bank_id is not None
        return Proposal(
            bank_id=self.stored.bank_id,
            answered_version_id=self.answered_version_id,
            remedy=self.treatment.remedy,
            grounds=self.treatment.grounds,
            **fields,
        )


def _flagged(query: Any, bank_id: int) -> Any:
    live = col(StoredQuestion.state).in_(LIVE_STATES)
    return query.join(StoredQuestion, IS_CURRENT).where(
        AnsweredVersion.bank_id == bank_id, AnsweredVersion.rules != "", live
    )


def count_flagged(session: Session, bank_id: int) -> int:
    """The drafts and approved questions that results flag."""
    count: int = session.exec(_flagged(select(func.count()).select_from(AnsweredVersion), bank_id)).one()
    return count


def has_results(session: Session, bank_id: int) -> bool:
    return bool(session.exec(select(AnsweredVersion.id).where(AnsweredVersion.bank_id == bank_id)).first())


def _cases(session: Session, bank_id: int, answered_ids: Collection[int] | None) -> list[list[Case]]:
    """Each flagged question's, the most urgent first."""
    query = _flagged(select(AnsweredVersion, StoredQuestion), bank_id).order_by(col(StoredQuestion.id))
    if answered_ids is not None:
        query = query.where(col(AnsweredVersion.id).in_(answered_ids))
    rows = ((stored, answered.id, answered.statistics) for answered, stored in session.exec(query))
    return [[Case(*row, treatment) for treatment in treatments(row[2])] for row in rows]


def _proposals(session: Session, bank_id: int, answered_ids: Collection[int] | None) -> list[Proposal]:
    query = select(Proposal).where(Proposal.bank_id == bank_id)
    if answered_ids is not None:
        query = query.where(col(Proposal.answered_version_id).in_(answered_ids))
    return list(session.exec(query))


def due_cases(session: Session, bank_id: int, answered_ids: Collection[int] | None = None) -> list[Case]:
    """Those with no proposal yet, or with one for which no replacement was found."""
    dismissed, waiting = defaultdict(list), defaultdict(list)
    for each in _proposals(session, bank_id, answered_ids):
        if each.state == ProposalState.DISMISSED:
            dismissed[each.answered_version_id].append(each.grounds)
        elif each.state == ProposalState.OPEN and not each.only_retires:
            waiting[each.answered_version_id].append(each.grounds)
    due = []
    for cases in _cases(session, bank_id, answered_ids):
        left = [case for case in cases if case.treatment.grounds not in dismissed[case.answered_version_id]]
        due += [case for case in left[:1] if case.treatment.grounds not in waiting[case.answered_version_id]]
    return due


def add_proposals(session: Session, bank_id: int, made: Collection[Proposal]) -> None:
    """Those that are still due. Each takes the place of its question's open one."""
    require(session, Bank, bank_id, lock=True)
    ids = [each.answered_version_id for each in made]
    due = {case.answered_version_id: case.treatment.grounds for case in due_cases(session, bank_id, ids)}
    fresh = {
        each.answered_version_id: each for each in made if due.get(each.answered_version_id) == each.grounds
    }
    for old in _proposals(session, bank_id, fresh):
        if old.state != ProposalState.OPEN:
            continue
        new = fresh[old.answered_version_id]
        if new.only_retires and new.grounds == old.grounds:
            del fresh[old.answered_version_id]  # nothing new, so it keeps its number
        else:
            session.delete(old)
    session.add_all(fresh.values())


def standing_cases(session: Session, bank_id: int, proposals: Collection[Proposal]) -> dict[int, Case]:
    """By proposal, for those that still stand."""
    found = _cases(session, bank_id, [each.answered_version_id for each in proposals])
    cases = {(c.answered_version_id, *c.treatment.grounds): c for own in found for c in own}
    return {p.id: case for p in proposals if (case := cases.get((p.answered_version_id, *p.grounds)))}


def open_proposals(
    session: Session, bank_id: int, after: int | None = None, limit: int = PAGE_SIZE
) -> Page[Proposal]:
    """For present wordings that are still flagged. `standing_cases` says whether by the same flags."""
    query = _flagged(select(Proposal).join(AnsweredVersion), bank_id)
    return paginate(
        session, query.where(Proposal.state == ProposalState.OPEN), col(Proposal.id), after, limit
    )


def proposed_questions(session: Session, bank_id: int) -> list[Question]:
    """In any state, so that none is proposed twice."""
    contents = session.exec(select(Proposal.content).where(Proposal.bank_id == bank_id))
    return [Question.model_validate(content) for content in contents if content]


def dead_options(session: Session, question_id: int) -> list[str]:
    """The distractors that were dead in any of a question's wordings."""
    versions = session.exec(select(AnsweredVersion).where(AnsweredVersion.question_id == question_id))
    flags = (flag for each in versions if (statistics := each.statistics) for flag in statistics.flags)
    return list(
        dict.fromkeys(flag.option for flag in flags if flag.rule == ItemRule.DEAD_DISTRACTOR and flag.option)
    )
