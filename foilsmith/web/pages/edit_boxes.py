"""A question as the boxes of the Edit form, and two people's boxes merged."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

from foilsmith.core.alignment import counterparts
from foilsmith.core.options import MAX_OPTIONS
from foilsmith.core.questions import Kind, Question
from foilsmith.tasks.editing import OPPOSITES

Boxes = dict[str, str]
_Row = tuple[str, str]  # a distractor and its feedback

_FIELDS = ("passage", "stem", "answer", "feedback", "topic", "level", "objective", "difficulty", "points")
_TICKS = ("shuffle", "marked")
# Enough for all that two people may add.
DISTRACTORS = tuple(f"distractor-{place}" for place in range(1, 2 * MAX_OPTIONS))
_OPTIONS = ("answer", *DISTRACTORS)
_BOXES = (*_FIELDS, *_TICKS, "tags", *DISTRACTORS, *(f"{option}-feedback" for option in _OPTIONS))
_EMPTY = ("", "")


def _as_boxes(values: Mapping[str, Any]) -> Boxes:
    """Every box of the form, as a browser would hand it back."""
    texts = {name: values.get(name) or "" for name in _BOXES}
    return {
        name: text.replace("\r\n", "\n").lstrip("\n") if text.strip() else "" for name, text in texts.items()
    }


def saved_boxes(question: Question) -> Boxes:
    options = dict(zip(_OPTIONS, (question.answer, *question.distractors), strict=False))
    notes = {f"{name}-feedback": question.option_feedback.get(text) for name, text in options.items()}
    others = {name: "on" if getattr(question, name) else "" for name in _TICKS}
    others |= {
        "tags": ", ".join(question.tags),
        "points": "" if question.points is None else f"{question.points:.15g}",
    }
    return _as_boxes(question.model_dump(mode="json", include=set(_FIELDS)) | options | notes | others)


def typed_boxes(form: Mapping[str, str], question: Question) -> Boxes:
    boxes = _as_boxes(form)
    if question.kind == Kind.TRUE_FALSE:
        boxes[DISTRACTORS[0]] = OPPOSITES.get(boxes["answer"], "")
    return boxes


def changes_in(typed: Boxes, question: Question) -> dict[str, Any]:
    """Only what differs, so that a field which the form cannot show exactly is not disturbed."""
    saved = saved_boxes(question)
    changed = {name for name in _BOXES if typed[name] != saved[name]}
    changes: dict[str, Any] = {name: typed[name] for name in _FIELDS if name in changed}
    changes |= {name: bool(typed[name]) for name in _TICKS if name in changed}
    if any(name.startswith(("answer", "distractor")) for name in changed):
        changes["answer"] = typed["answer"]
        changes["distractors"] = [typed[name] for name in DISTRACTORS if typed[name]]
        changes["option_feedback"] = {
            typed[name]: note for name in _OPTIONS if (note := typed[f"{name}-feedback"])
        }
    if "tags" in changed:
        changes["tags"] = [tag for tag in typed["tags"].split(",") if tag.strip()]
    return changes


def merge(opened: Boxes, mine: Boxes, theirs: Boxes) -> tuple[Boxes, Boxes]:
    """Each box as whoever changed it left it; and their text for the boxes that both changed."""
    base = _rows(opened)
    if base not in (_rows(mine), _rows(theirs)):
        # A removal moves the later distractors up a box, so each is first put back in the box that it had.
        my_rows, my_new = _lined_up(base, _rows(mine))
        their_rows, their_new = _lined_up(base, _rows(theirs))
        my_new = [row for row in my_new if row not in their_new]
        mine = _with_rows(mine, [*my_rows, *[_EMPTY] * len(their_new), *my_new])
        theirs = _with_rows(theirs, [*their_rows, *their_new])
    merged = {name: theirs[name] if mine[name] == opened[name] else mine[name] for name in _BOXES}
    clashes = {name: theirs[name] for name in _BOXES if theirs[name] not in (opened[name], merged[name])}
    return merged, clashes


def _rows(boxes: Boxes) -> list[_Row]:
    """Up to the last that is filled."""
    rows = [(boxes[name], boxes[f"{name}-feedback"]) for name in DISTRACTORS]
    return rows[: max((place for place, row in enumerate(rows, start=1) if row[0]), default=0)]


def _lined_up(base: Sequence[_Row], rows: Sequence[_Row]) -> tuple[list[_Row], list[_Row]]:
    """What became of each row of `base`, and the rows that are new."""
    places = counterparts([text for text, _ in base], [text for text, _ in rows])
    new = [row for place, row in enumerate(rows) if row[0] and place not in places.values()]
    return [rows[places[place]] if place in places else _EMPTY for place in range(len(base))], new


def _with_rows(boxes: Boxes, rows: Sequence[_Row]) -> Boxes:
    boxes = dict(boxes)
    for name, row in zip(DISTRACTORS, chain(rows, [_EMPTY] * len(DISTRACTORS)), strict=False):
        boxes[name], boxes[f"{name}-feedback"] = row
    return boxes
