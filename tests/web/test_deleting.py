"""Deleting jobs and documents leaves none of their text in the home, or in a later backup."""

import io
import zipfile

import pytest
from sqlmodel import select

from foilsmith.storage import backup, replies
from foilsmith.storage.errors import ConflictError, NotFoundError
from foilsmith.storage.tables import Source
from foilsmith.worker.ranker_cache import cached
from tests.scripted import ScriptedPipelines, run_job, sentences
from tests.services import on_both_backends, on_embedded
from tests.stocking import bank_status, make_bank, rad_questions, stored
from tests.web.clients import upload
from tests.web.test_privacy import SECRET, document, ids, person, question_file, run
from tests.worker.test_healing import DISMISSED, ailing_bank, decide, heal, proposed


@pytest.fixture
def amy(app, queue):
    return person(app, queue, "amy")


def secret_document():
    """Its questions hold the secret too, and so the search index does."""
    return upload("\n\n".join(sentences(30)).replace("cell", SECRET), "notes.md")


def send(someone, address, file):
    return someone.api.post(f"/api/{address}", data={"file": file}).json["id"]


def traces(queue):
    """Where the secret is. Its first letters are left off, as an index may share them with another word."""
    found = {path.name: path.read_bytes() for path in queue.settings.home.rglob("*") if path.is_file()}
    backup.back_up(queue.database, queue.folders, saved := io.BytesIO())
    with zipfile.ZipFile(saved) as archive:
        found |= {f"backup/{name}": archive.read(name) for name in archive.namelist()}
    return sorted(name for name, data in found.items() if SECRET[2:].encode() in data)


def use_in_every_way(queue, amy):
    """Returns the jobs' ids. The first one fails, and so keeps its model's reply."""
    source_id, set_id = send(amy, "sources", secret_document()), send(amy, "question-sets", question_file())
    failed = amy.api.post("/api/jobs", json={"type": "generate", "source_ids": [source_id]}).json["id"]
    with queue.database.write() as session:
        session.add(replies.StoredReply(job_id=failed, request="digest", text=SECRET, tokens=1200))
    assert run_job(queue, failed, ScriptedPipelines(before_returning=lambda *_: 1 / 0)).job.state == "failed"
    return [
        failed,
        run(queue, amy.api, "generate", source_ids=[source_id], count=6),
        run(queue, amy.api, "complete", question_set_id=set_id, count=5),
        run(queue, amy.api, "check", question_set_id=set_id),
        run(queue, amy.api, "evaluate-rad", question_set_id=set_id, source_ids=[source_id]),
    ]


@on_both_backends
def test_deleted_jobs_leave_no_trace(queue, amy, bank):
    job_ids = use_in_every_way(queue, amy)
    [first, *_] = stored(queue, job_id=job_ids[1])
    amy.api.patch(f"/api/questions/{first.id}", json={"version": 1, "stem": f"Edited {SECRET}?"})
    assert any("vocab" in name for name in traces(queue))  # of the index that RAD built
    assert amy.api.delete(f"/api/jobs/{job_ids[0]}").status_code == 204
    for job_id in job_ids[1:]:
        assert "is deleted" in amy.submit(amy.get(f"/jobs/{job_id}").form("/delete")).text
    assert traces(queue) == []
    assert len(stored(queue, bank_id=bank, search="cell")) == 6


@on_both_backends
def test_deleted_documents_take_their_jobs_and_schedules_and_leave_no_trace(queue, amy):
    job_ids = use_in_every_way(queue, amy)
    text_id = send(amy, "texts", upload("some words", "corpus.txt"))
    spec = {"type": "generate", "source_ids": [1]}
    amy.api.post("/api/schedules", json={"spec": spec, "cron": "0 6 * * *"})
    [listed] = amy.api.get("/api/documents").json["items"]
    assert (listed["name"], listed["job_ids"]) == ("notes.md", [*job_ids[:2], job_ids[4]])
    assert "with 3 jobs" in amy.submit(amy.get("/documents").form("/delete")).text
    assert "with 2 jobs" in amy.submit(amy.get("/documents?kind=questions").form("/delete")).text
    assert ids(amy.api, "/api/documents?kind=text") == [text_id]
    assert [amy.api.delete(f"/api/texts/{text_id}").status_code for _ in range(2)] == [204, 404]
    assert ids(amy.api, "/api/jobs") == ids(amy.api, "/api/schedules") == traces(queue) == []


@on_embedded
def test_a_deleted_bank_leaves_no_trace_and_no_ranker(queue, amy, api):
    amy.api.post("/api/banks", json={"name": "Exam"})
    run(queue, amy.api, "generate", source_ids=[send(amy, "sources", secret_document())], bank_id=1, count=6)
    run(queue, amy.api, "evaluate-rad", bank_id=1)
    rankers, kept = queue.settings.model_cache / "rankers", make_bank(queue)
    for bank_id in (1, kept):
        cached(rankers, (f"{queue.indexes._store}-{bank_id}-digest",), list)
    api.delete("/api/banks/1")
    queue.sweep()
    assert traces(queue) == []
    assert [file.name.split("-")[1] for file in rankers.iterdir()] == [str(kept)]


@on_embedded
def test_a_log_that_a_reader_held_is_emptied_by_the_next_sweep(queue, amy, monkeypatch):
    monkeypatch.setattr("foilsmith.storage.database._LOG_WAIT_SECONDS", 0)
    source_id = send(amy, "sources", secret_document())
    with queue.database.read() as session:
        session.exec(select(Source)).all()
        amy.api.delete(f"/api/sources/{source_id}")
    assert (queue.settings.home / "foilsmith.db-wal").stat().st_size
    queue.sweep()
    assert traces(queue) == []


def test_a_form_that_was_sent_twice_leaves_nothing_once_its_job_is_deleted(queue, amy):
    for _ in range(2):
        page = amy.post("/", files=secret_document(), kinds="cloze", nonce="same")
    assert amy.api.delete(f"/api{page.address}").status_code == 204
    assert traces(queue) == []


@on_both_backends
def test_deleting_a_job_or_a_document_takes_nothing_from_a_bank(queue, amy, bank):
    assert "has this document as a source" in amy.api.delete("/api/sources/1").json["error"]["message"]
    assert amy.api.delete("/api/jobs/1").status_code == 204
    assert len(stored(queue, bank_id=bank, search="cell")) == bank_status(queue, bank).overall.live == 6
    amy.api.delete(f"/api/banks/{bank}/sources/1")
    with pytest.raises(ConflictError, match="questions that quote this document"):
        queue.delete_upload(Source, 1)


def annotated_chapter():
    """What `rad_questions` are about, with the secret in every sentence."""
    return upload("\n\n".join(sentences(30)).replace("known as", f"known in {SECRET} as"), "notes.md")


@on_both_backends
@pytest.mark.parametrize("as_banks_source", [True, False])
def test_rad_keeps_its_verdicts_and_no_sentence_of_a_deleted_document(
    queue, amy, monkeypatch, as_banks_source
):
    monkeypatch.setattr("foilsmith.storage.quotations._BATCH", 2)
    bank_id = make_bank(queue, stock=rad_questions())
    if as_banks_source:
        amy.api.post("/api/sources", data={"file": annotated_chapter(), "bank_id": bank_id})
    named = [] if as_banks_source else [send(amy, "sources", annotated_chapter())]
    run(queue, amy.api, "evaluate-rad", bank_id=bank_id, source_ids=named)
    suspects = f"/review?bank_id={bank_id}&verdict=suspect-key"
    assert SECRET in amy.get(suspects).text
    address = f"/api/banks/{bank_id}/sources/1" if as_banks_source else "/api/sources/1"
    assert amy.api.delete(address).status_code == 204
    queue.sweep()
    assert traces(queue) == []
    assert "given the source, the answerer prefers “cell9”" in amy.get(suspects).text
    assert amy.get("/jobs/1").status == (200 if as_banks_source else 404)


@on_both_backends
def test_proposals_keep_nothing_of_a_deleted_document(queue, amy):
    bank_id = ailing_bank(queue, ("random", "random"), documents=[])
    amy.api.post("/api/sources", data={"file": annotated_chapter(), "bank_id": bank_id})
    heal(queue)
    first, second = proposed(queue).values()
    assert SECRET in first.proposed.stem and SECRET in second.proposed.stem
    decide(queue, first, DISMISSED)
    assert amy.api.delete(f"/api/banks/{bank_id}/sources/1").status_code == 204
    assert traces(queue) == []
    heal(queue)
    assert list(proposed(queue)) == [second.question.id]


def test_a_file_that_a_model_learnt_from_goes_only_after_the_model(queue, amy, api):
    set_id = send(amy, "question-sets", question_file())
    run(queue, amy.api, "train-distractors", name="Mine", question_set_ids=[set_id])
    assert ids(api, "/api/documents?kind=questions") == [set_id]
    assert amy.api.delete(f"/api/question-sets/{set_id}").status_code == 409
    api.delete("/api/trained-models/1")
    assert amy.api.delete(f"/api/question-sets/{set_id}").status_code == 204
    assert traces(queue) == []


@on_both_backends
def test_one_persons_deletion_leaves_anothers_copy_and_job(app, queue, amy):
    bob = person(app, queue, "bob")
    source_id = send(amy, "sources", document())
    assert ids(bob.api, "/api/documents") == [] and send(bob, "sources", document()) == source_id
    run(queue, amy.api, "generate", source_ids=[source_id], count=2)
    assert bob.api.get("/api/documents").json["items"][0]["job_ids"] == []
    assert amy.api.delete(f"/api/sources/{source_id}").status_code == 204
    assert ids(amy.api, "/api/documents") == []
    assert amy.api.post("/api/jobs", json={"type": "generate", "source_ids": [source_id]}).status_code == 404
    run(queue, bob.api, "generate", source_ids=[source_id], count=2)
    assert bob.api.delete(f"/api/sources/{source_id}").status_code == 204
    assert traces(queue) == []


def test_a_job_that_is_deleted_while_it_runs_stores_nothing(queue, amy):
    spec = {"type": "generate", "source_ids": [send(amy, "sources", secret_document())]}
    job_id = amy.api.post("/api/jobs", json=spec).json["id"]
    with pytest.raises(NotFoundError, match=f"no job {job_id}"):
        run_job(queue, job_id, ScriptedPipelines(before_returning=lambda *_: queue.delete(job_id)))
    assert traces(queue) == []


def test_documents_are_paged(amy):
    sent = [send(amy, "sources", document(f"{number}.md")) for number in range(3)]
    first = amy.api.get("/api/documents?limit=2").json
    rest = ids(amy.api, f"/api/documents?limit=2&after={first['next_cursor']}")
    assert [each["id"] for each in first["items"]] + rest == sent[::-1]
