"""Review: a list of questions beside the one in hand.

Every address here carries the filters and the question in hand, so that an action returns to the same view.
"""

from collections.abc import Sequence
from typing import Any, Literal

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue
from pydantic import Field, NonNegativeInt
from sqlmodel import Session
from werkzeug.datastructures import MultiDict

from foilsmith.core.errors import InputError
from foilsmith.core.item_statistics import ItemStatistics
from foilsmith.core.jobs import OPEN_STATES, Id, RewriteSpec
from foilsmith.core.markup import to_plain
from foilsmith.core.questions import Kind
from foilsmith.core.wording import counted
from foilsmith.storage import banks, jobs, review, search, sources, workers
from foilsmith.storage.errors import ConflictError
from foilsmith.storage.item_statistics import current_statistics
from foilsmith.storage.paging import Page
from foilsmith.storage.rewrites import latest_rewrite
from foilsmith.storage.tables import QuestionState, StoredQuestion
from foilsmith.storage.tokens import digest
from foilsmith.web import editing
from foilsmith.web.context import author, database, queue
from foilsmith.web.inputs import (
    MAX_PAGE_SIZE,
    BulkDecision,
    Input,
    QuestionsQuery,
    Restore,
    Undo,
    Versioned,
    VersionedDecision,
)
from foilsmith.web.pages.forms import done, local, read, shows_errors_on

blueprint = Blueprint("review", __name__, url_prefix="/review")

_SUGGESTED = 200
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


class _Rewrite(Versioned):
    distractor: NonNegativeInt | Literal["whole"] = "whole"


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
        status = None if view.bank_id is None else banks.bank_status(session, view.bank_id)
        last_rewrite = current and latest_rewrite(session, current)
        rewriting = jobs.job_status(session, last_rewrite.id) if last_rewrite else None
        narrowed = view.narrowing() or view.topic is not None
        return render_template(
            "review.html",
            view=view,
            page=page,
            current=current,
            status=status,
            categories=_categories(status) if status else [],
            elsewhere=search.states_with_matches(session, view.as_filter()) if narrowed else [],
            rewrite=rewriting,
            writers=_writers(session, current) if current and (not rewriting or rewriting.finished) else [],
            context=current and sources.evidence_context(session, current),
            history=current and review.list_revisions(session, current.id),
            figures=_figures(session, [*page.items, current] if current else page.items),
            links=_links(session, view, page, current),
        )


def _figures(session: Session, shown: Sequence[StoredQuestion]) -> dict[int, ItemStatistics]:
    """A job's questions may be in several banks, or in none."""
    ids, figures = [stored.id for stored in shown], {}
    for bank_id in {stored.bank_id for stored in shown}:
        figures.update(current_statistics(session, bank_id, ids) if bank_id else {})
    return figures


def _categories(status: banks.BankStatus) -> list[str]:
    """The topics and the paths above them, the shortest first."""
    steps = (topic.topic.split("/") for topic in status.topics if topic.topic)
    paths = {"/".join(path[:depth]) for path in steps for depth in range(1, len(path) + 1)}
    return sorted(paths, key=lambda path: (path.count("/"), path))[:_SUGGESTED]


def _writers(session: Session, stored: StoredQuestion) -> list[str]:
    """The chat models that could rewrite this question."""
    if stored.bank_id is None or stored.kind == Kind.TRUE_FALSE or stored.content.get("images"):
        return []
    return sorted({each.model for each in workers.authors(session, queue().settings.chat) if each.model})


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
    fields = {"version": stored.version, "state": state.value, "reason": reason}
    undo = {"address": in_view("review.decide", question_id=question_id, question=None), "fields": fields}
    onward = local(request.form.get("then"), in_view(question=question_id))
    return done(onward, f"{_DONE[wanted.state]}: {_gist(stored)}", undo if state != wanted.state else None)


def _gist(stored: StoredQuestion) -> str:
    stem = to_plain(stored.question.stem, stored.question.marked)
    return f"“{stem[:40]}{'…' if len(stem) > 40 else ''}”"


def reopened(before: StoredQuestion, after: StoredQuestion) -> str:
    """What to add to the message about a change of wording."""
    back = (before.state, after.state) == (QuestionState.APPROVED, QuestionState.DRAFT)
    return " It is a draft again, until it is approved as it is now." if back else ""


def _get(question_id: int) -> StoredQuestion:
    with database().read() as session:
        return search.get_question(session, question_id)


@blueprint.post("/<int:question_id>/swap")
@shows_errors_on(index)
def swap(question_id: int) -> ResponseReturnValue:
    wanted = read(_Swap, request.form)
    before = _get(question_id)
    question = before.question
    if wanted.distractor >= len(question.distractors) or wanted.spare >= len(question.spares):
        raise ConflictError("The question's options have changed since you opened it. Nothing was swapped.")
    distractor, spare = question.distractors[wanted.distractor], question.spares[wanted.spare]
    after = editing.swap(question_id, wanted.version, distractor, spare)
    kept = distractor in after.question.spares
    fate = "is now a spare" if kept else "was flagged, so it is kept only in the history"
    return done(
        in_view(question=question_id), f"Swapped. The old distractor {fate}.{reopened(before, after)}"
    )


@blueprint.post("/<int:question_id>/restore")
@shows_errors_on(index)
def restore(question_id: int) -> ResponseReturnValue:
    before, after = _get(question_id), editing.restore(question_id, read(Restore, request.form))
    return done(in_view(question=question_id), f"The earlier wording is restored.{reopened(before, after)}")


@blueprint.post("/<int:question_id>/rewrite")
@shows_errors_on(index)
def rewrite(question_id: int) -> ResponseReturnValue:
    wanted = read(_Rewrite, request.form)
    with database().read() as session:
        stored = search.get_question(session, question_id)
        earlier = latest_rewrite(session, stored)
    if earlier and earlier.state in OPEN_STATES:
        return done(in_view(question=question_id), "A rewrite of this question is already under way.")
    if stored.bank_id is None:
        raise InputError("Only a bank's questions can be rewritten. Move this job's questions into one.")
    choices: dict[object, str | None] = dict([("whole", None), *enumerate(stored.question.distractors)])
    if stored.version != wanted.version or wanted.distractor not in choices:
        raise ConflictError("The question has changed since you opened it, so it was not rewritten.")
    spec = read(
        RewriteSpec,
        MultiDict({"instruction": request.form.get("instruction", "").strip()}),
        bank_id=stored.bank_id,
        question_id=question_id,
        version=wanted.version,
        distractor=choices[wanted.distractor],
    )
    queue().submit(spec, author(), digest(request.form.get("nonce", "") + spec.model_dump_json()))
    return done(in_view(question=question_id))


@blueprint.post("/bulk")
@shows_errors_on(index)
def decide_many() -> ResponseReturnValue:
    # The form has one box for a reason, which is left over when the choice falls on approving.
    against = request.form.get("state") in (QuestionState.REJECTED, QuestionState.RETIRED)
    wanted = read(BulkDecision, request.form, reason=request.form.get("reason", "") if against else "")
    if request.form.get("everything"):
        result = editing.decide_matching(read(_View, request.args), wanted)
    else:
        ticks = dict(tick.partition(":")[::2] for tick in request.form.getlist("ticked"))
        if not ticks:
            raise InputError("Tick some questions first.")
        result = editing.decide_listed(read(_Ticked, request.form, versions=ticks).versions, wanted)
    undo = {"address": in_view("review.undo_many", question=None), "fields": {"undo": result.bulk_id}}
    return done(
        in_view(question=None), _outcome(_DONE[wanted.state], result), undo if result.bulk_id else None
    )


@blueprint.post("/bulk/undo")
@shows_errors_on(index)
def undo_many() -> ResponseReturnValue:
    result = editing.undo(read(Undo, request.args, undo=request.form.get("undo", "")))
    return done(in_view(), _outcome("Put back", result))


def _outcome(what: str, result: review.BulkResult) -> str:
    message = f"{what}: {counted(result.changed, 'question')}."
    if result.conflicts:
        message += f" Left alone: {len(result.conflicts):,} that had been changed meanwhile."
    if result.passed_over:
        message += f" Passed over: {len(result.passed_over):,} whose key is in doubt."
    return message
