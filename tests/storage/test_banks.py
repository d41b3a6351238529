import pytest

from foilsmith.core.documents import Block, Document
from foilsmith.storage import banks, sources
from foilsmith.storage.errors import ConflictError
from tests.scripted import chapter, run_job
from tests.services import on_both_backends
from tests.stocking import make_bank, stored, submit_generate

pytestmark = on_both_backends


def test_letter_case_does_not_make_another_bank(queue):
    bank_id = make_bank(queue, "Écologie")
    with queue.database.write() as session:
        assert banks.ensure_bank(session, " écologie").id == bank_id
        assert banks.rename_bank(session, bank_id, "ÉCOLOGIE").name == "ÉCOLOGIE"
        with pytest.raises(ConflictError, match="ÉCOLOGIE"):
            banks.create_bank(session, "écologie")


def test_a_revised_document_replaces_its_earlier_version_but_a_namesake_does_not(queue):
    bank_id = make_bank(queue)
    run_job(queue, submit_generate(queue, [chapter(9)], 9, bank_id=bank_id))
    revised = Document(name="cell.md", blocks=[Block(text="A new start.", location=""), *chapter(8).blocks])
    with queue.database.write() as session:
        for document in (revised, chapter(9, "gene", name="cell.md")):
            sources.add_source(session, document, bank_id)
        assert [source.id for source in sources.list_sources(session, bank_id)] == [2, 3]
    rows = stored(queue, bank_id=bank_id)
    assert sorted(row.source_id for row in rows) == [1, *[2] * 8]
    with queue.database.read() as session:
        for row in rows:
            paragraph = sources.load_document(session, row.source_id).blocks[row.block]
            assert paragraph.text == row.question.evidence.text
