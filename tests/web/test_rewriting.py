"""Review's Rewrite button, against a scripted chat model."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

from foilsmith.core.settings import Settings
from foilsmith.storage.jobs import list_jobs
from foilsmith.tasks.queue import JobQueue
from tests.scripted import chapter
from tests.stocking import make_bank, stored
from tests.worker.test_authoring import asking, run


@pytest.fixture
def queue(server):
    queue = JobQueue(Settings())
    make_bank(queue, documents=[chapter(9)], approved=[asking(4)])
    with closing(queue.database):
        yield queue


def job_ids(queue):
    with queue.database.read() as session:
        return [job.id for job in list_jobs(session).items]


def test_a_distractor_is_rewritten_once_however_often_it_is_asked_for(admin, editor, queue, server):
    mine, theirs = (person.get("/review").form("/rewrite") for person in (admin, editor))
    waiting = admin.submit(mine, distractor="1", instruction="Use a rock.")
    assert "A distractor is being rewritten." in waiting.text and "Have it rewritten" not in waiting.text
    assert "already under way" in editor.submit(theirs).text and job_ids(queue) == [1]
    run(queue, 1)
    assert server.tutor.asked["distract"][0]["wish"] == "Use a rock."
    page = admin.get("/review")
    assert "Rewritten." in page.text and "granite" in page.text and "admin had it rewritten" in page.text
    assert admin.submit(mine, distractor="1").status == 409 and job_ids(queue) == [1]
    assert "Rewritten." not in admin.submit(page.form("/state")).text


def test_a_failure_is_explained_and_can_be_tried_again(admin, queue, server):
    server.tutor.spoil = lambda draft, task: draft | {"key": "gneiss"}
    admin.submit(admin.get("/review").form("/rewrite"))
    run(queue, 1)
    page = admin.get("/review")
    assert "It was not rewritten. No new version passed the checks" in page.text
    admin.submit(page.form("/rewrite"))
    assert job_ids(queue) == [2, 1]


def test_it_is_not_offered_without_a_chat_model(admin, app):
    queue = app.extensions["foilsmith.queue"]
    queue.settings = queue.settings.model_copy(update={"chat": type(queue.settings.chat)()})
    assert "Have it rewritten" not in admin.get("/review").text


def test_the_result_appears_by_itself(page, queue, site):
    page.goto(f"{site}/review")
    page.keyboard.press("w")
    with page.expect_navigation():
        page.get_by_role("button", name="Rewrite it").dblclick()
    expect(page.get_by_text("This question is being rewritten.")).to_be_visible()
    run(queue, *job_ids(queue))
    expect(page.get_by_role("article")).to_contain_text("marble", timeout=60_000)
    assert stored(queue, bank_id=1)[0].state == "draft"


def test_an_imported_question_cites_the_source_that_it_was_rewritten_from(admin, api, queue, server):
    admin.submit(admin.get("/review").form("/rewrite"))
    run(queue, 1)
    (row,) = stored(queue, bank_id=1)
    assert row.source_id == 1 and row.question.evidence.text in chapter(9).blocks[row.block].text
    api.delete("/api/banks/1/sources/1")
    assert "questions that quote this document" in api.delete("/api/sources/1").json["error"]["message"]
