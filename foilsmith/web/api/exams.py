"""Exams and their forms."""

from typing import Any

from flask import url_for
from pydantic import BaseModel, Field

from foilsmith.core.exams import Cell, ExamSpec
from foilsmith.core.jobs import Id
from foilsmith.core.questions import Question
from foilsmith.formats.papers import FormExport
from foilsmith.storage import banks
from foilsmith.storage import exams as stored_exams
from foilsmith.tasks.exam_forms import current_items
from foilsmith.web import exams, files
from foilsmith.web.access import takes_uploads
from foilsmith.web.api.jobs import Submission
from foilsmith.web.api.routing import Upload, route, stream
from foilsmith.web.api.shapes import NO_CONTENT, Output, PageOf, Time, present_list
from foilsmith.web.context import database
from foilsmith.web.inputs import Input, Paging


class ExamSummary(Output):
    id: int
    bank_id: int
    name: str
    length: int = Field(description="Questions on each form.")
    blueprint: list[Cell]
    different: bool
    seed: int
    author: str
    created_at: Time


class FormItem(Output):
    position: int
    question_id: int
    version: int
    question: Question = Field(description="As printed: `answer_index` is the key's place.")


class ExamForm(Output):
    label: str
    issued_at: Time | None
    items: list[FormItem]


class Exam(ExamSummary):
    forms: list[ExamForm]


class NewExam(Exam):
    notes: list[str] = Field(description="Where the draw is less than was hoped for.")


class ExamSwap(Input):
    question_id: Id


class Replenishment(Output):
    job_ids: list[int]


class BlueprintUpload(BaseModel):
    file: Upload


class Blueprint(Output):
    blueprint: list[Cell]


def _exam(exam_id: int) -> Exam:
    with database().read() as session:
        exam = stored_exams.get_exam(session, exam_id)
        forms = [
            form.model_dump() | {"items": [item for item, _ in current_items(session, exam, form)]}
            for form in stored_exams.list_forms(session, exam_id)
        ]
    return Exam.model_validate(dict(ExamSummary.model_validate(exam)) | {"forms": forms})


@route("GET", "/banks/<int:bank_id>/exams", PageOf[ExamSummary])
def list_exams(bank_id: int, query: Paging) -> dict[str, Any]:
    """List a bank's exams."""
    with database().read() as session:
        rows = stored_exams.list_exams(session, banks.get_bank(session, bank_id).id)
    return present_list(rows, lambda exam: exam.id, query, ExamSummary.model_validate)


@route("POST", "/banks/<int:bank_id>/exams", NewExam, 201)
def create_exam(bank_id: int, json: ExamSpec) -> tuple[NewExam, int, dict[str, str]]:
    """Draw an exam from the approved questions. A shortfall's details name its cells."""
    drawn = exams.create(bank_id, json)
    location = url_for("api.get_exam", exam_id=drawn.exam.id)
    return NewExam(**dict(_exam(drawn.exam.id)), notes=drawn.notes), 201, {"Location": location}


@route("POST", "/banks/<int:bank_id>/exams/replenish", Replenishment, 202)
def replenish_for_exam(bank_id: int, json: ExamSpec, headers: Submission) -> tuple[Replenishment, int]:
    """Start a job for each cell of this exam that the bank cannot fill, even with its drafts."""
    return Replenishment(job_ids=[job.id for job in exams.replenish(bank_id, json, headers.key)]), 202


@route("POST", "/blueprints", Blueprint)
@takes_uploads
def read_blueprint(form: BlueprintUpload) -> Blueprint:
    """Read a sheet as the `blueprint` of a new exam. Nothing is stored."""
    return Blueprint(
        blueprint=[cell for file in files.chosen([form.file]) for cell in exams.blueprint_of(file)]
    )


@route("GET", "/exams/<int:exam_id>", Exam)
def get_exam(exam_id: int) -> Exam:
    """Read an exam's forms, without issuing them."""
    return _exam(exam_id)


@route("POST", "/exams/<int:exam_id>/swap", Exam)
def swap_exam_question(exam_id: int, json: ExamSwap) -> Exam:
    """Replace a question with a similar one, before a form that holds it is issued."""
    exams.swap(exam_id, json.question_id)
    return _exam(exam_id)


@route("POST", "/exams/<int:exam_id>/exports")
def export_exam_form(exam_id: int, json: FormExport) -> None:
    """Download a form or its key, as `pdf`, `docx` or any question format. The first time issues the form."""
    stream(exams.export(exam_id, json))


@route("DELETE", "/exams/<int:exam_id>", status=204)
def delete_exam(exam_id: int) -> tuple[str, int]:
    """Delete an exam and its forms. Its questions, and the results imported so far, stay in the bank."""
    with database().write() as session:
        stored_exams.delete_exam(session, exam_id)
    return NO_CONTENT
