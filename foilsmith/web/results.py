"""Students' results, for pages and the API alike. Files are read and analysed by a child process."""

from werkzeug.datastructures import FileStorage

from foilsmith.core.errors import InputError
from foilsmith.core.jobs import Id
from foilsmith.formats.responses import read_responses
from foilsmith.storage import banks, exams
from foilsmith.storage.database import Database, missing
from foilsmith.tasks.responses import ImportedResponses, import_responses
from foilsmith.tasks.results import Scope
from foilsmith.web import context
from foilsmith.web.files import File, chosen
from foilsmith.web.inputs import Input
from foilsmith.web.subprocesses import on_uploads, reading


class ExamChoice(Input):
    """With no exam, it is about the whole bank."""

    exam_id: Id | None = None

    def scope(self, bank_id: int) -> Scope:
        with context.database().read() as session:
            banks.get_bank(session, bank_id)
            if self.exam_id is not None and exams.get_exam(session, self.exam_id).bank_id != bank_id:
                raise missing("exam", self.exam_id)
        return Scope(bank_id, self.exam_id)


def import_file(scope: Scope, uploads: list[FileStorage]) -> ImportedResponses:
    if len(files := chosen(uploads)) != 1:
        raise InputError("Choose one file of students' answers.")
    return on_uploads(_import_file, scope, files[0], context.author())


def _import_file(database: Database, scope: Scope, file: File, author: str) -> ImportedResponses:
    with reading(file.name, len(file.data)):
        read = read_responses(*file)
    return import_responses(database, scope, read, author)
