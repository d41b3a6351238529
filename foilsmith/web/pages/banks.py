"""Banks: stock against targets, sources, import and export."""

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from foilsmith.core.errors import InputError
from foilsmith.core.jobs import CheckSpec, ReplenishSpec
from foilsmith.core.questions import Level
from foilsmith.core.wording import counted
from foilsmith.storage import banks, exports, jobs, schedules, sources
from foilsmith.web import downloads, files
from foilsmith.web.access import administrators_only, takes_uploads
from foilsmith.web.context import author, database, queue
from foilsmith.web.downloads import ExportRequest
from foilsmith.web.inputs import ImportRequest, Named, NewBank, TargetChange
from foilsmith.web.pages.forms import done, read, shows_errors_on

blueprint = Blueprint("banks", __name__, url_prefix="/banks")

_RECENT_JOBS = 5
_RECENT_EXPORTS = 3


@blueprint.get("")
def index() -> ResponseReturnValue:
    with database().read() as session:
        statuses = [banks.bank_status(session, bank.id) for bank in banks.list_banks(session)]
    return render_template("banks.html", statuses=statuses)


@blueprint.post("")
@shows_errors_on(index)
def create() -> ResponseReturnValue:
    wanted = read(NewBank, request.form)
    with database().write() as session:
        bank = banks.create_bank(session, wanted.name)
        banks.set_target(session, bank.id, wanted.target)
    return _back(bank.id, "The bank is ready. Add sources to make questions from, or import some.")


@blueprint.get("/<int:bank_id>")
def show(bank_id: int) -> ResponseReturnValue:
    with database().read() as session:
        status = banks.bank_status(session, bank_id)
        return render_template(
            "bank.html",
            status=status,
            bank=status.bank,
            sources=sources.list_sources(session, bank_id),
            schedules=schedules.list_schedules(session, bank_id),
            jobs=jobs.list_jobs(session, bank_id, limit=_RECENT_JOBS).items,
            exports=exports.list_exports(session, bank_id, limit=_RECENT_EXPORTS).items,
            levels=tuple(Level),
        )


def _back(bank_id: int, message: str) -> ResponseReturnValue:
    return done(url_for("banks.show", bank_id=bank_id), message)


@blueprint.post("/<int:bank_id>/target")
@shows_errors_on(show)
def set_target(bank_id: int) -> ResponseReturnValue:
    change = read(TargetChange, request.form, topic=request.form.get("topic"))
    with database().write() as session:
        banks.set_target(session, bank_id, change.target, change.topic)
    return _back(bank_id, "The target is saved." if change.target else "The target is removed.")


@blueprint.post("/<int:bank_id>/sources")
@takes_uploads
@shows_errors_on(show)
def add_sources(bank_id: int) -> ResponseReturnValue:
    added = files.store_sources(files.chosen(request.files.getlist("files")), bank_id)
    return _back(bank_id, f"Added {counted(len(added), 'source')}.")


@blueprint.post("/<int:bank_id>/sources/<int:source_id>/remove")
@shows_errors_on(show)
def remove_source(bank_id: int, source_id: int) -> ResponseReturnValue:
    with database().write() as session:
        sources.detach_source(session, bank_id, source_id)
    return _back(bank_id, "The source is removed. Questions made from it stay.")


@blueprint.post("/<int:bank_id>/replenish")
@shows_errors_on(show)
def replenish(bank_id: int) -> ResponseReturnValue:
    job = queue().submit(read(ReplenishSpec, request.form, bank_id=bank_id), author())
    return done(url_for("jobs.show", job_id=job.id))


@blueprint.post("/<int:bank_id>/check")
@shows_errors_on(show)
def check(bank_id: int) -> ResponseReturnValue:
    job = queue().submit(read(CheckSpec, request.form, bank_id=bank_id), author())
    return done(url_for("jobs.show", job_id=job.id))


@blueprint.post("/<int:bank_id>/import")
@takes_uploads
@shows_errors_on(show)
def import_questions(bank_id: int) -> ResponseReturnValue:
    wanted = read(ImportRequest, request.form)
    report = files.import_file(bank_id, request.files.get("file"), wanted.format, wanted.approve)
    if report.errors or report.skipped or report.notes or report.revised:
        return render_template("imported.html", report=report, bank_id=bank_id)
    repeats = f" Left out {counted(report.repeats, 'repeat')}." if report.repeats else ""
    return _back(bank_id, f"Imported {counted(report.added, 'question')}.{repeats}")


@blueprint.post("/<int:bank_id>/export")
@shows_errors_on(show)
def export(bank_id: int) -> ResponseReturnValue:
    states = ["approved", "draft"] if request.form.get("drafts") else ["approved"]
    topics = [topic for topic in request.form.getlist("topic") if topic]
    asked = read(ExportRequest, request.form, states=states, topic=None, topics=topics)
    # A second click must not find that the first has taken all that was new.
    key = request.form.get("nonce") if asked.only_new else None
    return downloads.export_bank(bank_id, asked, key, ask_about_notes=True)


@blueprint.get("/<int:bank_id>/exports")
def list_exports(bank_id: int) -> ResponseReturnValue:
    with database().read() as session:
        return render_template(
            "exports.html",
            bank=banks.get_bank(session, bank_id),
            exports=exports.list_exports(session, bank_id, limit=exports.MAX_KEPT).items,
            max_kept=exports.MAX_KEPT,
        )


@blueprint.get("/<int:bank_id>/exports/<int:export_id>")
def download_export(bank_id: int, export_id: int) -> ResponseReturnValue:
    return downloads.stored_export(bank_id, export_id)


@blueprint.post("/<int:bank_id>/exports/<int:export_id>/delete")
@shows_errors_on(list_exports)
def delete_export(bank_id: int, export_id: int) -> ResponseReturnValue:
    with database().write() as session:
        exports.delete_export(session, bank_id, export_id)
    return done(url_for(".list_exports", bank_id=bank_id), "The export is deleted.")


@blueprint.post("/<int:bank_id>/rename")
@shows_errors_on(show)
def rename(bank_id: int) -> ResponseReturnValue:
    with database().write() as session:
        banks.rename_bank(session, bank_id, read(Named, request.form).name)
    return _back(bank_id, "The bank is renamed.")


@blueprint.post("/<int:bank_id>/delete")
@administrators_only
@shows_errors_on(show)
def delete(bank_id: int) -> ResponseReturnValue:
    with database().write() as session:
        if request.form.get("confirm", "").strip() != banks.get_bank(session, bank_id).name:
            raise InputError("Type the bank's name exactly to delete it.")
        banks.delete_bank(session, bank_id)
    return done(url_for(".index"), "The bank is deleted.")
