"""A bank's exams, and an exam's forms."""

from string import ascii_uppercase

from flask import Blueprint, g, render_template, request, url_for
from flask.typing import ResponseReturnValue

from foilsmith.core.errors import InputError
from foilsmith.core.exams import DEFAULT_LENGTH, FORM_LABELS, MAX_LENGTH, ExamSpec
from foilsmith.core.wording import counted
from foilsmith.formats.papers import FORM_FORMATS, FormExport
from foilsmith.formats.questions.printable import INSTRUCTION
from foilsmith.storage import banks
from foilsmith.storage import exams as stored_exams
from foilsmith.storage.review import has_doubted_key
from foilsmith.tasks.exam_forms import current_items, is_fixed
from foilsmith.web import exams, files
from foilsmith.web.access import takes_uploads
from foilsmith.web.context import database
from foilsmith.web.pages.forms import done, read, shows_errors_on

blueprint = Blueprint("exams", __name__)


@blueprint.get("/banks/<int:bank_id>/exams")
def index(bank_id: int) -> ResponseReturnValue:
    with database().read() as session:
        found = stored_exams.list_exams(session, bank_id)
        return render_template(
            "exams.html",
            bank=banks.get_bank(session, bank_id),
            exams=[(exam, stored_exams.list_forms(session, exam.id)) for exam in found],
            limits={"length": MAX_LENGTH, "usual": DEFAULT_LENGTH, "forms": len(FORM_LABELS)},
        )


@blueprint.post("/banks/<int:bank_id>/exams")
@takes_uploads
@shows_errors_on(index)
def create(bank_id: int) -> ResponseReturnValue:
    sheets = files.chosen(request.files.getlist("blueprint"))
    spec = read(ExamSpec, request.form, blueprint=exams.blueprint_of(sheets[0]) if sheets else ())
    if request.form.get("replenish"):
        if not (jobs := exams.replenish(bank_id, spec, request.form.get("nonce"))):
            raise InputError("There is nothing to write. Approve the drafts, and create the exam.")
        writing = counted(sum(job.spec["count"] for job in jobs), "draft")
        return done(
            url_for("jobs.index", bank_id=bank_id), f"Writing {writing}. Approve them, then create the exam."
        )
    try:
        drawn = exams.create(bank_id, spec)
    except exams.ShortBankError as error:
        g.shortfall = error.shortfall
        raise
    return done(url_for(".show", exam_id=drawn.exam.id), " ".join(["The exam is drawn.", *drawn.notes]))


@blueprint.get("/exams/<int:exam_id>")
def show(exam_id: int) -> ResponseReturnValue:
    with database().read() as session:
        exam = stored_exams.get_exam(session, exam_id)
        labels = [form.label for form in stored_exams.list_forms(session, exam_id)]
        asked = request.values.get("form", "")
        form = stored_exams.form_labelled(session, exam_id, asked if asked in labels else labels[0])
        return render_template(
            "exam.html",
            exam=exam,
            bank=banks.get_bank(session, exam.bank_id),
            labels=labels,
            form=form,
            fixed=is_fixed(session, exam, form),
            items=current_items(session, exam, form),
            formats=FORM_FORMATS,
            letters=ascii_uppercase,
            instruction=INSTRUCTION,
            has_doubted_key=has_doubted_key,
        )


@blueprint.post("/exams/<int:exam_id>/swap/<int:question_id>")
@shows_errors_on(show)
def swap(exam_id: int, question_id: int) -> ResponseReturnValue:
    anchor = f"question-{exams.swap(exam_id, question_id)}"
    address = url_for(".show", exam_id=exam_id, form=request.form.get("form"), _anchor=anchor)
    return done(address, "The question is swapped.")


@blueprint.post("/exams/<int:exam_id>/export")
@shows_errors_on(show)
def export(exam_id: int) -> ResponseReturnValue:
    wanted = read(FormExport, request.form)
    try:
        return exams.export(exam_id, wanted, ask_about_notes=request.form.get("noted") != wanted.format)
    except exams.NotesError:
        g.noted = wanted.format
        raise


@blueprint.post("/exams/<int:exam_id>/delete")
@shows_errors_on(show)
def delete(exam_id: int) -> ResponseReturnValue:
    with database().write() as session:
        bank_id = stored_exams.get_exam(session, exam_id).bank_id
        stored_exams.delete_exam(session, exam_id)
    return done(url_for(".index", bank_id=bank_id), "The exam is deleted.")
