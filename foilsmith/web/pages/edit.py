"""Editing a question. When two people edit one, the second sees both texts and neither is lost."""

from contextlib import suppress

from flask import Blueprint, flash, g, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import MultiDict

from foilsmith.core.errors import InputError
from foilsmith.core.letters import option_letters, relettered
from foilsmith.core.questions import Question
from foilsmith.storage import review, search, sources
from foilsmith.tasks.editing import changed
from foilsmith.web import editing
from foilsmith.web.context import account, database
from foilsmith.web.inputs import Edit, Versioned
from foilsmith.web.pages.edit_boxes import DISTRACTORS, Boxes, changes_in, merge, saved_boxes, typed_boxes
from foilsmith.web.pages.forms import done, read, shows_errors_on
from foilsmith.web.pages.review import in_view, reopened

blueprint = Blueprint("edit", __name__, url_prefix="/review")


def _draft_key(question_id: int) -> str:
    """Under which the browser keeps what has been typed and not saved."""
    return f"edit {account().id} {question_id}"


def _as_typed(boxes: Boxes, question: Question) -> Question:
    """For the preview. While a box cannot be read, the saved question stands in."""
    with suppress(InputError):
        return changed(question, read(Edit, MultiDict(), version=1, **changes_in(boxes, question)).changes())
    return question


@blueprint.get("/<int:question_id>/edit")
def form(question_id: int) -> ResponseReturnValue:
    with database().read() as session:
        stored = search.get_question(session, question_id)
        history = review.list_revisions(session, question_id)
        context = sources.evidence_context(session, stored)
    question, rival = stored.question, None
    boxes = saved = saved_boxes(question)
    clashes: Boxes = {}
    if request.method == "POST":
        opened = next(
            (each for each in history if each.version == request.form.get("version", type=int)), None
        )
        typed = typed_boxes(request.form, question)
        boxes, clashes = merge(saved_boxes(opened.question) if opened else saved, typed, saved)
        if opened:
            rival, g.problem = history[0], None  # the page explains this one itself
    filled = [place for place, name in enumerate(DISTRACTORS, start=1) if boxes[name] or name in clashes]
    preview = _as_typed(boxes, question)
    return render_template(
        "edit.html",
        current=stored,
        context=context,
        boxes=boxes,
        clashes=clashes,
        rival=rival,
        distractors=DISTRACTORS[: max(filled, default=0) + 1],
        unsaved=boxes != saved,
        draft_key=_draft_key(question_id),
        preview=preview,
        letters=option_letters(preview),
        relettered=relettered(question, preview),
    )


@blueprint.post("/<int:question_id>/draft")
def draft(question_id: int) -> ResponseReturnValue:
    """The form as it is with this text in it. Nothing is saved."""
    return form(question_id)


@blueprint.post("/<int:question_id>/edit")
@shows_errors_on(form)
def save(question_id: int) -> ResponseReturnValue:
    version = read(Versioned, request.form).version
    with database().read() as session:
        stored = search.get_question(session, question_id)
    changes = changes_in(typed_boxes(request.form, stored.question), stored.question)
    choices = {name: request.form.get(name) or False for name in ("approve", "letters_checked")}
    saved = editing.edit(question_id, read(Edit, MultiDict(), version=version, **changes, **choices))
    message = f"Your changes are saved.{reopened(stored, saved)}"
    flash({"text": message, "saved_draft": _draft_key(question_id)})  # type: ignore[arg-type]
    scope = {"bank_id": stored.bank_id} if stored.bank_id else {"job_id": stored.job_id}
    return done(in_view(question=question_id, **({} if request.args else scope)))
