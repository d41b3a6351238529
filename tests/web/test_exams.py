from foilsmith.formats.questions import read_questions
from tests.scripted import chapter
from tests.stocking import examples, make_bank, question
from tests.web.clients import upload

PLAN = "topic,level,count\ncell,,2\n,,3\n"


def test_a_program_creates_swaps_exports_and_deletes_an_exam(api, queue):
    make_bank(queue, approved=examples(9))
    made = api.post(
        "/api/banks/1/exams", json={"name": "Final / 2", "count": 4, "forms": 2, "different": True}
    )
    assert made.status_code == 201 and made.json["notes"] == []
    leaving = made.json["forms"][1]["items"][0]["question_id"]
    items = api.post("/api/exams/1/swap", json={"question_id": leaving}).json["forms"][1]["items"]
    assert leaving not in [item["question_id"] for item in items]
    key = api.post("/api/exams/1/exports", json={"form": "B", "key": True}, buffered=True)
    assert key.data.startswith(b"%PDF") and "Final-2-B-key.pdf" in key.headers["Content-Disposition"]
    file = api.post("/api/exams/1/exports", json={"form": "B", "format": "moodle"}, buffered=True).data
    assert [each.id for each in read_questions("b.xml", file).questions] == [
        i["question"]["id"] for i in items
    ]
    assert [bool(form["issued_at"]) for form in api.get(made.location).json["forms"]] == [False, True]
    assert api.post("/api/exams/1/swap", json={"question_id": items[0]["question_id"]}).status_code == 409
    assert [each["length"] for each in api.get("/api/banks/1/exams").json["items"]] == [4]
    assert api.delete("/api/exams/1").status_code == 204 and api.get("/api/exams/1").status_code == 404


def test_a_program_is_told_the_shortfall_and_replenishes_it_once(api, queue):
    make_bank(queue, documents=[chapter(30)], approved=examples(3))
    spec = {"name": "Final"} | api.post("/api/blueprints", data={"file": upload(PLAN, "plan.csv")}).json
    [detail] = api.post("/api/banks/1/exams", json=spec).json["error"]["details"]
    assert detail.startswith("cell, any level: 2 of 2 missing")
    for _ in range(2):
        started = api.post("/api/banks/1/exams/replenish", json=spec, headers={"Idempotency-Key": "k"})
        assert started.json == {"job_ids": [1]}
    spec["blueprint"] += [{"level": "apply", "count": 1}]
    assert "chat model" in api.post("/api/banks/1/exams/replenish", json=spec).json["error"]["message"]
    assert len(api.get("/api/jobs").json["items"]) == 1


def test_the_page_keeps_the_blueprint_and_offers_to_write_what_is_missing(admin, queue):
    make_bank(queue, documents=[chapter(30)], approved=examples(3))
    page = admin.post("/banks/1/exams", name="Final", blueprint=upload(PLAN, "plan.csv"))
    assert "cell, any level: 2 of 2 missing" in page.text and "Write the missing questions" in page.text
    assert "Writing 2 drafts" in admin.submit(page.form("/exams"), replenish="true").text
    assert queue.status(1).job.spec["topics"] == ["cell"]


def test_the_page_shows_notes_before_it_issues_a_form(admin, queue):
    make_bank(queue, approved=[question(1, stem="What is <b>this</b>? [image: lost.png]")])
    page = admin.post("/banks/1/exams", name="<i>Quiz</i>", count="1")
    assert "<i>Quiz</i>" in page.text and "<b>this</b>" in page.text
    page = admin.submit(page.form("/export"), format="docx")
    assert 'lacks its image "lost.png"' in page.text and "Not issued" in page.text
    assert admin.submit(page.form("/export")).response.data.startswith(b"PK")
    text = admin.get("/exams/1").text
    assert "Not issued" not in text and "Swap" not in text
