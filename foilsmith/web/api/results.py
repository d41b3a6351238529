"""Students' answers, and the report on them."""

from typing import Any

from pydantic import Field

from foilsmith.core.item_statistics import ItemStatistics, ScoreStatistics
from foilsmith.storage.database import Database
from foilsmith.storage.responses import list_imports
from foilsmith.tasks import responses
from foilsmith.tasks.results import QuestionSummary, ReportSummary, Scope, make_report, summary
from foilsmith.web import results
from foilsmith.web.access import takes_uploads
from foilsmith.web.api.routing import Upload, route
from foilsmith.web.api.shapes import NO_CONTENT, Output, PageOf, Time, present_list
from foilsmith.web.context import database
from foilsmith.web.inputs import Paging
from foilsmith.web.results import ExamChoice
from foilsmith.web.subprocesses import on_store


class ResponseUpload(ExamChoice):
    file: Upload


class ResponseImportsQuery(Paging, ExamChoice):
    pass


class ImportedResponses(Output):
    id: int | None = Field(description="Null if the file held nothing new.")
    layout: str
    students: int
    responses: int
    repeats: int = Field(description="The students whose answers `earlier_imports` hold.")
    earlier_imports: list[int]
    unmatched: int = Field(description="The answers that were left out.")
    notes: list[str] = Field(description="What was left out, and why. They are not stored.")


class ResponseImport(Output):
    id: int
    exam_id: int | None
    name: str
    layout: str
    students: int
    responses: int
    author: str
    created_at: Time


class QuestionResults(QuestionSummary):
    question_id: int
    is_current: bool = Field(description="False if the question has been reworded since.")
    statistics: ItemStatistics = Field(description="The figures with their 95% intervals.")


class Results(ReportSummary):
    """What `responses report --json` prints, with the details behind it."""

    scores: ScoreStatistics | None
    questions: list[QuestionResults]  # type: ignore[assignment]


@route("POST", "/banks/<int:bank_id>/responses", ImportedResponses)
@takes_uploads
def import_responses(bank_id: int, form: ResponseUpload) -> ImportedResponses:
    """Add a file of students' answers, without their names. The same file again adds nothing."""
    return ImportedResponses.model_validate(results.import_file(form.scope(bank_id), [form.file]))


@route("GET", "/banks/<int:bank_id>/responses", PageOf[ResponseImport])
def list_response_imports(bank_id: int, query: ResponseImportsQuery) -> dict[str, Any]:
    """List the imports of students' answers, the oldest first."""
    scope = query.scope(bank_id)
    with database().read() as session:
        found = list_imports(session, *scope)
    return present_list(found, lambda each: each.id, query, ResponseImport.model_validate)


@route("DELETE", "/responses/<int:response_import_id>", status=204)
def delete_response_import(response_import_id: int) -> tuple[str, int]:
    """Delete an import's answers. The figures are worked out again without them."""
    on_store(responses.delete_import, response_import_id)
    return NO_CONTENT


@route("GET", "/banks/<int:bank_id>/results", Results)
def get_results(bank_id: int, query: ExamChoice) -> Results:
    """Report each question's figures and flags, and how reliable the scores are."""
    return on_store(_results, query.scope(bank_id))


def _results(store: Database, scope: Scope) -> Results:
    report = make_report(store, scope)
    brief = summary(report)
    questions = [
        QuestionResults(**dict(each), question_id=number, is_current=is_current, statistics=statistics)
        for each, (number, _, is_current, statistics) in zip(brief.questions, report.entries, strict=True)
    ]
    return Results(students=brief.students, alpha=brief.alpha, scores=report.scores, questions=questions)
