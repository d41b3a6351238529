"""What a job's page and its place in the lists say, and taking its questions into a bank."""

from foilsmith.core.jobs import RewriteSpec
from foilsmith.core.questions import Kind
from foilsmith.storage import jobs, replies
from tests.scripted import chapter, run_job
from tests.stocking import question, question_set, stored, submit, submit_generate


def test_jobs_are_listed_with_their_files(queue, admin, api):
    submit_generate(queue, [chapter(3, name) for name in ("cell", "gene", "moss")], 2)
    submit(queue, "check", question_set_id=question_set(queue, [question(1)], "quiz.csv"))
    names = ["quiz.csv", "cell.md, gene.md and 1 more"]
    assert [job["files"] for job in api.get("/api/jobs").json["items"]] == names
    assert all(name in admin.get(address).text for name in names for address in ("/", "/jobs"))


def test_completed_questions_can_be_added_to_a_bank_and_reviewed(queue, admin, api):
    claim = question(2, answer="True", distractors=("False",), kind=Kind.TRUE_FALSE, id="claim")
    lone = question(3, distractors=(), id="lone")
    job_id = submit(queue, "complete", question_set_id=question_set(queue, [lone]))
    assert api.post(f"/api/jobs/{job_id}/move", json={"bank_id": 1}).status_code == 409
    job_id = submit(
        queue, "complete", question_set_id=question_set(queue, [question(1, id="a"), claim, lone])
    )
    run_job(queue, job_id)
    page = admin.get(f"/jobs/{job_id}")
    assert not page.tree.xpath("//article//*[contains(@class, 'badge')][contains(., 'missing')]")
    added = admin.submit(page.form("/move"), name="Quiz")
    assert "Added 3 questions" in added.text and "Review 3 drafts" in added.text
    assert [len(each.question.distractors) for each in stored(queue, bank_id=1)][::2] == [3, 3]
    again = api.post(f"/api/jobs/{job_id}/move", json={"bank_id": 1}).json
    assert again == {"moved": 0, "repeats": 3, "unfinished": 0}


def test_a_chat_models_calls_and_tokens_are_shown_when_there_are_any(queue, admin, api, bank):
    assert api.get("/api/jobs/1").json["usage"] is None and "Chat model" not in admin.get("/jobs/1").text
    with queue.database.write() as session:
        session.add_all(replies.StoredReply(job_id=1, request=each, text="", tokens=600) for each in "ab")
    assert api.get("/api/jobs/1").json["usage"] == {"calls": 2, "tokens": 1200}
    assert "2 calls, 1,200 tokens" in admin.get("/jobs/1").text


def test_a_rewrite_leads_to_its_question(queue, admin, bank):
    spec = RewriteSpec(bank_id=bank, question_id=2, version=1, instruction="Make it harder")
    with queue.database.write() as session:
        job_id = jobs.create_job(session, spec, "admin").id
    page = admin.get(f"/jobs/{job_id}")
    assert "Rewrite a question" in page.text and "Make it harder" in page.text
    assert page.tree.xpath("//a[.='Open the question']/@href") == ["/review?bank_id=1&question=2"]
