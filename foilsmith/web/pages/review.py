"""Review: a list of questions beside the one in hand.

Every address here carries the filters and the question in hand, so that an action returns to the same view.
"""

from typing import Any

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue
from pydantic import Field
from sqlmodel import Session

from foilsmith.core.errors import InputError
from foilsmith.core.jobs import Id
from foilsmith.core.wording import counted
from foilsmith.storage import banks, review, search, sources
from foilsmith.storage.errors import ConflictError
from foilsmith.storage.paging import Page
from foilsmith.storage.tables import QuestionState, StoredQuestion
from foilsmith.web import editing
from foilsmith.web.context import author, database
from foilsmith.web.inputs import (
    MAX_PAGE_SIZE,
    Decision,
    Input,
    QuestionsQuery,
    Restore,
    Versioned,
    VersionedDecision,
)
from foilsmith.web.pages.forms import done, local, read, shows_errors_on

blueprint = Blueprint("review", __name__, url_prefix="/review")

_DONE = {
    QuestionState.APPROVED: "Approved",
    QuestionState.REJECTED: "Rejected",
    QuestionState.RETIRED: "Retired",
    QuestionState.DRAFT: "Returned to draft",
}


class _View(QuestionsQuery):
    question: Id | None = None


class _Swap(Versioned):
    distractor: int = Field(ge=0)
    spare: int = Field(ge=0)


class _Ticked(Input):
    versions: dict[Id, Id] = Field(max_length=MAX_PAGE_SIZE)


@blueprint.app_template_global()
def in_view(endpoint: str = "review.index", **changes: Any) -> str:
    """An address that keeps this request's view, but for `changes`. None removes a part."""
    kept: dict[str, Any] = {name: request.args[name] for name in _View.model_fields if request.args.get(name)}
    return url_for(endpoint, **(kept | changes))


@blueprint.get("")
def index() -> ResponseReturnValue:
    if not (request.args.get("bank_id") or request.args.get("job_id")):
        return _choose_bank()
    view = read(_View, request.args)
    with database().read() as session:
        view.require_scope(session)
        page = search.list_questions(session, view.as_filter(), view.after, view.limit)
        if view.after and not page.items and request.endpoint == "review.index":
            return done(in_view(after=None))  # the last page has been worked through
        first = page.items[0] if page.items else None
        current = search.get_question(session, view.question) if view.question else first
        return render_template(
            "review.html",
            view=view,
            page=page,
            current=current,
            status=None if view.bank_id is None else banks.bank_status(session, view.bank_id),
            context=current and sources.evidence_context(session, current),
            history=current and review.list_revisions(session, current.id),
            links=_links(session, view, page, current),
        )


def _choose_bank() -> ResponseReturnValue:
    with database().read() as session:
        statuses = [banks.bank_status(session, bank.id) for bank in banks.list_banks(session)]
    if len(statuses) == 1:
        state = QuestionState.DRAFT if statuses[0].overall.counts[QuestionState.DRAFT] else None
        return done(url_for("review.index", bank_id=statuses[0].bank.id, state=state))
    return render_template("review_choice.html", statuses=statuses)


def _links(
    session: Session, view: _View, page: Page[StoredQuestion], current: StoredQuestion | None
) -> dict[str, str]:
    """The neighbours of the page and of the question in hand, where there are any."""
    links = {}
    if page.next_cursor:
        links["next"] = links["next_page"] = in_view(after=page.next_cursor, question=None)
    if view.after:
        before = search.list_questions(
            session, view.as_filter(), view.after + 1, view.limit, newest_first=True
        )
        if before.items:
            start = before.next_cursor - 1 if before.next_cursor else None
            links["previous_page"] = in_view(after=start, question=None)
            links["previous"] = in_view(after=start, question=before.items[0].id)
    if current:
        if later := [stored.id for stored in page.items if stored.id > current.id]:
            links["next"] = in_view(question=later[0])
        if earlier := [stored.id for stored in page.items if stored.id < current.id]:
            links["previous"] = in_view(question=earlier[-1])
    return links


@blueprint.post("/<int:question_id>/state")
@shows_errors_on(index)
def decide(question_id: int) -> ResponseReturnValue:
    wanted = read(VersionedDecision, request.form)
    with database().write() as session:
        before = search.get_question(session, question_id)
        state, reason = before.state, before.reason
        stored = review.set_state(session, question_id, wanted.version, wanted.state, author(), wanted.reason)
    undo = {"question": question_id, "version": stored.version, "state": state.value, "reason": reason}
    onward = local(request.form.get("then"), in_view(question=question_id))
    return done(onward, f"{_DONE[wanted.state]}: {_gist(stored)}", undo if state != wanted.state else None)


def _gist(stored: StoredQuestion) -> str:
    stem = stored.question.stem
    return f"“{stem[:40]}{'…' if len(stem) > 40 else ''}”"


@blueprint.post("/<int:question_id>/swap")
@shows_errors_on(index)
def swap(question_id: int) -> ResponseReturnValue:
    wanted = read(_Swap, request.form)
    with database().read() as session:
        question = search.get_question(session, question_id).question
    if wanted.distractor >= len(question.distractors) or wanted.spare >= len(question.spares):
        raise ConflictError("The question's options have changed since you opened it. Nothing was swapped.")
    distractor, spare = question.distractors[wanted.distractor], question.spares[wanted.spare]
    kept = distractor in editing.swap(question_id, wanted.version, distractor, spare).question.spares
    fate = "is now a spare" if kept else "was flagged, so it is kept only in the history"
    return done(in_view(question=question_id), f"Swapped. The old distractor {fate}.")


@blueprint.post("/<int:question_id>/restore")
@shows_errors_on(index)
def restore(question_id: int) -> ResponseReturnValue:
    editing.restore(question_id, read(Restore, request.form))
    return done(in_view(question=question_id), "The earlier wording is restored.")


@blueprint.post("/bulk")
@shows_errors_on(index)
def decide_many() -> ResponseReturnValue:
    wanted, view = read(Decision, request.form), read(_View, request.args)
    if request.form.get("everything"):
        result = review.set_matching_states(
            database(), view.as_filter(), wanted.state, author(), wanted.reason
        )
    else:
        ticks = dict(tick.partition(":")[::2] for tick in request.form.getlist("ticked"))
        if not ticks:
            raise InputError("Tick some questions first.")
        versions = read(_Ticked, request.form, versions=ticks).versions
        with database().write() as session:
            result = review.set_states(session, versions, wanted.state, author(), wanted.reason)
    message = f"{_DONE[wanted.state]}: {counted(result.changed, 'question')}."
    if result.conflicts:
        message += f" Left alone: {len(result.conflicts):,} that someone else changed first."
    return done(in_view(question=None), message)
