"""The files that one has uploaded."""

from flask import Blueprint, render_template, request, url_for
from flask.typing import ResponseReturnValue

from foilsmith.core.wording import counted
from foilsmith.storage import documents
from foilsmith.storage.documents import DocumentKind
from foilsmith.web.context import account, database, queue
from foilsmith.web.inputs import Paging
from foilsmith.web.pages.forms import done, read, shows_errors_on

blueprint = Blueprint("documents", __name__, url_prefix="/documents")

# The part of the address that holds the id. Its name tells the guard which table to check.
_ID_NAMES = {
    DocumentKind.SOURCE: "source_id",
    DocumentKind.QUESTIONS: "question_set_id",
    DocumentKind.TEXT: "text_id",
}


class _View(Paging):
    kind: DocumentKind = DocumentKind.SOURCE


@blueprint.get("")
def index() -> ResponseReturnValue:
    view = read(_View, request.args)
    with database().read() as session:
        page = documents.list_documents(session, view.kind, view.after)
    return render_template("documents.html", page=page, kind=view.kind, id_name=_ID_NAMES[view.kind])


@blueprint.post("/source/<int:source_id>/delete")
@blueprint.post("/questions/<int:question_set_id>/delete")
@blueprint.post("/text/<int:text_id>/delete")
@shows_errors_on(index)
def delete(**ids: int) -> ResponseReturnValue:
    [kind] = (kind for kind, name in _ID_NAMES.items() if name in ids)
    jobs = queue().delete_upload(kind.table, ids[_ID_NAMES[kind]], account())
    also = f", with {counted(jobs, 'job')}" if jobs else ""
    return done(url_for(".index", kind=kind), f"The file is deleted{also}.")
