"""Editing a question. When two people edit one, the second sees both texts and neither is lost."""

from collections.abc import Mapping
from typing import Any

from flask import Blueprint, g, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import MultiDict

from foilsmith.core.options import MAX_OPTIONS
from foilsmith.core.questions import Question
from foilsmith.storage import review, search, sources
from foilsmith.web import editing
from foilsmith.web.context import database
from foilsmith.web.inputs import Edit, Versioned
from foilsmith.web.pages.forms import done, read, shows_errors_on
from foilsmith.web.pages.review import in_view

blueprint = Blueprint("edit", __name__, url_prefix="/review")

_TEXTS = ("passage", "stem", "answer", "feedback", "topic")
_DISTRACTORS = tuple(f"distractor-{place}" for place in range(1, MAX_OPTIONS + 1))
_OPTIONS = ("answer", *_DISTRACTORS)
_BOXES = (*_TEXTS, *_DISTRACTORS, *(f"{option}-feedback" for option in _OPTIONS), "tags", "shuffle")


def _as_boxes(values: Mapping[str, Any]) -> dict[str, str]:
    """Every box of the form, as a browser would hand it back."""
    return {name: (values.get(name) or "").replace("\r\n", "\n").strip() for name in _BOXES}


def _boxes(question: Question) -> dict[str, str]:
    options = dict(zip(_OPTIONS, (question.answer, *question.distractors), strict=False))
    notes = {f"{name}-feedback": question.option_feedback.get(text) for name, text in options.items()}
    others = {"tags": ", ".join(question.tags), "shuffle": "on" if question.shuffle else ""}
    return _as_boxes(question.model_dump(include=set(_TEXTS)) | options | notes | others)


def _changes(typed: Mapping[str, str], question: Question) -> dict[str, Any]:
    """Only what differs, so that a field which the form cannot show exactly is not disturbed."""
    saved = _boxes(question)
    changed = {name for name in _BOXES if typed[name] != saved[name]}
    changes: dict[str, Any] = {name: typed[name] for name in _TEXTS if name in changed}
    if any(name.startswith(("answer", "distractor")) for name in changed):
        changes["answer"] = typed["answer"]
        changes["distractors"] = [typed[name] for name in _DISTRACTORS if typed[name]]
        changes["option_feedback"] = {
            typed[name]: note for name in _OPTIONS if (note := typed[f"{name}-feedback"])
        }
    if "tags" in changed:
        changes["tags"] = [tag for tag in typed["tags"].split(",") if tag.strip()]
    if "shuffle" in changed:
        changes["shuffle"] = bool(typed["shuffle"])
    return changes


def _merge(
    opened: Mapping[str, str], mine: Mapping[str, str], theirs: Mapping[str, str]
) -> tuple[dict[str, str], dict[str, str]]:
    """Each box as whoever changed it left it; and their text for the boxes that both changed."""
    merged = {name: theirs[name] if mine[name] == opened[name] else mine[name] for name in _BOXES}
    clashes = {name: theirs[name] for name in _BOXES if theirs[name] not in (opened[name], merged[name])}
    return merged, clashes


@blueprint.get("/<int:question_id>/edit")
def form(question_id: int) -> ResponseReturnValue:
    with database().read() as session:
        stored = search.get_question(session, question_id)
        history = review.list_revisions(session, question_id)
        context = sources.evidence_context(session, stored)
    boxes, rival = _boxes(stored.question), None
    clashes: dict[str, str] = {}
    if request.method == "POST":
        opened = next(
            (each for each in history if each.version == request.form.get("version", type=int)), None
        )
        boxes, clashes = _merge(_boxes(opened.question) if opened else boxes, _as_boxes(request.form), boxes)
        if opened:
            rival, g.problem = history[0], None  # the page explains this one itself
    filled = [place for place, name in enumerate(_DISTRACTORS, start=1) if boxes[name] or name in clashes]
    return render_template(
        "edit.html",
        current=stored,
        context=context,
        boxes=boxes,
        clashes=clashes,
        rival=rival,
        distractors=_DISTRACTORS[: max(filled, default=0) + 1],
    )


@blueprint.post("/<int:question_id>/edit")
@shows_errors_on(form)
def save(question_id: int) -> ResponseReturnValue:
    version = read(Versioned, request.form).version
    with database().read() as session:
        stored = search.get_question(session, question_id)
    changes = _changes(_as_boxes(request.form), stored.question)
    editing.edit(question_id, read(Edit, MultiDict(), version=version, **changes))
    scope = {"bank_id": stored.bank_id} if stored.bank_id else {"job_id": stored.job_id}
    return done(in_view(question=question_id, **({} if request.args else scope)), "Your changes are saved.")
