import io

from tests.results.support import CLASS, QUESTIONS, as_csv, canvas, issue, microsoft, simulated_class
from tests.stocking import examples, make_bank, question
from tests.web.test_privacy import let, person


def sent(rows):
    return io.BytesIO(as_csv(rows)), "week 3.csv"


def test_results_go_in_and_out_by_the_api(api, queue, home):
    issue(queue, make_bank(queue, approved=QUESTIONS), A=QUESTIONS)
    make_bank(queue, "Other")
    assert (
        api.post("/api/banks/2/responses", data={"file": sent(microsoft()), "exam_id": 1}).status_code == 404
    )
    refused = api.post("/api/banks/2/responses", data={"file": sent(microsoft())})
    assert refused.status_code == 422 and "No answer in week 3.csv" in refused.json["error"]["message"]

    imported = api.post("/api/banks/1/responses", data={"file": sent(microsoft()), "exam_id": 1}).json
    assert (imported["id"], imported["students"], imported["unmatched"]) == (1, 3, 3)
    kept = b"".join(file.read_bytes() for file in home.rglob("*") if file.is_file())
    assert not any(name.split()[1].encode() in kept for name in CLASS)
    assert [each["name"] for each in api.get("/api/banks/1/responses").json["items"]] == ["week 3.csv"]
    first = api.get("/api/banks/1/results?exam_id=1").json["questions"][0]
    assert (first["id"], first["facility"], first["statistics"]["n"]) == ("gas", 2 / 3, 3)
    assert api.get("/api/questions/1").json["statistics"] == first["statistics"]
    assert api.delete("/api/responses/1").status_code == 204
    assert api.get("/api/banks/1/results").json["students"] == 0


def test_the_report_leads_to_the_suspect_key_in_review(admin, queue):
    questions = [question(99, stem="Is <script> a tag?"), *examples(55)]
    make_bank(queue, stock=questions)
    assert "No results yet" in admin.get("/banks/1/results").text
    page = admin.post("/banks/1/results", file=sent(canvas(simulated_class(questions, 80), questions)))
    assert "Imported 4,480 answers of 80 students" in page.text and "1 may have the wrong key" in page.text
    cards = page.tree.find_class("result")
    assert (
        len(cards) == 50 and "Is <script> a tag?" in cards[0].text_content() and "too small" not in page.text
    )
    assert len(page.tree.find_class("bar")) == 10 and page.tree.find_class("shape suspect-key")
    assert len(admin.get("/banks/1/results?page=2").tree.find_class("result")) == 6

    review = admin.get("/review?bank_id=1&results=suspect-key")
    assert "1 shown" in review.text and "Strongest third" in review.text and "Suspect key." in review.text
    assert "No results yet" in admin.submit(page.form("/delete")).text


def test_a_small_class_and_what_did_not_match_are_told(admin, queue):
    make_bank(queue, stock=QUESTIONS)
    page = admin.post("/banks/1/results", file=sent(microsoft()))
    assert "too small to tell" in page.text and '"Your name": 3 answers left out' in page.text
    refused = admin.post("/banks/1/results", file=sent([["name"], ["A One"]]))
    assert refused.status == 422 and "known layout" in refused.text


def test_a_viewer_reads_results_and_a_stranger_does_not(app, queue):
    owner, other = person(app, queue, "owner"), person(app, queue, "other")
    owner.api.post("/api/banks", json={"name": "Private"})
    lines = "\n".join(each.model_dump_json(exclude_defaults=True) for each in QUESTIONS)
    owner.api.post("/api/banks/1/imports", data={"file": (io.BytesIO(lines.encode()), "bank.jsonl")})
    assert owner.api.post("/api/banks/1/responses", data={"file": sent(canvas())}).json["students"] == 3
    assert other.get("/banks/1/results").status == other.api.delete("/api/responses/1").status_code == 404
    let(owner, "view")
    page = other.get("/banks/1/results")
    assert "3 students answered" in page.text and "Import results" not in page.text
    assert other.api.delete("/api/responses/1").status_code == 403
    assert other.api.post("/api/banks/1/responses", data={"file": sent(canvas())}).status_code == 403
