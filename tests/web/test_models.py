"""Completing, training and evaluating, by page and by API."""

import json

from tests.scripted import ScriptedDistractors, ScriptedPipelines, run_job
from tests.stocking import examples, make_bank
from tests.web.clients import chapter_file, upload

STEMS = "Question,Answer\nWhich tree bears acorns?,oak\nWhich is vague?,fog\nWhich has no key?,\n"


def examples_file():
    return upload("\n".join(each.model_dump_json() for each in examples()), "examples.jsonl")


def test_upload_watch_and_download(editor, queue):
    form = editor.get("/complete").form("/complete")
    for _ in range(2):
        started = editor.submit(form, file=upload(STEMS, "stems.csv"), sources=chapter_file())
    assert started.address == "/jobs/1" and "row 4: the question has no key; left out" in started.text
    pipelines = ScriptedPipelines()
    run_job(queue, 1, pipelines)
    assert [document.name for document in pipelines.distractors.calls[0][1].documents] == ["cells.md"]
    page = editor.get("/jobs/1")
    assert all(words in page.text for words in ("row 4", "granite", "3 missing", "Same as key 2"))
    with editor.client.get("/jobs/1/download?format=jsonl") as response:
        assert [len(json.loads(line)["distractors"]) for line in response.text.splitlines()] == [3, 0]
    assert "cannot carry 1 of the 2" in editor.get("/jobs/1/download?format=moodle").text
    assert "Choose a file" in editor.submit(form).text


def test_a_long_file_is_shown_a_chunk_at_a_time(editor, queue):
    editor.post("/complete", file=upload("Question,Answer\n" + "Which?,oak\n" * 105, "stems.csv"))
    run_job(queue, 1)
    (following,) = editor.get("/jobs/1").tree.xpath("//a[.='Next page']/@href")
    last = editor.get(following)
    assert len(last.tree.xpath("//article")) == 5 and "Next page" not in last.text


def test_train_watch_compare_roll_back_and_schedule(admin, queue):
    make_bank(queue, approved=examples(50))
    form = admin.get("/models").form("/distractors")
    assert "Too few" in admin.submit(form, name="Bio", files=upload("stem,answer,foil\na,b,c", "a.csv")).text
    assert "choose among" in admin.submit(form, name="Bio", bank_id=1, base="some/other").text
    assert (
        admin.submit(form, name="Bio", files=examples_file(), epochs=2, dropout="True").address == "/jobs/1"
    )
    live = []
    pipeline = ScriptedDistractors(lambda step, _: step == 2 and live.append(admin.get("/jobs/1")))
    run_job(queue, 1, ScriptedPipelines(pipeline=pipeline))
    assert "1 of 8 steps" in live[0].text and live[0].tree.xpath("//polyline")
    assert pipeline.trained[0][2].model_dump(exclude_defaults=True) == {"epochs": 2, "dropout": True}
    page = admin.get("/jobs/1")
    assert len(page.tree.xpath("//polyline[@class='training']/@points")[0].split()) == 8
    assert "Trained Bio@1" in page.text

    admin.submit(admin.get("/models/1").form("/retrain"))
    run_job(queue, 2)
    model = admin.get("/models/1")
    assert "Roll back to version 1" in model.text and "no lower than version 1's" in model.text
    assert "Version 1 is now" in admin.submit(model.form("/versions/1/rollback")).text
    assert "Version 2" not in admin.submit(admin.get("/models/1").form("/2/delete")).tree.xpath("//h2/text()")
    assert (
        "Retrain Bio on Biology" in admin.submit(admin.get("/schedules?retrain=Bio").form("/schedules")).text
    )
    assert "No trained models" in admin.submit(admin.get("/models/1").form("/models/1/delete")).text


def test_training_again_keeps_the_bank_and_the_base(editor, queue):
    make_bank(queue, "Another")
    bank_id, base = make_bank(queue, "Biology", approved=examples(50)), queue.settings.bases("answerer")[1]
    form = editor.get("/models").form("/answerer")
    editor.submit(form, name="Solver", bank_id=bank_id, base=base)
    run_job(queue, 1)
    assert editor.get("/models/1").form("/retrain").fields["bank_id"] == str(bank_id)
    editor.submit(form, name="Solver", bank_id=bank_id)
    assert run_job(queue, 2).job.plan["base"] == base


def test_evaluations_are_started_and_listed(editor, queue):
    make_bank(queue, approved=examples(10))
    form = editor.get("/evaluations").form("/distractors")
    editor.submit(form, file=examples_file(), bank_id=1, no_passages="true")
    editor.submit(form, file=examples_file(), predictions=examples_file())
    for job_id in (1, 2):
        run_job(queue, job_id)
    listed = editor.get("/evaluations").text
    assert all(words in listed for words in ("P@125.00%", "P@1100.00%", "overlap the bank", "no passages"))
    assert all(
        words in editor.get("/jobs/1").text for words in ("Before the checks", "Without overlap30 questions")
    )


def test_the_api_does_all_of_it(api, queue):
    def run(**spec):
        response = api.post("/api/jobs", json=spec)
        run_job(queue, response.json["id"])
        return api.get(response.location).json

    finished = api.post("/api/question-sets", data={"file": examples_file()}).json["id"]
    gift = {"file": upload("Which tree bears acorns? {=oak}", "stems.gift"), "unfinished": "true"}
    stems = api.post("/api/question-sets", data=gift).json["id"]
    training = {"type": "train-distractors", "name": "Bio", "question_set_ids": [finished]}
    assert api.post("/api/jobs", json=training | {"base": "some/other"}).status_code == 422
    base = api.get("/api/bases").json["distractors"][1]
    assert "Trained Bio@1" in run(**training, base=base, recipe={"epochs": 1})["summary"]
    assert [point["step"] for point in api.get("/api/jobs/1/curve").json["items"]] == [1, 2, 3, 4]
    run(**training)
    (model,) = api.get("/api/trained-models").json["items"]
    newest = model["versions"][0]
    assert (model["current"], newest["base"], newest["scores"]["f1_at_3"]["n"]) == (2, base, 10)
    assert api.post("/api/trained-models/1/rollback").json["current"] == 1
    assert api.put("/api/trained-models/1/current", json={"number": 2}).json["current"] == 2
    assert [api.delete(f"/api/trained-models/1/versions/{n}").status_code for n in (2, 1, 1)] == [
        409,
        204,
        404,
    ]

    job = run(type="complete", question_set_id=stems, model="Bio", count=2)
    exported = api.get(f"/api/jobs/{job['id']}/export?format=jsonl", buffered=True)
    assert json.loads(exported.text)["distractors"] == ["granite", "marble"]
    job = run(type="evaluate-distractors", question_set_id=finished, model="Bio@2")
    assert "No question is new" in job["warnings"][0] and job["scores"][0]["name"] == "p_at_1"
    assert api.get("/api/evaluations").json["items"] == [job]
