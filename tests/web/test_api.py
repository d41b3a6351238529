import json

import pytest

from foilsmith.formats.questions import FORMATS, read_questions
from foilsmith.storage import banks
from tests.scripted import run_job
from tests.stocking import make_bank, question
from tests.web.clients import chapter_file, upload

ROWS = "stem,answer,distractor1,distractor2\nCapital of France?,Paris,Lyon,Nice\nNo key?,,a,b\n"


def test_a_job_from_upload_to_download_to_bank(api, queue):
    source = api.post("/api/sources", data={"file": chapter_file()})
    assert source.status_code == 201
    accepted = api.post("/api/jobs", json={"type": "generate", "source_ids": [source.json["id"]], "count": 4})
    assert (accepted.status_code, accepted.location) == (202, "/api/jobs/1")
    waiting = api.get(accepted.location).json
    assert (waiting["state"], waiting["progress"], waiting["worker_alive"]) == ("queued", 0, False)
    assert "No worker" in waiting["notice"]
    run_job(queue, 1)
    ended = api.get(accepted.location).json
    assert (ended["state"], ended["done"], ended["total"], ended["progress"]) == ("succeeded", 4, 4, 1)
    lines = api.get("/api/jobs/1/export?format=jsonl", buffered=True).text.splitlines()
    assert sorted(json.loads(line)["answer_index"] for line in lines) == [0, 1, 2, 3]

    api.post("/api/questions/1/state", json={"version": 1, "state": "approved"})
    held = api.get("/api/questions/2").json["question"]
    bank_id = make_bank(queue, stock=[question(0, **held)])
    assert api.post("/api/jobs/1/move", json={"bank_id": bank_id}).json == {
        "moved": 3,
        "repeats": 1,
        "unfinished": 0,
    }
    assert api.get("/api/banks/1").json["counts"] == {"draft": 3, "approved": 1, "rejected": 0, "retired": 0}
    assert len(api.get("/api/questions/1").json["history"]) == 1
    assert len(api.get("/api/questions?bank_id=1&search=known").json["items"]) == 4
    assert api.get("/api/banks/1/sources").json["items"] == [source.json]


def test_an_idempotency_key_gives_one_job(api, bank):
    def submit(count, key):
        body = {"type": "generate", "bank_id": bank, "count": count}
        return api.post("/api/jobs", json=body, headers={"idempotency-key": key})

    assert [submit(3, key).location for key in "aab"] == ["/api/jobs/2", "/api/jobs/2", "/api/jobs/3"]
    assert submit(4, "a").json["error"]["code"] == "conflict"


def test_cancel_and_retry(api, queue, bank):
    job = api.post("/api/jobs", json={"type": "replenish", "bank_id": bank}).location
    assert api.post(f"{job}/retry").status_code == 409
    assert api.post(f"{job}/cancel").json["state"] == "cancelled"
    assert [each["id"] for each in api.get("/api/jobs?state=cancelled").json["items"]] == [2]
    assert api.post(f"{job}/retry").json["state"] == "queued"
    run_job(queue, 2)
    assert api.get("/api/banks/1").json["missing"] == 0


@pytest.mark.parametrize("address", ["/api/questions?bank_id=1&", "/api/banks?"])
def test_paging_gives_each_item_once(api, queue, bank, address):
    for name in "edcba":
        make_bank(queue, name)
    first = api.get(f"{address}limit=4").json
    second = api.get(f"{address}limit=4&after={first['next_cursor']}").json
    assert [item["id"] for item in first["items"] + second["items"]] == [1, 2, 3, 4, 5, 6]
    assert second["next_cursor"] is None


def test_edit_swap_restore_and_history(api, bank):
    original = api.get("/api/questions/1").json
    assert original["context"]["text"] == original["question"]["evidence"]["text"]
    edited = api.patch("/api/questions/1", json={"version": 1, "stem": "Which part?", "topic": ""}).json
    assert edited["question"] == original["question"] | {"stem": "Which part?", "topic": None}
    late = api.patch("/api/questions/1", json={"version": 1, "stem": "Mine"})
    assert late.status_code == 409 and "admin changed" in late.json["error"]["message"]
    swapped = api.post("/api/questions/1/swap", json={"version": 2, "distractor": "marble", "spare": "chalk"})
    assert swapped.json["question"]["distractors"] == ["granite", "chalk", "basalt"]
    restored = api.post("/api/questions/1/restore", json={"version": 3, "earlier_version": 1}).json
    assert (restored["version"], restored["question"]) == (4, original["question"])
    history = api.get("/api/questions/1").json["history"]
    assert [(each["action"], each["author"]) for each in history[1:]] == [
        ("swapped", "admin"),
        ("edited", "admin"),
    ]


def test_bulk_decisions(api, bank):
    seen = [{"id": 1, "version": 1}, {"id": 2, "version": 7}]
    listed = api.post(
        "/api/questions/states", json={"state": "rejected", "reason": "dull", "questions": seen}
    )
    assert (listed.json["changed"], listed.json["conflicts"]) == (1, [2])
    drafts = {"bank_id": bank, "state": "draft"}
    assert (
        api.post("/api/questions/states", json={"state": "approved", "matching": drafts}).json["changed"] == 5
    )
    assert api.post("/api/questions/states", json={"state": "retired", "matching": {}}).status_code == 422


@pytest.mark.parametrize("format", FORMATS)
def test_export_in_every_format(api, bank, format):
    api.post("/api/questions/1/state", json={"version": 1, "state": "approved"})
    response = api.post("/api/banks/1/exports", json={"format": format}, buffered=True)
    assert response.headers["Content-Disposition"] == f"attachment; filename=Biology{FORMATS[format].suffix}"
    key = api.get("/api/questions/1").json["question"]["answer"]
    if FORMATS[format].readable:
        assert [each.answer for each in read_questions("file", response.data, format).questions] == [key]
    else:
        assert key in response.text


def test_an_export_is_never_silently_short(api, queue):
    make_bank(queue, stock=[question(1), question(2, distractors=())])
    api.post("/api/questions/states", json={"state": "approved", "matching": {"bank_id": 1}})
    refused = api.post("/api/banks/1/exports", json={}).json["error"]
    assert "1 of the 2" in refused["message"] and len(refused["details"]) == 1
    assert api.get("/api/questions/1").json["exported_at"] is None
    partial = api.post("/api/banks/1/exports", json={"allow_partial": True}, buffered=True)
    assert (partial.headers["Questions-Written"], partial.headers["Questions-Refused"]) == ("1", "1")
    assert [bool(api.get(f"/api/questions/{n}").json["exported_at"]) for n in (1, 2)] == [True, False]


def test_import_reports_bad_rows_and_adds_nothing_twice(api, queue):
    api.post("/api/banks", json={"name": "Geography", "target": 5})
    first, again = (api.post("/api/banks/1/imports", data={"file": upload(ROWS, "q.csv")}).json for _ in "12")
    assert (first["added"], again["added"], again["repeats"]) == (1, 0, 1)
    assert first["errors"][0].startswith("row 3")
    topics = api.put("/api/banks/1/target", json={"topic": "Rivers", "target": 7}).json
    assert (topics["missing"], topics["topics"][0]["topic"]) == (7, "Rivers")


def test_a_file_is_checked_without_a_bank(api, queue, admin):
    source = api.post("/api/sources", data={"file": upload("Lyon is a large city of France.", "f.txt")}).json
    questions = api.post("/api/question-sets", data={"file": upload(ROWS, "q.csv")}).json
    api.post(
        "/api/jobs", json={"type": "check", "question_set_id": questions["id"], "source_ids": [source["id"]]}
    )
    run_job(queue, 1)
    [verdict] = api.get("/api/jobs/1/verdicts").json["items"]
    assert [(flag["rule"], flag["option"]) for flag in verdict["flags"]] == [("second-key", "Lyon")]
    assert "Second key. Also right." in admin.get("/jobs/1").text


def test_schedules(api, bank):
    body = {"spec": {"type": "replenish", "bank_id": bank}, "cron": "30 6 * * *", "timezone": "Asia/Taipei"}
    assert api.post("/api/schedules", json=body).json["next_due"].endswith("T22:30:00Z")
    assert api.patch("/api/schedules/1", json={"enabled": False}).json["enabled"] is False
    assert api.delete("/api/schedules/1").status_code == 204
    assert api.get("/api/schedules").json["items"] == []


@pytest.mark.parametrize(
    ("request_line", "sent", "status", "code", "cause"),
    [
        ("GET /api/nothing", {}, 404, "not-found", "nothing at"),
        ("GET /api/jobs/99999999999999999999", {}, 404, "not-found", "no job"),
        ("GET /api/questions?bank_id=9", {}, 404, "not-found", "no bank 9"),
        ("GET /api/questions?bank=1", {}, 422, "invalid", "bank"),
        ("PUT /api/jobs", {}, 405, "method-not-allowed", "method"),
        ("POST /api/jobs", {"data": {"type": "generate"}}, 415, "unsupported-media-type", "JSON"),
        ("POST /api/sources", {"json": {}}, 415, "unsupported-media-type", "multipart"),
        (
            "PUT /api/banks/1/target",
            {"data": "{", "content_type": "application/json"},
            400,
            "bad-request",
            "JSON",
        ),
        ("PUT /api/banks/1/target", {"json": []}, 400, "bad-request", "object"),
        ("POST /api/banks", {"json": {"name": "\ud800"}}, 400, "bad-request", "JSON"),
        ("POST /api/banks", {"json": {"name": "Biology"}}, 409, "conflict", "exists"),
        ("POST /api/jobs", {"json": {"type": "generate", "bank_id": 1, "count": 0}}, 422, "invalid", "count"),
        (
            "POST /api/questions/1/state",
            {"json": {"version": 1, "state": "rejected"}},
            422,
            "invalid",
            "reason",
        ),
        ("PATCH /api/questions/1", {"json": {"version": 1, "answer": ""}}, 422, "invalid", "empty"),
    ],
)
def test_errors_have_one_shape(api, bank, request_line, sent, status, code, cause):
    method, address = request_line.split()
    response = api.open(address, method=method, **sent)
    error = response.json["error"]
    assert (response.status_code, error["code"], set(error)) == (status, code, {"code", "message", "details"})
    assert cause in error["message"]


def test_a_crash_has_that_shape_too_and_gives_nothing_away(api, monkeypatch):
    def crash(_session):
        raise RuntimeError("a private detail")

    monkeypatch.setattr(banks, "list_banks", crash)
    response = api.get("/api/banks")
    assert (response.status_code, response.json["error"]["code"]) == (500, "server-error")
    assert "private" not in response.text


def test_a_job_with_no_type_is_told_the_types(api):
    refused = api.post("/api/jobs", json={"source_ids": [1]})
    assert refused.json["error"]["message"].startswith("type: choose among check, complete, ")
