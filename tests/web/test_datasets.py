"""Dataset jobs, by page and by API."""

import json

from tests.cli.test_datasets import EXAMS, RACE
from tests.methods.reading.texts import ENGLISH
from tests.scripted import run_job
from tests.web.clients import upload


def test_pick_translate_see_what_was_dropped_and_download(editor, queue):
    record = {
        "article": ENGLISH,
        "questions": list(RACE),
        "options": list(RACE.values()),
        "answers": ["A"] * 6,
    }
    form = editor.get("/datasets").form("/pick")
    assert "Choose a file" in editor.submit(form).text
    assert editor.submit(form, files=upload(json.dumps(record), "1.txt"), language="ru").address == "/jobs/1"
    run_job(queue, 1)
    assert "Kept 2 of 6" in editor.get("/jobs/1").text and "Pick questions" in editor.get("/datasets").text
    assert "1-6: It became" in editor.get("/jobs/1/rejections?rule=lost-negation").text
    with editor.client.get("/jobs/1/download?format=jsonl") as response:
        assert [json.loads(line)["kind"] for line in response.text.splitlines()] == [
            "false-statement",
            "title",
        ]


def test_convert_by_page_and_by_api(editor, api, queue):
    editor.submit(editor.get("/datasets").form("/convert"), files=upload(EXAMS["a.csv"], "a.csv"))
    stored = api.post(
        "/api/question-sets", data={"file": upload(EXAMS["d.gift"], "d.gift"), "several_keys": "true"}
    )
    spec = {"type": "convert-exam", "question_set_ids": [stored.json["id"]]}
    assert api.post("/api/jobs", json=spec).status_code == 202
    for job_id in (1, 2):
        run_job(queue, job_id)
        with api.get(f"/api/jobs/{job_id}/export?format=gift") as response:
            assert "NOT true" in response.text and "=[plain]It burns" in response.text


def test_a_request_cannot_choose_a_model(api):
    set_id = api.post("/api/question-sets", data={"file": upload("stem,answer,foil\na,b,c", "a.csv")}).json[
        "id"
    ]
    for spec, cause in (
        (
            {"type": "evaluate-distractors", "question_set_id": set_id, "untuned": "some/other"},
            "choose among",
        ),
        ({"type": "pick-questions", "question_set_ids": [set_id], "language": "zh"}, "no translator"),
    ):
        response = api.post("/api/jobs", json=spec)
        assert response.status_code in (400, 422) and cause in response.text
