"""What a release stored gets owners, and its banks and models stay everyone's."""

from sqlmodel import select

from foilsmith.core.jobs import parse_spec
from foilsmith.storage import accounts, banks, jobs, permissions, trained, uploads
from foilsmith.storage.backup import restore
from foilsmith.storage.documents import DocumentKind, list_documents
from foilsmith.storage.tables import Job
from tests.services import on_both_backends
from tests.storage.released import FOLDER
from tests.web.clients import add_account


@on_both_backends
def test_a_new_editor_sees_the_old_banks_and_models_but_no_ones_own_jobs(queue, home):
    with (FOLDER / "0.2.0.zip").open("rb") as file:
        restore(queue.database, queue.folders, file, home)
    with queue.database.write() as session:
        old, all_banks = session.exec(select(Job)).all(), len(banks.list_banks(session))
        author = accounts.account_named(session, "ada")
    assert [job.private for job in old] == [jobs.is_private(parse_spec(job.spec)) for job in old]
    assert {job.private for job in old} == {True, False}
    with permissions.seen_by(queue.database, add_account(queue, "new")).read() as session:
        assert len(banks.list_banks(session)) == all_banks
        assert [each.version.bank_id for each in trained.list_models(session)] == [2]
        assert {job.id for job in jobs.list_jobs(session).items} == {j.id for j in old if not j.private}
        assert list_documents(session, DocumentKind.QUESTIONS).items == []
    author.role = accounts.Role.EDITOR
    with permissions.seen_by(queue.database, author).read() as session:
        named = uploads.named_in([job.spec for job in old])[DocumentKind.QUESTIONS.table]
        assert {each.id for each in list_documents(session, DocumentKind.QUESTIONS).items} == named != set()
