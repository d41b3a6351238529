"""Exams and their forms. An issued form never changes, whatever becomes of its questions."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import JSON, BigInteger, Double, UniqueConstraint
from sqlmodel import Field, Session, SQLModel, col, delete, func, select

from foilsmith.core.exams import Cell
from foilsmith.core.questions import Question
from foilsmith.core.wording import name_key
from foilsmith.storage.database import mark_erased, require
from foilsmith.storage.errors import ConflictError, NotFoundError
from foilsmith.storage.tables import _NO_REUSE, Bank, Numbered, _owner


class Exam(Numbered, table=True):
    __table_args__ = (UniqueConstraint("bank_id", "name"), _NO_REUSE)

    bank_id: int = _owner("bank")
    name: str
    blueprint_data: list[dict[str, Any]] = Field(sa_type=JSON)
    different: bool  # whether each form has questions of its own
    allow_overlap: bool = False
    swapped_out: list[int] = Field(default_factory=list, sa_type=JSON)  # ids, never to be swapped in again
    seed: int = Field(sa_type=BigInteger)
    author: str
    created_at: float = Field(sa_type=Double)

    @property
    def blueprint(self) -> list[Cell]:
        return [Cell.model_validate(cell) for cell in self.blueprint_data]

    @property
    def length(self) -> int:
        return sum(cell.count for cell in self.blueprint)


class Form(Numbered, table=True):
    __tablename__ = "exam_form"
    __table_args__ = (UniqueConstraint("exam_id", "label"), _NO_REUSE)

    exam_id: int = _owner("exam")
    label: str  # "A", "B", ...
    issued_at: float | None = Field(default=None, sa_type=Double)


class FormItem(SQLModel, table=True):
    __tablename__ = "exam_item"

    form_id: int = _owner("exam_form", primary_key=True)
    position: int = Field(primary_key=True)  # its number on the paper, from 1
    question_id: int = _owner("question", index=True)
    version: int
    cell: int  # the row of the blueprint that it fills, from 0
    content: dict[str, Any] = Field(sa_type=JSON)

    @property
    def question(self) -> Question:
        """As printed: `options` are in the order of their letters, and `answer_index` is the key's."""
        return Question.model_validate(self.content)


def get_exam(session: Session, exam_id: int) -> Exam:
    return require(session, Exam, exam_id)


def list_exams(session: Session, bank_id: int | None = None) -> Sequence[Exam]:
    """The newest first."""
    query = select(Exam).order_by(col(Exam.id).desc())
    return session.exec(query if bank_id is None else query.where(Exam.bank_id == bank_id)).all()


def exam_named(session: Session, name: str) -> Exam:
    """Where several banks have an exam of one name, "Biology/Midterm" tells which."""
    pairs = session.exec(select(Exam, Bank.name).join(Bank).order_by(Bank.name))
    exams = {f"{bank}/{exam.name}": exam for exam, bank in pairs}
    wanted = name_key(name)
    paths = [path for path in exams if name_key(path) == wanted]
    paths = paths or [path for path, exam in exams.items() if name_key(exam.name) == wanted]
    if not paths:
        raise NotFoundError(f'There is no exam named "{name}".')
    if len(paths) > 1:
        choices = " or ".join(f'"{path}"' for path in paths)
        raise NotFoundError(f'Several banks have an exam named "{name}". Write {choices}.')
    return exams[paths[0]]


def require_free_name(session: Session, bank_id: int, name: str) -> None:
    for exam in list_exams(session, bank_id):
        if name_key(exam.name) == name_key(name):
            raise ConflictError(f'The bank has an exam named "{exam.name}" already.')


def delete_exam(session: Session, exam_id: int) -> None:
    session.exec(delete(Exam).where(col(Exam.id) == get_exam(session, exam_id).id))
    mark_erased(session)


def last_uses(session: Session, bank_id: int) -> dict[int, int]:
    """By a question's id, the newest exam that holds it."""
    query = select(FormItem.question_id, func.max(Form.exam_id)).join(Form).join(Exam)
    return dict(session.exec(query.where(Exam.bank_id == bank_id).group_by(col(FormItem.question_id))).all())


def list_forms(session: Session, exam_id: int) -> Sequence[Form]:
    return session.exec(select(Form).where(Form.exam_id == exam_id).order_by(Form.label)).all()


def form_labelled(session: Session, exam_id: int, label: str) -> Form:
    forms = {form.label: form for form in list_forms(session, exam_id)}
    if (form := forms.get(label.strip().upper())) is None:
        raise NotFoundError(f'The exam has no form "{label}", only {", ".join(forms)}.')
    return form


def form_items(session: Session, form_id: int) -> Sequence[FormItem]:
    query = select(FormItem).where(FormItem.form_id == form_id)
    return session.exec(query.order_by(col(FormItem.position))).all()


def issued_forms(session: Session, exam_id: int) -> dict[str, Sequence[FormItem]]:
    """What students can have seen, by the form's label."""
    issued = [form for form in list_forms(session, exam_id) if form.issued_at is not None]
    return {form.label: form_items(session, form.id) for form in issued}
