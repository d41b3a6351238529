from urllib.parse import urlencode

import pytest

from foilsmith.core.errors import ModelError
from foilsmith.formats.questions import read_questions
from foilsmith.storage import schedules
from tests.scripted import ScriptedPipelines, run_job, sentences
from tests.stocking import bank_status, make_bank, question, stored
from tests.web.clients import chapter_file, upload


def first_form(person):
    return person.get("/").form("/")


def test_pasted_text_becomes_a_download_with_no_bank(admin, queue):
    job = admin.submit(first_form(admin), text="\r\n\r\n".join(sentences(12)), count="5")
    assert job.address == "/jobs/1" and "No worker is alive" in job.text
    run_job(queue, 1)
    assert len(admin.get("/jobs/1").tree.xpath("//article")) == 5
    download = admin.client.get("/jobs/1/download?format=moodle", buffered=True)
    assert len(read_questions("quiz.xml", download.data).questions) == 5
    assert "No banks yet" in admin.get("/banks").text


def test_a_form_sent_twice_starts_one_job(admin):
    form = first_form(admin)
    sent = [admin.submit(form, files=chapter_file(), count=count).address for count in "445"]
    assert sent == ["/jobs/1", "/jobs/1", "/jobs/2"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"text": ""}, "Choose a document"),
        ({"files": ("", "blank.txt")}, "blank.txt is empty"),
        ({"kinds": []}, "at least one kind"),
        ({"count": "0"}, "count"),
        (
            {"text": "De lever maakt gal en slaat veel voedingsstoffen uit het eten op voor het lichaam."},
            "not supported",
        ),
    ],
)
def test_a_refused_first_page_names_the_cause_and_keeps_the_text(admin, change, cause):
    fields = {"text": " ".join(sentences(3))} | change
    if "files" in fields:
        fields["files"] = upload(*fields["files"])
    page = admin.submit(first_form(admin), **fields)
    assert page.status == 422 and cause in page.text
    assert page.form("/").fields["text"] == fields["text"]
    assert "No jobs yet" in admin.get("/jobs").text


def test_a_job_shows_its_shortfall_and_rejections(admin, queue):
    admin.submit(first_form(admin), text="\n\n".join([*sentences(3), "This is a vague remark."]), count="10")
    run_job(queue, 1)
    assert "Made 3 of 10" in admin.get("/jobs/1").text and "Vague 1" in admin.get("/jobs/1").text
    assert "This is a vague ____." in admin.get("/jobs/1/rejections?rule=vague").text


def test_a_failure_is_explained_and_can_be_retried(admin, queue):
    def fail(_request, _checkpoint):
        raise ModelError("The model cannot be fetched.")

    admin.submit(first_form(admin), files=chapter_file(), count="2")
    run_job(queue, 1, ScriptedPipelines(before_returning=fail))
    failed = admin.get("/jobs/1")
    assert "The job failed. The model cannot be fetched." in failed.text
    retried = admin.submit(failed.form("/retry"))
    assert "Queued" in retried.text
    assert "Cancelled" in admin.submit(retried.form("/cancel")).text


def test_a_bank_from_creation_to_deletion(admin, queue):
    page = admin.post("/banks", name="Cells", target="4")
    assert "has no sources" in admin.submit(page.form("/replenish")).text
    admin.submit(page.form("/sources"), files=[chapter_file(), chapter_file(3, "more.md")])
    assert "more.md" not in admin.post("/banks/1/sources/2/remove").text
    assert "2 missing" in admin.post("/banks/1/target", topic="number", target="2").text
    assert admin.submit(page.form("/replenish")).address == "/jobs/1"
    run_job(queue, 1)
    assert "4 of 4" in admin.get("/banks/1").text and bank_status(queue, 1).missing == 0
    assert "no approved questions" in admin.post("/banks/1/export").text
    assert admin.post("/banks/1/export", drafts="true").response.headers["Questions-Written"] == "4"
    admin.post("/banks/1/rename", name="Cell biology")
    assert admin.post("/banks/1/delete", confirm="Cells").status == 422
    assert "No banks yet" in admin.post("/banks/1/delete", confirm="Cell biology").text


def test_an_import_lists_its_bad_rows(admin, queue):
    make_bank(queue)
    rows = "stem,answer,distractor1\nCapital of France?,Paris,Lyon\nNo key?,,a\n"
    report = admin.post("/banks/1/import", file=upload(rows, "q.csv"), approve="true").text
    assert "Imported 1 question" in report and "row 3" in report
    assert [row.state for row in stored(queue, bank_id=1)] == ["approved"]


def test_an_export_asks_before_leaving_questions_out(admin, queue):
    make_bank(queue, stock=[question(1), question(2, distractors=())])
    asked = admin.post("/banks/1/export", format="gift", drafts="true")
    assert "GIFT cannot carry 1 of the 2" in asked.text
    assert "What comes after 1?" in admin.submit(asked.form("/export"), allow_partial="true").response.text


def test_a_download_says_first_what_its_format_leaves_out(admin, api, bank):
    asked = admin.get("/jobs/1/download?format=aiken")
    note = "Aiken has no place for feedback or evidence (6 of 6 questions)."
    assert note in asked.text
    agreed = urlencode([*asked.form("/download").form_values(), ("allow_partial", "true")])
    assert admin.get(f"/jobs/1/download?{agreed}").response.text.count("ANSWER:") == 6
    assert note in admin.post("/banks/1/export", format="aiken", drafts="true").text
    assert api.get("/api/jobs/1/export?format=aiken", buffered=True).headers["Questions-Note"] == note


def test_schedules(admin, queue, bank):
    form = admin.get("/schedules").form("/schedules")
    assert "not a time zone" in admin.submit(form, timezone="Atlantis").text
    assert "not a cron expression" in admin.submit(form, repeat="cron", cron="often").text
    page = admin.submit(form, repeat="weekdays", at="07:15", timezone="Europe/Paris")
    with queue.database.read() as session:
        assert [each.cron for each in schedules.list_schedules(session)] == ["15 7 * * MON-FRI"]
    assert "At 07:15 on Monday through Friday, Europe/Paris" in page.text
    assert "Paused" in admin.post("/schedules/1/switch", enabled="").text
    assert "No schedules yet" in admin.post("/schedules/1/delete").text


@pytest.mark.parametrize("junk", ["", "-1", "1", "9" * 30, "\0", "é\"'*", "1:x"])
def test_junk_in_any_box_is_no_server_error(admin, bank, junk):
    admin.post("/schedules", bank_id=bank, repeat="daily")
    addresses = ("/", "/banks", "/banks/1", "/review?bank_id=1", "/review/1/edit", "/schedules", "/profile")
    forms = [form for address in addresses for form in admin.get(address).tree.forms]
    headers, sent = {"X-CSRFToken": admin.csrf_token}, 0
    for form in forms:
        if form.method == "POST" and not form.action.endswith(("/sign-out", "/password")):
            usual = {name: value for name, value in form.form_values() if name != "csrf_token"}
            for name in set(form.xpath(".//@name")) - {"csrf_token"}:
                response = admin.client.post(
                    form.action, data=usual | {name: junk}, headers=headers, buffered=True
                )
                assert response.status_code < 500, (form.action, name)
                sent += 1
    assert sent > 50
    for address in (
        "/review",
        "/jobs",
        "/jobs/1",
        "/jobs/1/download",
        "/jobs/1/rejections",
        "/review/1/edit",
    ):
        for name in ("bank_id", "job_id", "after", "question", "search", "topic", "state", "format", "rule"):
            response = admin.client.get(address, query_string={"bank_id": 1, name: junk}, buffered=True)
            assert response.status_code < 500, (address, name)
