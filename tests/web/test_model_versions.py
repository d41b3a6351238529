"""What training a name again starts from, and which version the name stands for."""

import pytest

from foilsmith.storage import trained
from tests.scripted import ScriptedDistractors, ScriptedPipelines, run_job
from tests.services import on_both_backends
from tests.stocking import examples, make_bank, submit
from tests.web.test_models import examples_file


def train(queue, bank_id, **recipe):
    return run_job(queue, submit(queue, "train-distractors", name="Bio", bank_id=bank_id, recipe=recipe)).job


@pytest.fixture
def stocked_bank(queue):
    make_bank(queue, "Algebra", approved=examples(50, start=100))
    return make_bank(queue, "Biology", approved=examples(50))


@on_both_backends
def test_a_rollback_goes_to_the_version_that_was_in_use_and_is_recorded(admin, api, queue, stocked_bank):
    train(queue, stocked_bank), train(queue, stocked_bank)
    form = admin.get("/models/1").form("/rollback")
    for _ in range(2):  # a double click
        assert "Version 1 is now" in admin.submit(form).text
    train(queue, stocked_bank)
    assert "Roll back to version 1" in admin.get("/models/1").text
    model = api.post("/api/trained-models/1/rollback").json
    assert [(each["number"], each["kind"], each["author"]) for each in model["history"]] == [
        (1, "rolled-back", "admin"),
        (3, "trained", "ada"),
        (1, "rolled-back", "admin"),
        (2, "trained", "ada"),
        (1, "trained", "ada"),
    ]
    assert "Rolled back to version 1" in admin.get("/models/1").text
    assert api.post("/api/trained-models/1/rollback").status_code == 409

    for number in (3, 2):
        api.put("/api/trained-models/1/current", json={"number": number})
    assert "meanwhile" in admin.submit(form).text
    with queue.database.write() as session:
        assert trained.predecessor(session, trained.model_named(session, "Bio")).number == 3
        trained.delete_version(session, 1, 3)
        assert trained.roll_back(session, 1, "ada").current == 1


def test_training_again_from_a_file_keeps_the_settings_and_the_bank(editor, queue, stocked_bank):
    first = train(queue, stocked_bank, epochs=2, loss="triplet", dropout=True).plan["recipe"]
    (link,) = editor.get("/models/1").tree.xpath("//a[.='train it from files']/@href")
    form = editor.get(link).form("/distractors")
    editor.submit(form, files=examples_file())
    assert run_job(queue, 2).job.plan["recipe"] == first
    editor.submit(form, files=examples_file(), epochs=3, dropout="False")  # both are the defaults
    assert run_job(queue, 3).job.plan["recipe"] == first | {"epochs": 3, "dropout": False}

    page = editor.get("/models/1")
    (link,) = page.tree.xpath("//a[.='Retrain on a schedule']/@href")
    for form in (page.form("/retrain"), editor.get(link).form("/schedules")):
        assert form.fields["bank_id"] == str(stocked_bank)


def test_a_model_with_no_bank_of_its_own_is_given_none(editor, queue, stocked_bank):
    editor.submit(editor.get("/models").form("/distractors"), name="Bio", files=examples_file())
    run_job(queue, 1)
    forms = editor.get("/models/1").form("/retrain"), editor.get("/schedules?retrain=Bio").form("/schedules")
    assert [form.fields["bank_id"] for form in forms] == ["", ""]


def test_a_models_page_follows_its_training(editor, queue, stocked_bank):
    train(queue, stocked_bank)
    live = []
    pipeline = ScriptedDistractors(lambda step, _: step == 2 and live.append(editor.get("/models/1")))
    run_job(
        queue,
        submit(queue, "train-distractors", name="Bio", bank_id=stocked_bank),
        ScriptedPipelines(pipeline=pipeline),
    )
    assert live[0].tree.xpath("//*[@data-live][@data-poll='/models/1']//h2[.='In training']")
    done = editor.get("/models/1").tree
    assert done.xpath("//*[@data-live]//h2[.='Version 2']") and not done.xpath("//*[@data-poll]")


def test_the_chart_shows_a_run_of_one_step(editor, queue, stocked_bank):
    job_id = submit(queue, "train-distractors", name="Bio", bank_id=stocked_bank)
    live = []
    pipeline = ScriptedDistractors(
        lambda step, _: step == 2 and live.append(editor.get(f"/jobs/{job_id}").tree)
    )
    run_job(queue, job_id, ScriptedPipelines(pipeline=pipeline))
    assert len(live[0].xpath("//polyline[@class='training']/@points")[0].split()) == 1
    assert live[0].xpath("//circle[@class='training']")
