"""Finding and reviewing questions."""

from typing import Any, Self

from pydantic import AliasChoices, Field, model_validator

from foilsmith.core.findings import Finding
from foilsmith.core.item_statistics import ItemStatistics
from foilsmith.core.jobs import Id
from foilsmith.core.questions import Flag, Question
from foilsmith.storage import review, search, sources
from foilsmith.storage.item_statistics import current_statistics
from foilsmith.storage.tables import QuestionState, StoredQuestion
from foilsmith.web import editing
from foilsmith.web.api.routing import route
from foilsmith.web.api.shapes import Output, PageOf, Time, present
from foilsmith.web.context import author, database
from foilsmith.web.inputs import (
    MAX_PAGE_SIZE,
    BulkDecision,
    Edit,
    QuestionsQuery,
    Restore,
    Selection,
    Undo,
    Versioned,
    VersionedDecision,
)


class Item(Output):
    """A question as it is stored."""

    id: int
    version: int
    bank_id: int | None
    job_id: int | None
    state: QuestionState
    reason: str
    question: Question
    flags: list[Flag]
    rad: Finding | None = Field(description="The latest verdict. Editing what is asked removes it.")
    exported_at: Time | None
    created_at: Time


class EvidenceContext(Output):
    """`before + text + after` is the paragraph that the question cites."""

    before: str
    text: str
    after: str


class Change(Output):
    """Who did what, with the version, state and wording that it replaced."""

    action: str
    reason: str
    author: str
    created_at: Time
    version: int
    state: QuestionState
    question: Question


class ItemDetail(Item):
    context: EvidenceContext | None
    statistics: ItemStatistics | None = Field(description="From students' answers to its present wording.")
    history: list[Change] = Field(description="The newest first.")


class BulkResult(Output):
    changed: int
    conflicts: list[int] = Field(description="Left alone, because someone else changed them first.")
    passed_over: list[int] = Field(description="Not approved, because their keys are in doubt.")
    undo: str | None = Field(
        validation_alias=AliasChoices("undo", "bulk_id"), description="What `/questions/states/undo` takes."
    )


class Swap(Versioned):
    distractor: str
    spare: str


class Seen(Versioned):
    id: Id


class ManyDecisions(BulkDecision):
    """Give either `questions` or `matching`."""

    questions: list[Seen] | None = Field(default=None, max_length=MAX_PAGE_SIZE)
    matching: Selection | None = None

    @model_validator(mode="after")
    def _has_one_scope(self) -> Self:
        if (self.questions is None) == (self.matching is None):
            raise ValueError("give either questions or matching")
        return self


def _item(stored: StoredQuestion) -> Item:
    return Item.model_validate(stored)


@route("GET", "/questions", PageOf[Item])
def list_questions(query: QuestionsQuery) -> dict[str, Any]:
    """List, filter and search the questions of a bank or a job, the oldest first."""
    with database().read() as session:
        query.require_scope(session)
        return present(search.list_questions(session, query.as_filter(), query.after, query.limit), _item)


@route("GET", "/questions/<int:question_id>", ItemDetail)
def get_question(question_id: int) -> ItemDetail:
    """Get a question with its evidence in context and its history."""
    with database().read() as session:
        stored = search.get_question(session, question_id)
        context, history = (
            sources.evidence_context(session, stored),
            review.list_revisions(session, question_id),
        )
        figures = current_statistics(session, stored.bank_id or 0, [question_id]).get(question_id)
    details = {"context": context, "statistics": figures, "history": history}
    return ItemDetail.model_validate(dict(_item(stored)) | details)


@route("PATCH", "/questions/<int:question_id>", Item)
def edit_question(question_id: int, json: Edit) -> Item:
    """Edit a question."""
    return _item(editing.edit(question_id, json))


@route("POST", "/questions/<int:question_id>/state", Item)
def decide(question_id: int, json: VersionedDecision) -> Item:
    """Approve, reject or retire a question, or return it to draft."""
    with database().write() as session:
        return _item(review.set_state(session, question_id, json.version, json.state, author(), json.reason))


@route("POST", "/questions/<int:question_id>/swap", Item)
def swap_distractor(question_id: int, json: Swap) -> Item:
    """Put a spare in a distractor's place."""
    return _item(editing.swap(question_id, json.version, json.distractor, json.spare))


@route("POST", "/questions/<int:question_id>/restore", Item)
def restore_question(question_id: int, json: Restore) -> Item:
    """Bring back an earlier wording as a new version."""
    return _item(editing.restore(question_id, json))


@route("POST", "/questions/states", BulkResult)
def decide_many(json: ManyDecisions) -> BulkResult:
    """Set the state of the questions listed, or of all that match."""
    if json.matching:
        return BulkResult.model_validate(editing.decide_matching(json.matching, json))
    versions = {seen.id: seen.version for seen in json.questions or ()}
    return BulkResult.model_validate(editing.decide_listed(versions, json))


@route("POST", "/questions/states/undo", BulkResult)
def undo_many(json: Undo) -> BulkResult:
    """Undo a bulk action, but for the questions that have changed since."""
    return BulkResult.model_validate(editing.undo(json))
