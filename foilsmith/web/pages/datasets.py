"""Other people's questions in, a job that makes a reading set of them started."""

from typing import Any

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from foilsmith.core.errors import InputError
from foilsmith.core.jobs import DATASET_TYPES, ConvertExamSpec, PickQuestionsSpec
from foilsmith.core.languages import find_language
from foilsmith.core.questions import READING_KINDS
from foilsmith.storage import jobs
from foilsmith.web import files
from foilsmith.web.access import takes_uploads
from foilsmith.web.context import database, queue
from foilsmith.web.pages.forms import read, shows_errors_on, start_job

blueprint = Blueprint("datasets", __name__, url_prefix="/datasets")


@blueprint.get("")
def index() -> ResponseReturnValue:
    languages = filter(None, map(find_language, queue().settings.translators))
    with database().read() as session:
        recent = jobs.list_jobs(session, types=DATASET_TYPES).items
        return render_template("datasets.html", jobs=recent, kinds=READING_KINDS, languages=list(languages))


def _start(spec_type: type[PickQuestionsSpec | ConvertExamSpec], **given: Any) -> ResponseReturnValue:
    uploads = [each for each in request.files.getlist("files") if each.filename]
    if not uploads:
        raise InputError("Choose a file of questions.")
    stored = [files.store_questions(each, False, spec_type is ConvertExamSpec) for each in uploads]
    spec = read(spec_type, request.form, question_set_ids=[set_id for set_id, _ in stored], **given)
    return start_job(spec, [warning for _, warnings in stored for warning in warnings])


@blueprint.post("/pick")
@takes_uploads
@shows_errors_on(index)
def pick() -> ResponseReturnValue:
    if not (kinds := request.form.getlist("kinds")):
        raise InputError("Choose at least one kind of question.")
    return _start(PickQuestionsSpec, kinds=kinds)


@blueprint.post("/convert")
@takes_uploads
@shows_errors_on(index)
def convert() -> ResponseReturnValue:
    return _start(ConvertExamSpec)
