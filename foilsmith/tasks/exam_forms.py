"""Writing an exam's forms to files. A form follows its questions' edits until its first export issues it."""

from collections.abc import Callable, Sequence
from typing import Any, BinaryIO

from sqlmodel import Session

from foilsmith.core.errors import InputError
from foilsmith.core.questions import Question
from foilsmith.formats.papers import FORM_FORMATS, FormExport, write_form
from foilsmith.formats.questions import WriteResult
from foilsmith.methods.exams.ordering import in_place_of
from foilsmith.storage import exams
from foilsmith.storage.database import Database, now, require
from foilsmith.storage.errors import ConflictError
from foilsmith.storage.exams import Exam, Form, FormItem
from foilsmith.storage.review import has_doubted_key
from foilsmith.storage.search import get_question
from foilsmith.storage.tables import QuestionState, StoredQuestion
from foilsmith.tasks.exchange import name_doubted


def item_content(stored: StoredQuestion, placed: Question) -> dict[str, Any]:
    content = placed.model_dump(mode="json", exclude_defaults=True)
    return {"question_id": stored.id, "version": stored.version, "content": content}


def refill(exam: Exam, form: Form, item: FormItem, stored: StoredQuestion) -> None:
    placed = in_place_of(item.question, stored.question, f"{exam.seed} {form.label}")
    item.sqlmodel_update(item_content(stored, placed))


def _sharing(session: Session, exam: Exam, form: Form) -> Sequence[Form]:
    """The forms that hold this one's questions."""
    return [form] if exam.different else exams.list_forms(session, exam.id)


def is_fixed(session: Session, exam: Exam, form: Form) -> bool:
    """Forms with the same questions are fixed together, so that all students get the same wording."""
    return any(each.issued_at is not None for each in _sharing(session, exam, form))


def current_items(session: Session, exam: Exam, form: Form) -> list[tuple[FormItem, StoredQuestion]]:
    """What an export would hold now, as copies, each with its question as the bank has it."""
    fixed, items = is_fixed(session, exam, form), []
    for item in exams.form_items(session, form.id):
        item, stored = FormItem(**item.model_dump()), get_question(session, item.question_id)
        if not fixed and stored.version != item.version:
            refill(exam, form, item, stored)
        items.append((item, stored))
    return items


def export_form(
    database: Database,
    exam_id: int,
    wanted: FormExport,
    out: BinaryIO,
    accept: Callable[[WriteResult], None] = lambda result: None,
) -> WriteResult:
    """Writes the whole form and issues it. If it raises, or `accept` does, nothing is issued."""
    with database.read() as session:
        exam = exams.get_exam(session, exam_id)
        form = exams.form_labelled(session, exam_id, wanted.form)
        items, fixed = current_items(session, exam, form), is_fixed(session, exam, form)
    if not fixed and (barred := [stored for _, stored in items if stored.state != QuestionState.APPROVED]):
        named = ", ".join(f"{stored.label} ({stored.state})" for stored in barred)
        raise ConflictError(
            f"Form {form.label} holds questions that are no longer approved: {named}. Swap or approve them."
        )

    result = write_form([item.question for item, _ in items], out, exam.name, wanted)
    if result.refused:
        label, reasons = FORM_FORMATS[wanted.format].label, "; ".join(map(str, result.refused))
        raise InputError(f"{label} cannot carry the whole form, so nothing was written ({reasons}).")
    name_doubted(result, [stored.label for _, stored in items if has_doubted_key(stored)])
    if changed := [stored.label for item, stored in items if _differs(item.question, stored.question)]:
        result.notes.append(
            f"The form keeps the wording that was issued, not later edits to {', '.join(changed)}."
        )
    accept(result)
    if form.issued_at is None:
        issue_form(database, exam_id, form.label, [item.content for item, _ in items])
    return result


def _differs(issued: Question, current: Question) -> bool:
    return issued.answer != current.answer or sorted(issued.texts) != sorted(current.texts)


def issue_form(
    database: Database, exam_id: int, label: str, written: Sequence[dict[str, Any]] | None = None
) -> None:
    """Fixes a form for good. `written` is what a file holds of it, which must be what is stored."""
    with database.write() as session:
        exam = require(session, Exam, exam_id, lock=True)
        form = exams.form_labelled(session, exam_id, label)
        for each in _sharing(session, exam, form):
            for item, _ in current_items(session, exam, each):
                session.merge(item)
        if written is not None and written != [item.content for item in exams.form_items(session, form.id)]:
            raise ConflictError("The form changed while it was being written. Export it again.")
        form.issued_at = form.issued_at or now(session)
