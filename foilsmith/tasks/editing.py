"""Rewriting a question, with its flags and feedback kept true. For the web app and the command line alike."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

from sqlmodel import Session

from foilsmith.core.errors import InputError
from foilsmith.core.questions import STATEMENT_KINDS, Flag, Question
from foilsmith.methods.flaws import find_flaws
from foilsmith.storage import review
from foilsmith.storage.errors import NotFoundError
from foilsmith.storage.tables import StoredQuestion, Wording

_REMOVABLE = ("passage", "feedback", "topic")
_REWORDED = 0.8  # the likeness above which a statement is still the one that its correction is about


def edit(
    session: Session, question_id: int, version: int, changes: Mapping[str, Any], author: str
) -> StoredQuestion:
    """Changes the fields named. An empty passage, feedback or topic removes it."""
    stored = review.current_question(session, question_id, version)
    removed = {name: None for name in _REMOVABLE if changes.get(name) == ""}
    return _save(session, stored, stored.question.model_copy(update={**changes, **removed}), author, "edited")


def swap(
    session: Session, question_id: int, version: int, distractor: str, spare: str, author: str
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
    return _save(session, stored, question.model_copy(update=changes), author, "swapped")


def restore(
    session: Session, question_id: int, version: int, earlier_version: int, author: str
) -> StoredQuestion:
    """Brings back an earlier wording as a new version, with what was said against it."""
    stored = review.current_question(session, question_id, version)
    history = {each.version: each for each in review.list_revisions(session, question_id)}
    if (earlier := history.get(earlier_version)) is None:
        raise NotFoundError(f"Question {question_id} has no earlier version {earlier_version}.")
    question = earlier.question
    flags = [*dict.fromkeys([*_judged(earlier), *_standing(stored, question)]), *find_flaws(question)]
    return review.edit_question(session, question_id, version, question, author, flags)


def _save(
    session: Session, stored: StoredQuestion, edited: Question, author: str, action: str
) -> StoredQuestion:
    # The key's place may lie past the end of fewer options.
    place = edited.answer_index and min(edited.answer_index, len(edited.distractors))
    edited = edited.model_copy(update={"answer_index": place, **_corrections(stored.question, edited)})
    flags = [*_standing(stored, edited), *find_flaws(edited)]
    return review.edit_question(session, stored.id, stored.version, edited, author, flags, action)


def _judged(stored: Wording) -> list[Flag]:
    """The flags that took a model, and so cannot be worked out again here."""
    by_rule = {(flag.rule, flag.option) for flag in find_flaws(stored.question)}
    return [flag for flag in stored.flags if (flag.rule, flag.option) not in by_rule]


def _standing(stored: StoredQuestion, after: Question) -> list[Flag]:
    """A model's verdict stands while the words that it judged do."""
    before = stored.question
    same_question = (before.stem, before.answer) == (after.stem, after.answer)
    return [flag for flag in _judged(stored) if same_question and flag.option in (None, *after.options)]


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
