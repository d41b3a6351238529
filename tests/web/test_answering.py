"""RAD, answerers, morphology and the chat settings, by page and by API."""

import gzip
import io
import random

from sqlmodel import select

from foilsmith.core.chat import ChatSettings
from foilsmith.core.rad import RadVerdict
from foilsmith.core.settings import Settings
from foilsmith.storage import rad
from foilsmith.storage.tables import Job, RadResult
from foilsmith.web.app import create_app
from tests.methods.morphology.language import CASES, STEMS, sentences
from tests.scripted import chapter, run_job
from tests.stocking import evaluate_rad, examples, make_bank, rad_questions
from tests.web.clients import Person, chapter_file, program, upload


def lines_file(questions, name="quiz.jsonl"):
    return upload("\n".join(each.model_dump_json() for each in questions), name)


def corpus_file():
    return io.BytesIO(gzip.compress("\n".join(sentences(3000)).encode())), "corpus.txt.gz"


def test_rad_from_a_banks_page_to_its_report_and_review(editor, queue):
    make_bank(queue, documents=[chapter(30)], stock=rad_questions())
    (link,) = editor.get("/banks/1").tree.xpath("//a[.='Evaluate RAD']/@href")
    assert "The plot appears here" in editor.submit(editor.get(link).form("/rad")).text
    run_job(queue, 1)
    report = editor.get("/jobs/1")
    marks = report.tree.xpath("//svg[@role='img']/svg[path]")
    places = {mark.find("path").get("class"): (mark.get("x"), mark.get("y")) for mark in marks}
    assert len(places) == 4 and places["shape discriminating"] == ("25.0%", "2.9%")
    assert all(words in report.text for words in ("12.50%", "With unrelated text", "It is illegible."))
    suspects = editor.get("/jobs/1?verdict=suspect-key")
    assert len(suspects.tree.xpath("//article")) == 1
    review = editor.get(suspects.tree.xpath("//a[.='Review these']/@href")[0])
    assert all(words in review.text for words in ("1 shown", "prefers “cell9”", "is known as the cell9."))
    editor.submit(editor.get("/review/4/edit").form("/edit"), stem="Which part is the tenth?")
    assert "No question matches" in editor.get(review.address).text


def test_runs_are_compared(editor, queue):
    assert "No RAD runs yet" in editor.get("/evaluations/rad").text
    form = editor.get("/evaluations").form("/rad")
    assert "Choose a file" in editor.submit(form).text
    assert "no source was given" in editor.submit(form, file=lines_file(rad_questions())).text
    for count in (5, 1):
        editor.submit(form, file=lines_file(rad_questions()[:count]), sources=chapter_file(), nonce="")
    for job_id in (1, 2):
        run_job(queue, job_id)
    evaluate_rad(queue)

    def compared(query):
        return editor.get(f"/evaluations/rad{query}").tree.xpath("//h2/a/@href")

    assert compared("") == ["/jobs/3", "/jobs/2"]
    assert compared("?run=1&run=2") == ["/jobs/1", "/jobs/2"]
    assert [editor.get(f"/evaluations/rad?run={run}").status for run in (9, "x")] == [404, 422]


def test_the_plot_of_a_large_bank_stays_small(editor, queue):
    _, job_id = evaluate_rad(queue)
    chance = random.Random(0)
    with queue.database.write() as session:
        session.get(Job, job_id).total = len(
            rad.enter(session, job_id, [rad.Entry(each, None, False) for each in examples(3000)])
        )
        for row in session.exec(select(RadResult).where(RadResult.id > 5)):
            row.closed_book, row.open_book, row.verdict = (
                chance.random(),
                chance.random(),
                RadVerdict.GUESSABLE,
            )
    page = editor.get("/jobs/1")
    titles = page.tree.xpath("//svg[@role='img']//title/text()")
    assert len(titles) < 450 and sum(int(title.split()[0]) for title in titles) == 3004
    assert len(page.tree.xpath("//article")) == 50


def test_rad_by_api(api, queue):
    bank_id = make_bank(queue, documents=[chapter(30)], stock=rad_questions())
    response = api.post("/api/jobs", json={"type": "evaluate-rad", "bank_id": bank_id})
    run_job(queue, 1)
    assert api.get(response.location).json["scores"][0]["name"] == "rad"
    results = api.get("/api/jobs/1/rad").json["items"]
    assert results[4]["skipped"] == "It is illegible." and results[0]["score"]["references"]
    (result,) = api.get("/api/jobs/1/rad?verdict=suspect-key").json["items"]
    (item,) = api.get("/api/questions?bank_id=1&verdict=suspect-key").json["items"]
    assert (item["id"], item["rad"]) == (result["question_id"], result["rad"])
    decision = {"state": "approved", "matching": {"bank_id": 1, "verdict": "discriminating"}}
    assert api.post("/api/questions/states", json=decision).json["changed"] == 1
    assert api.patch("/api/questions/4", json={"version": 1, "answer": "cell20"}).json["rad"] is None


def test_an_answerer_is_trained_and_tested_from_pages(editor, queue):
    form = editor.get("/models").form("/answerer")
    refused = editor.submit(form, name="Solver", files=lines_file(examples()), base="some/other")
    assert "choose among distilbert" in refused.text
    assert refused.tree.xpath("//details[@open]/form/@action") == ["/models/answerer"]
    editor.submit(form, name="Solver", files=lines_file(examples()), loss="cross-entropy")
    assert run_job(queue, 1).job.plan["recipe"]["loss"] == "cross-entropy"
    (link,) = editor.get("/models/1").tree.xpath("//a[.='Test it']/@href")
    editor.submit(editor.get(link).form("/answerer"), file=lines_file(examples(5, start=38)))
    run_job(queue, 2)
    assert all(words in editor.get("/jobs/2").text for words in ("Solver@1", "100.00%", "Without overlap"))
    assert "Solver" not in editor.get("/complete").text


def test_word_forms_are_learned_and_used_from_pages(editor, queue):
    editor.submit(editor.get("/models").form("/morphology"), name="Forms", files=corpus_file())
    run_job(queue, 1)
    assert editor.get("/jobs/1").text.count("Done") == 3
    model = editor.get("/models/1")
    assert "15,000 words" in model.text and "held-out" not in model.text
    create = editor.get(model.tree.xpath("//a[.='Make exercises']/@href")[0])
    editor.submit(create.tree.xpath("//main//form")[0], text="\n\n".join(sentences(40, seed=1)), count=3)
    assert run_job(queue, 2).job.done == 3
    stems = upload(f"Question,Answer\nHulw ku ____.,{STEMS[2]}{CASES['ku']}\n", "stems.csv")
    editor.submit(editor.get("/complete?model=Forms").form("/complete"), file=stems)
    assert run_job(queue, 3).job.summary == "Added 3 distractors."


def test_a_corpus_by_api(api, queue):
    first, again = (api.post("/api/texts", data={"file": corpus_file()}).json for _ in range(2))
    assert first == again == {"id": 1, "words": 15_000}
    spec = {"type": "train-morphology", "name": "Forms", "text_ids": [1]}
    for change, status in (({"text_ids": [2]}, 404), ({"base": "/etc"}, 422), ({}, 202)):
        assert api.post("/api/jobs", json=spec | change).status_code == status
    assert "Trained Forms@1" in run_job(queue, 1).job.summary


def test_administrators_see_where_text_goes_but_never_the_key(queue, administrator, editor, api):
    assert api.get("/api/models").json["chat"] is None
    url, key = "http://127.0.0.1:1/v1", "sk-very-private"
    app = create_app(Settings(chat=ChatSettings(url=url, model="tutor", api_key=key), answerer="chat"))
    response = program(app, queue, administrator).get("/api/models")
    assert response.json["chat"] == {"model": "tutor", "url": url, "checker": "tutor"}
    assert response.json["answerer"] == "chat:tutor" and key not in response.text
    for name, shown in (("admin", 1), ("editor", 0)):
        person = Person(app)
        person.sign_in(name)
        page = person.get("/workers").response.text
        assert page.count(f"Text is sent to {url}") == shown and key not in page
    app.extensions["foilsmith.queue"].database.close()
