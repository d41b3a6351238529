"""Students' results: importing them, and the report on an exam or a bank."""

from typing import Any

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue
from pydantic import Field

from foilsmith.core.wording import counted
from foilsmith.storage import banks, exams
from foilsmith.storage.database import Database
from foilsmith.storage.responses import list_imports
from foilsmith.tasks import responses
from foilsmith.tasks.results import TOO_SMALL, Scope, make_report
from foilsmith.web import results
from foilsmith.web.access import takes_uploads
from foilsmith.web.context import database
from foilsmith.web.pages import charts
from foilsmith.web.pages.forms import done, read, shows_errors_on
from foilsmith.web.results import ExamChoice
from foilsmith.web.subprocesses import on_store

blueprint = Blueprint("results", __name__)

_PAGE_SIZE = 50


class _View(ExamChoice):
    page: int = Field(default=1, ge=1)


@blueprint.get("/banks/<int:bank_id>/results")
def show(bank_id: int, imported: responses.ImportedResponses | None = None) -> ResponseReturnValue:
    view = read(_View, request.args)
    scope = view.scope(bank_id)
    with database().read() as session:
        bank, imports = banks.get_bank(session, bank_id), list_imports(session, *scope)
        by_id = {exam.id: exam for exam in exams.list_exams(session, bank_id)}
    report = on_store(_report, scope, view.page) if imports else None
    return render_template(
        "results.html", bank=bank, exams=by_id, view=view, imports=imports, report=report, imported=imported
    )


def _report(store: Database, scope: Scope, page: int) -> dict[str, Any]:
    """One page of questions: suspect keys, then other flags, then the rest."""
    report = make_report(store, scope)
    ordered = sorted(report.entries, key=lambda each: (not each.statistics.flags, not each.has_suspect_key))
    return {
        "students": report.students,
        "scores": report.scores,
        "caution": TOO_SMALL if report.is_too_small else "",
        "questions": len(ordered),
        "flagged": sum(bool(each.statistics.flags) for each in ordered if each.is_current),
        "suspect": sum(each.has_suspect_key for each in ordered if each.is_current),
        "entries": ordered[(page - 1) * _PAGE_SIZE : page * _PAGE_SIZE],
        "has_more": len(ordered) > page * _PAGE_SIZE,
        "bars": charts.histogram(report.scores.distribution) if report.scores else [],
        "plot": charts.item_plot(ordered),
    }


@blueprint.post("/banks/<int:bank_id>/results")
@takes_uploads
@shows_errors_on(show)
def upload(bank_id: int) -> ResponseReturnValue:
    scope = read(ExamChoice, request.args).scope(bank_id)
    imported = results.import_file(scope, request.files.getlist("file"))
    if imported.notes:  # they quote the file, so they do not go into a cookie
        return show(bank_id, imported)
    return done(url_for(".show", bank_id=bank_id, exam_id=scope.exam_id), str(imported))


@blueprint.post("/banks/<int:bank_id>/results/<int:response_import_id>/delete")
@shows_errors_on(show)
def delete(bank_id: int, response_import_id: int) -> ResponseReturnValue:
    scope = read(ExamChoice, request.args).scope(bank_id)
    deleted = on_store(responses.delete_import, response_import_id)
    message = f"Deleted the answers of {counted(deleted.students, 'student')}."
    return done(url_for(".show", bank_id=bank_id, exam_id=scope.exam_id), message)
