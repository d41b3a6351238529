import json
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import unquote

import pytest

from foilsmith.core.questions import Flag
from foilsmith.storage import exports, review
from tests.scripted import COMMAND
from tests.stocking import make_bank, question, stored
from tests.web.browsing import become_administrator, press, serving
from tests.web.clients import program, upload

NEW = {"format": "jsonl", "only_new": True}


@pytest.fixture
def stocked(queue):
    details = [("Cells/Parts", "hard"), ("Cells/Parts", "easy"), ("Genes", "hard"), (None, None)]
    items = [question(n, id=f"é{n}", topic=t, difficulty=d) for n, (t, d) in enumerate(details, 1)]
    return make_bank(queue, approved=items)


def export(api, headers=None, **fields):
    return api.post("/api/banks/1/exports", json=fields, headers=headers, buffered=True)


def ids(response):
    return [json.loads(line)["id"] for line in response.text.splitlines()]


def doubt(queue, *question_ids):
    flag = Flag(rule="second-key", message="It is right too.")
    with queue.database.write() as session:
        for row in stored(queue, bank_id=1):
            if row.id in question_ids:
                review.set_flags(session, row.id, row.question, [flag])


def test_imports_corrections_and_exports_go_past_one_batch(api, queue):
    def load(**changes):
        items = (question(n, id=f"q{n}", **changes) for n in range(2001))
        file = upload(
            "".join(each.model_dump_json(exclude_defaults=True) + "\n" for each in items), "q.jsonl"
        )
        return api.post("/api/banks/1/imports", data={"file": file, "approve": "true"}).json

    make_bank(queue)
    every = sorted(f"q{n}" for n in range(2001))
    assert load()["added"] == 2001
    assert sorted(ids(export(api, **NEW))) == every and export(api, **NEW).status_code == 422
    assert sorted(load(feedback="Count on.")["revised"]) == every
    assert sorted(ids(export(api, **NEW))) == every and export(api, **NEW).status_code == 422


def test_a_dropped_download_is_listed_and_fetched_again_until_it_is_deleted(api, queue, stocked):
    first = export(api, **NEW)
    assert "downloaded again" in export(api, **NEW).json["error"]["message"]
    [listed] = api.get("/api/banks/1/exports").json["items"]
    assert (listed["written"], listed["size"], listed["author"]) == (4, len(first.data), "admin")
    address = first.headers["Content-Location"]
    assert api.get(address, buffered=True).data == first.data
    make_bank(queue, "Other")
    assert api.delete("/api/banks/2/exports/1").status_code == 404
    assert api.delete(address).status_code == 204
    assert (api.get(address).status_code, export(api, **NEW).status_code) == (404, 422)


def test_a_request_sent_twice_gets_one_file_twice(app, api, queue, administrator, stocked, monkeypatch):
    clients, key = [program(app, queue, administrator) for _ in range(3)], {"Idempotency-Key": "week-1"}
    with ThreadPoolExecutor() as pool:
        answers = [*pool.map(lambda client: export(client, key, **NEW), clients), export(api, key, **NEW)]
    assert [len(ids(answer)) for answer in answers] == [4] * 4
    assert len(api.get("/api/banks/1/exports").json["items"]) == 1
    with queue.database.write() as session:
        exports.get_export(session, 1, 1).created_at -= exports.KEY_SECONDS
    assert export(api, key, **NEW).status_code == 422


def test_an_export_takes_several_topics_and_every_filter(api, admin, stocked):
    assert ids(export(api, format="jsonl", topics=["genes", ""])) == ["é3", "é4"]
    assert ids(export(api, format="jsonl", topic="Genes")) == ["é3"]
    assert ids(export(api, format="jsonl", category="Cells", difficulty="HARD")) == ["é1"]
    form = admin.get("/banks/1").form("/export")
    assert ids(admin.submit(form, format="jsonl", difficulty="hard").response) == ["é1", "é3"]
    assert ids(admin.submit(form, format="jsonl", topic=" ").response) == ["é4"]


def test_an_export_names_the_questions_whose_key_is_in_doubt(api, admin, queue, stocked):
    doubt(queue, 1, 3)
    note = "The key may be wrong, or not the only right option, in 2 questions: é1, é3."
    asked = admin.submit(admin.get("/banks/1").form("/export"), format="jsonl", only_new="true")
    assert note in asked.text and api.get("/api/banks/1/exports").json["items"] == []
    assert len(ids(admin.submit(asked.form("/export"), allow_partial="true").response)) == 4
    assert note in admin.get("/banks/1/exports").text
    assert unquote(export(api).headers["Questions-Note"]) == note
    assert "Questions-Note" not in export(api, topic="").headers


def test_a_jobs_download_names_them_too(api, queue, bank):
    doubt(queue, 2)
    note = api.get("/api/jobs/1/export", buffered=True).headers["Questions-Note"]
    assert note.endswith(f"in 1 question: {stored(queue, bank_id=1)[1].label}.")


def test_a_long_note_is_cut_in_its_header_and_whole_in_the_list(api, queue):
    make_bank(queue, approved=[question(n, id=f"question-{n}") for n in range(150)])
    doubt(queue, *range(1, 151))
    assert len(export(api).headers["Questions-Note"]) < 1100
    assert api.get("/api/banks/1/exports").json["items"][0]["notes"][0].count("question-") == 150


def test_the_form_lists_every_topic_and_keeps_its_choices_after_an_error(admin, queue):
    make_bank(queue, approved=[question(n, topic=f"Topic {n}") for n in range(30)])
    form = admin.get("/banks/1").form("/export")
    assert len(form.inputs["topic"].value_options) == 31
    chosen = {"format": "gift", "topic": "Topic 9", "only_new": "true", "drafts": "true", "level": "apply"}
    refused = admin.submit(form, **chosen)
    assert refused.status == 422 and chosen.items() <= dict(refused.form("/export").form_values()).items()


def test_the_page_sent_twice_gives_the_same_file(admin, stocked):
    form = admin.get("/banks/1").form("/export")
    first, second = (admin.submit(form, format="jsonl", only_new="true").response for _ in "12")
    assert ids(first) == ids(second) == ["é1", "é2", "é3", "é4"]
    assert admin.submit(admin.get("/banks/1").form("/export"), format="jsonl", only_new="true").status == 422
    assert "No exports yet" in admin.submit(admin.get("/banks/1/exports").form("/delete")).text


def test_a_corrected_row_is_reported_as_a_new_version(api, admin, queue):
    make_bank(queue)
    rows = "id,stem,answer,distractor1,distractor2\nq7,Capital of Australia?,{},{},Perth\n".format
    admin.post("/banks/1/import", file=upload(rows("Sydney", "Canberra"), "q.csv"), approve="true")
    report = admin.post("/banks/1/import", file=upload(rows("Canberra", "Sydney"), "q.csv")).text
    assert "Imported 0 questions, and corrected 1" in report and "approves the change: 1 q7" in report
    answer = api.post("/api/banks/1/imports", data={"file": upload(rows("Canberra", "Hobart"), "q.csv")}).json
    assert (answer["added"], answer["repeats"], answer["revised"]) == (0, 0, ["q7"])
    assert [change["author"] for change in api.get("/api/questions/1").json["history"]] == ["admin"] * 2


def test_rows_without_ids_never_correct_each_other(api, queue):
    make_bank(queue)
    for key in ("7", "11"):
        file = upload(f"stem,answer,distractor1\nWhich number is prime?,{key},8\n", "quiz.csv")
        assert api.post("/api/banks/1/imports", data={"file": file}).json["added"] == 1


def test_a_double_click_in_a_browser_delivers_every_new_question(home, queue, stocked, page):
    with serving(home, "--workers", "0", program=COMMAND) as link:
        become_administrator(page, link)
        page.goto(link.partition("/setup")[0] + "/banks/1")
        page.get_by_label("Only those not exported before").check()
        with page.expect_download() as download:
            page.get_by_role("button", name="Export").dblclick()
        delivered = download.value.path().read_bytes()
        press(page, "Earlier exports", "link")
        with page.expect_download() as again:
            page.get_by_role("link", name="4 questions as Moodle XML").click()
        assert delivered.count(b'type="multichoice"') == 4 and again.value.path().read_bytes() == delivered
