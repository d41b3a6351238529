"""Rewriting a question, with its flags and feedback kept true. For the web app and the command line alike."""

import re
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from typing import Any

from sqlmodel import Session

from foilsmith.core.alignment import counterparts
from foilsmith.core.errors import InputError
from foilsmith.core.letters import option_letters, relettered
from foilsmith.core.markup import escape, looks_marked
from foilsmith.core.notation import as_marked
from foilsmith.core.questions import STATEMENT_KINDS, Flag, Kind, Question
from foilsmith.methods.flaws import find_flaws
from foilsmith.storage import review
from foilsmith.storage.errors import NotFoundError
from foilsmith.storage.tables import QuestionState, StoredQuestion, Wording

_TEXTS = ("passage", "stem", "answer", "feedback", "distractors", "option_feedback")
_REMOVABLE = ("passage", "feedback", "topic", "level", "objective", "difficulty", "points")
OPPOSITES = {"True": "False", "False": "True"}
_REWORDED = 0.8  # the likeness above which a statement is still the one that its correction is about


def edit(
    session: Session,
    question_id: int,
    version: int,
    changes: Mapping[str, Any],
    author: str,
    *,
    state: QuestionState | None = None,
    letters_checked: bool = False,
) -> StoredQuestion:
    """Changes the fields named. An empty text removes one that a question can do without.

    Here and below, `state` is as in `review.NewVersion`.
    """
    stored = review.current_question(session, question_id, version)
    edited = changed(stored.question, changes)
    if not letters_checked:
        _keep_letters(stored.question, edited, "Reword it too, or confirm that you have checked the letters.")
    return _save(session, stored, edited, author, "edited", state)


def changed(before: Question, changes: Mapping[str, Any]) -> Question:
    """The question as `edit` would leave it."""
    kept = {*before.texts, *before.spares}

    def tidy(text: str) -> str:
        return text if text in kept else _trimmed(text)

    changes = _with_texts(changes, tidy)
    after = before.model_copy(update=changes)
    had_markup = before.marked or any(map(looks_marked, before.texts))
    if "marked" not in changes and not had_markup and any(map(looks_marked, after.texts)):
        changes = _with_texts(changes, lambda text: escape(text) if text in kept else text)
        before = as_marked(before)
    changes |= {name: None for name in _REMOVABLE if changes.get(name) == ""}
    if before.kind == Kind.TRUE_FALSE:
        changes |= _true_or_false(before, changes)
    after = before.model_copy(update=changes)
    return after.model_copy(update=_order(before, after) | _corrections(before, after))


def _trimmed(text: str) -> str:
    """Among several lines, the first one's indentation counts."""
    text = text.replace("\r\n", "\n")
    return re.sub(r"\A\s*\n", "", text.rstrip()) if "\n" in text.strip() else text.strip()


def _with_texts(changes: Mapping[str, Any], convert: Callable[[str], str]) -> dict[str, Any]:
    def converted(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {convert(option): convert(note) for option, note in value.items()}
        return convert(value) if isinstance(value, str) else tuple(map(convert, value))

    return {name: converted(value) if name in _TEXTS else value for name, value in changes.items()}


def _true_or_false(before: Question, changes: Mapping[str, Any]) -> dict[str, Any]:
    answer = changes.get("answer", before.answer).capitalize()
    others = [option.capitalize() for option in changes.get("distractors", ())]
    if answer not in OPPOSITES or others not in ([], [OPPOSITES[answer]]):
        raise InputError("A true/false question has only the options True and False.")
    return {"answer": answer, "distractors": (OPPOSITES[answer],)}


def _order(before: Question, after: Question) -> dict[str, Any]:
    """The key keeps its place among the options that stay. In a fixed order, only the mark moves."""
    order = list(option_letters(before))
    if after.answer != before.answer and sorted(after.options) == sorted(order):
        distractors = tuple(option for option in order if option != after.answer)
        return {"distractors": distractors, "answer_index": order.index(after.answer)}
    if not before.answer_index:
        return {}
    staying = counterparts(before.distractors, after.distractors)
    return {"answer_index": sum(place < before.answer_index for place in staying)}


def _keep_letters(before: Question, after: Question, advice: str) -> None:
    if naming := relettered(before, after):
        raise InputError(f"“{naming[0]}” names options by their letters, and this changes them. {advice}")


def swap(
    session: Session,
    question_id: int,
    version: int,
    distractor: str,
    spare: str,
    author: str,
    *,
    state: QuestionState | None = None,
) -> StoredQuestion:
    """Puts a spare in a distractor's place. The distractor becomes a spare, unless a model faulted it."""
    stored = review.current_question(session, question_id, version)
    question = stored.question
    if distractor not in question.distractors or spare not in question.spares:
        raise InputError("Name one of the question's distractors and one of its spares.")
    faulted = any(flag.option == distractor for flag in _judged(stored))
    changes = {
        "distractors": tuple(spare if each == distractor else each for each in question.distractors),
        "spares": question.spares if faulted else (*question.spares, distractor),
    }
    swapped = changed(question, changes)
    _keep_letters(question, swapped, "Edit the question instead.")
    return _save(session, stored, swapped, author, "swapped", state)


def restore(
    session: Session,
    question_id: int,
    version: int,
    earlier_version: int,
    author: str,
    *,
    state: QuestionState | None = None,
) -> StoredQuestion:
    """Brings back an earlier wording as a new version, with what was said against it."""
    stored = review.current_question(session, question_id, version)
    history = {each.version: each for each in review.list_revisions(session, question_id)}
    if (earlier := history.get(earlier_version)) is None:
        raise NotFoundError(f"Question {question_id} has no earlier version {earlier_version}.")
    question = earlier.question
    flags = [*dict.fromkeys([*_judged(earlier), *_standing(stored, question)]), *find_flaws(question)]
    return review.edit_question(session, question_id, version, question, author, flags, state=state)


def _save(
    session: Session,
    stored: StoredQuestion,
    edited: Question,
    author: str,
    action: str,
    state: QuestionState | None = None,
) -> StoredQuestion:
    flags = [*_standing(stored, edited), *find_flaws(edited)]
    return review.edit_question(session, stored.id, stored.version, edited, author, flags, action, state)


def _judged(stored: Wording) -> list[Flag]:
    """The flags that took a model, and so cannot be worked out again here."""
    by_rule = {(flag.rule, flag.option) for flag in find_flaws(stored.question)}
    return [flag for flag in stored.flags if (flag.rule, flag.option) not in by_rule]


def _standing(stored: StoredQuestion, after: Question) -> list[Flag]:
    return review.standing_flags(_judged(stored), stored.question, after)


def _corrections(before: Question, after: Question) -> dict[str, Any]:
    """A false statement's correction follows it when it is reworded, and goes when it is replaced.

    The general feedback repeats those corrections, each without the label before its colon.
    """
    if before.kind not in STATEMENT_KINDS:
        return {}
    fresh = [option for option in after.options if option not in before.options]
    notes, feedback = dict(after.option_feedback), after.feedback or ""
    for statement, note in before.option_feedback.items():
        if statement in after.options:
            continue
        if reworded := get_close_matches(statement, fresh, 1, _REWORDED):
            if statement in notes:
                notes.setdefault(reworded[0], notes[statement])
            continue
        notes = {option: text for option, text in notes.items() if text != note or option not in fresh}
        if after.feedback == before.feedback:
            feedback = " ".join(feedback.replace(note.partition(": ")[2] or note, "").split())
    if feedback != (after.feedback or "") and feedback.endswith(":"):
        feedback = ""  # only the label is left
    return {"option_feedback": notes, "feedback": feedback or None}
