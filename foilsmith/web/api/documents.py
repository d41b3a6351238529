"""Listing and deleting uploads."""

from typing import Any

from pydantic import Field

from foilsmith.storage import documents
from foilsmith.storage.documents import DocumentKind
from foilsmith.web.api.routing import route
from foilsmith.web.api.shapes import NO_CONTENT, Output, PageOf, present
from foilsmith.web.context import account, database, queue
from foilsmith.web.inputs import Paging


class Document(Output):
    id: int
    name: str
    words: int | None = Field(description="Null for a file of questions.")
    job_ids: list[int] = Field(description="The jobs that were given it.")
    banks: list[str] = Field(description="The banks that have it as a source.")


class DocumentsQuery(Paging):
    kind: DocumentKind = Field(
        default=DocumentKind.SOURCE, description="Those sent to `/sources`, `/question-sets` or `/texts`."
    )


@route("GET", "/documents", PageOf[Document])
def list_documents(query: DocumentsQuery) -> dict[str, Any]:
    """List your uploads of one kind or, for an administrator, everyone's. The newest first."""
    with database().read() as session:
        page = documents.list_documents(session, query.kind, query.after, query.limit)
    return present(page, Document.model_validate)


@route("DELETE", "/sources/<int:source_id>", status=204)
def delete_source(source_id: int) -> tuple[str, int]:
    """Delete a document with the jobs and schedules that use it. One that a bank needs is refused."""
    queue().delete_upload(DocumentKind.SOURCE.table, source_id, account())
    return NO_CONTENT


@route("DELETE", "/question-sets/<int:question_set_id>", status=204)
def delete_question_set(question_set_id: int) -> tuple[str, int]:
    """Delete a file of questions with the jobs and schedules that use it."""
    queue().delete_upload(DocumentKind.QUESTIONS.table, question_set_id, account())
    return NO_CONTENT


@route("DELETE", "/texts/<int:text_id>", status=204)
def delete_text(text_id: int) -> tuple[str, int]:
    """Delete a corpus or tags with the jobs and schedules that use it."""
    queue().delete_upload(DocumentKind.TEXT.table, text_id, account())
    return NO_CONTENT
