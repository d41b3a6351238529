"""A private bank, and a job without one, as editors with each right meet them."""

import re

import pytest
from flask import request
from sqlalchemy import Column, ForeignKey, Integer, MetaData, Table, select, update

from foilsmith.storage import permissions
from foilsmith.storage.backup import store_tables
from foilsmith.storage.members import Right
from foilsmith.storage.tables import Schedule
from foilsmith.web import guarded_ids
from tests.scripted import run_job, sentences
from tests.services import on_both_backends
from tests.stocking import examples, make_bank, question, stored, submit
from tests.web.clients import Person, add_account, program, upload
from tests.web.test_access import FOR_ADMINISTRATORS, routes

SECRET = "zqsecret"
NAMES = {"bank_id": 1, "job_id": 1, "question": 1, "run": 3, "search": "cell", "member_id": 1}


def document(name=f"{SECRET}.md"):
    return upload(f"# {SECRET}\n\n" + "\n\n".join(sentences(30)), name)


def question_file(name=f"{SECRET}.jsonl"):
    items = (question(n, id=f"{SECRET}{n}", stem=f"Which {SECRET} follows {n}?") for n in range(40))
    return upload("".join(each.model_dump_json(exclude_defaults=True) + "\n" for each in items), name)


def run(queue, client, job_type, **fields):
    accepted = client.post("/api/jobs", json={"type": job_type, **fields})
    assert accepted.status_code == 202, accepted.json
    assert run_job(queue, accepted.json["id"]).job.state == "succeeded"
    return accepted.json["id"]


def person(app, queue, name):
    """Signed in, with the same account's API client as `api`."""
    account, someone = add_account(queue, name), Person(app)
    someone.sign_in(name)
    someone.api = program(app, queue, account)
    return someone


@pytest.fixture
def owner(app, queue):
    """Has bank 1 with questions 1 to 46, and one of everything else. All is marked with `SECRET`."""
    owner = person(app, queue, "owner")
    api = owner.api
    api.post("/api/banks", json={"name": SECRET, "target": 50})
    api.post("/api/sources", data={"file": document(), "bank_id": 1})
    run(queue, api, "generate", bank_id=1, count=6)
    api.post("/api/banks/1/imports", data={"file": question_file(), "approve": "true"})
    run(queue, api, "train-distractors", name=f"{SECRET} model", bank_id=1)
    run(queue, api, "evaluate-rad", bank_id=1)
    loose = api.post("/api/sources", data={"file": document(f"{SECRET} 2.md")}).json["id"]
    run(queue, api, "generate", source_ids=[loose], count=3)
    owner.set_id = api.post("/api/question-sets", data={"file": question_file()}).json["id"]
    run(queue, api, "complete", question_set_id=owner.set_id)
    run(queue, api, "evaluate-distractors", question_set_id=owner.set_id, model=f"{SECRET} model")
    api.post("/api/texts", data={"file": upload(f"{SECRET} words", "corpus.txt")})
    api.post("/api/schedules", json={"spec": {"type": "replenish", "bank_id": 1}, "cron": "0 6 * * *"})
    assert api.post("/api/banks/1/exports", json={"format": "jsonl"}, buffered=True).status_code == 200
    assert api.post("/api/banks/1/exams", json={"name": SECRET, "count": 5}).status_code == 201
    answers = upload(f"student,question,answer\nA,{SECRET}0,x", f"{SECRET}.csv")
    assert api.post("/api/banks/1/responses", data={"file": answers}).status_code == 200
    return owner


@pytest.fixture
def other(app, queue, owner):
    return person(app, queue, "other")


def let(owner, right, name="other"):
    assert owner.api.post("/api/banks/1/members", json={"name": name, "right": right}).status_code == 204


def contents(queue):
    with queue.database.read() as session:
        tables = [table for table in store_tables() if table.name != "token"]
        return {table.name: session.connection().execute(select(table)).all() for table in tables}


def ids(client, address):
    return [item["id"] for item in client.get(address).json["items"]]


def is_about_a_row(path):
    return "/1" in path and not re.search("/(accounts|tokens|static)/1", path)


@on_both_backends
def test_no_route_shows_or_changes_anything_for_an_editor_who_is_no_member(app, queue, owner, other):
    before, headers = contents(queue), {"X-CSRFToken": other.csrf_token}
    for endpoint, method, path in routes(app):
        if endpoint.startswith("signin."):
            continue
        for query in ({}, *({name: value} for name, value in NAMES.items())):
            answer = other.client.open(
                path, method=method, headers=headers, query_string=query, follow_redirects=True, buffered=True
            )
            assert answer.status_code < 500 and SECRET not in answer.text, (method, path, query)
            if is_about_a_row(path):
                assert (
                    answer.status_code == 404 or (method.replace("HEAD", "GET"), path) in FOR_ADMINISTRATORS
                )
                break
    assert contents(queue) == before
    shown = [
        path for _, method, path in routes(app) if method == "GET" and SECRET in owner.get(path).response.text
    ]
    assert {"/", "/banks", "/jobs", "/models", "/schedules", "/evaluations", "/api/banks"} <= set(shown)


def test_every_route_says_whose_it_is(app):
    for rule in app.url_map.iter_rules():
        assert rule.endpoint == "static" or guarded_ids.has_rule(rule.arguments), rule


@pytest.mark.parametrize(
    "rule",
    [
        "/things/<int:thing_id>",
        "/things/<name>",
        "/things/<int:worker_id>",
        "/banks/<int:bank_id>/<int:x_id>",
    ],
)
def test_a_route_without_a_rule_is_closed(app, queue, rule):
    app.add_url_rule(rule, "thing", lambda **_: request.path)
    assert person(app, queue, "other").get(re.sub("<.*?>", "1", rule)).status == 500


def test_a_new_table_follows_what_it_is_deleted_with_or_else_is_closed(queue):
    account, tables = add_account(queue, "other"), MetaData()
    bank = permissions.table_named_by("bank_id")
    exam = Table(
        "exam", tables, Column("id", Integer), Column("bank_id", ForeignKey(bank.c.id, ondelete="CASCADE"))
    )
    answer = Table("answer", tables, Column("exam_id", ForeignKey(exam.c.id, ondelete="CASCADE")))
    assert "member.account_id" in str(permissions.allowed(answer, account, Right.VIEW))
    with pytest.raises(LookupError):
        permissions.allowed(Table("lone", tables, Column("id", Integer)), account, Right.VIEW)


def test_lists_and_metrics_are_empty_for_an_editor_who_is_no_member(owner, other, api):
    for address in ("banks", "jobs", "evaluations", "schedules", "trained-models"):
        assert ids(other.api, f"/api/{address}") == []
        assert ids(owner.api, f"/api/{address}") == ids(api, f"/api/{address}") != []
    counted = 'foilsmith_questions{state="approved"} 40.0'
    assert counted in api.get("/metrics").text and counted not in other.api.get("/metrics").text
    assert "foilsmith_jobs{" not in other.api.get("/metrics").text


def test_no_job_or_schedule_can_name_what_is_anothers(queue, owner, other):
    own = other.api.post("/api/question-sets", data={"file": question_file("own.jsonl")}).json["id"]
    bank_id = other.api.post("/api/banks", json={"name": "Own"}).json["id"]
    for spec in (
        {"type": "generate", "source_ids": [1]},
        {"type": "generate", "source_ids": ["+2"], "bank_id": bank_id},
        {"type": "check", "question_set_id": owner.set_id},
        {"type": "check", "question_set_id": 1.0},  # the model's training questions
        {"type": "complete", "question_set_id": own, "bank_id": 1},
        {"type": "complete", "question_set_id": own, "model": f"{SECRET} MODEL@1"},
        {"type": "evaluate-distractors", "question_set_id": own, "predictions_set_id": owner.set_id},
        {"type": "train-morphology", "name": "x", "text_ids": [1]},
        {"type": "rewrite", "bank_id": bank_id, "question_id": 1, "version": 1},
    ):
        assert other.api.post("/api/jobs", json=spec).status_code == 404, spec
        assert other.api.post("/api/schedules", json={"spec": spec, "cron": "0 6 * * *"}).status_code == 404
    retrain = {"type": "train-distractors", "name": f"{SECRET} model", "question_set_ids": [own]}
    assert other.api.post("/api/jobs", json=retrain).status_code == 409
    assert other.post("/complete", file=question_file("own.jsonl"), bank_id="1").status == 404


def test_anothers_questions_cannot_be_reached_through_ones_own_bank(queue, owner, other):
    bank_id = other.api.post("/api/banks", json={"name": "Own"}).json["id"]
    before = contents(queue)
    for scope in ({"questions": [{"id": 1, "version": 1}]}, {"matching": {"job_id": 4}}):
        assert other.api.post("/api/questions/states", json={"state": "retired", **scope}).status_code == 404
    assert other.post(f"/review/bulk?bank_id={bank_id}", state="approved", ticked="1:1").status == 404
    assert other.get(f"/review?bank_id={bank_id}&question=1").status == 404
    assert other.api.post("/api/sources", data={"file": document(), "bank_id": 1}).status_code == 404
    assert contents(queue) == before


def test_the_same_file_from_two_people_is_each_ones_own(queue, owner, other):
    source_id = other.api.post("/api/sources", data={"file": document(f"{SECRET} 2.md")}).json["id"]
    job_id = run(queue, other.api, "generate", source_ids=[source_id], count=2)
    assert ids(other.api, "/api/jobs") == [job_id] and job_id not in ids(owner.api, "/api/jobs")
    assert "taken" in other.post(f"/jobs/{job_id}/move", name=SECRET).text
    assert len(stored(queue, bank_id=1)) == 46


def test_a_viewer_reads_everything_of_the_bank_and_changes_nothing(app, queue, owner, other):
    let(owner, "view")
    before, headers = contents(queue), {"X-CSRFToken": other.csrf_token}
    for _, method, path in routes(app):
        # Uploads belong to no bank, a schedule's page is a form, and proposals have a test of their own.
        apart = re.search("^/documents|/api/(question-sets|texts)|^/schedules/1$|/proposals/1", path)
        if is_about_a_row(path) and not apart:
            status = other.client.open(path, method=method, headers=headers, buffered=True).status_code
            if method not in ("GET", "HEAD"):
                assert status == 403, (method, path)
            else:
                assert status == owner.client.open(path, method=method, buffered=True).status_code, path
    assert contents(queue) == before
    assert ids(other.api, "/api/jobs") == [3, 2, 1]
    assert len(ids(other.api, "/api/questions?bank_id=1&search=follows")) == 40


def test_a_viewer_is_not_offered_the_bank_for_a_job_or_a_schedule(owner, other):
    def offers():
        option = "//form[@method='post']//select[@name='bank_id']/option[@value='1']"
        return [bool(other.get(address).tree.xpath(option)) for address in ("/", "/schedules")]

    let(owner, "view")
    assert offers() == [False, False] and "Add schedule" not in other.get("/schedules").text
    let(owner, "edit")
    assert offers() == [True, True]


def test_only_an_approver_approves(queue, owner, other):
    def attempts():
        bulk = {"state": "approved", "matching": {"bank_id": 1, "state": "draft"}}
        return [
            other.api.post("/api/questions/1/state", json={"state": "approved", "version": 2}).status_code,
            other.post("/review/2/state?bank_id=1", state="approved", version=1).status,
            other.api.post("/api/questions/states", json=bulk).status_code,
            other.post("/banks/1/import", file=question_file(), approve="on").status,
            other.post("/banks/1/members", name="other", right="approve").status,
        ]

    let(owner, "edit")
    assert other.api.patch("/api/questions/1", json={"version": 1, "topic": "Mine"}).status_code == 200
    assert other.post("/banks/1/import", file=question_file(), approve="false").status == 200
    assert attempts() == [403] * 5
    let(owner, "approve")
    assert attempts() == [200] * 5


def test_a_job_that_borrows_from_a_bank_is_its_authors_while_they_are_a_member(queue, owner, other):
    let(owner, "edit")
    own = other.api.post("/api/question-sets", data={"file": question_file("own.jsonl")}).json["id"]
    spec = {"type": "complete", "question_set_id": own, "model": f"{SECRET} model"}
    borrowing = other.api.post("/api/jobs", json=spec | {"bank_id": 1}).json["id"]
    cancelled = queue.cancel(other.api.post("/api/jobs", json=spec).json["id"]).id
    schedule = other.api.post("/api/schedules", json={"spec": spec, "cron": "0 6 * * *"}).json["id"]
    assert owner.api.get(f"/api/jobs/{borrowing}").status_code == 404
    assert other.api.get(f"/api/jobs/{borrowing}").status_code == 200

    assert owner.api.delete("/api/banks/1/members/2").status_code == 204
    assert other.api.post(f"/api/jobs/{cancelled}/retry").status_code == 404
    with queue.database.write() as session:
        session.exec(update(Schedule).where(Schedule.id == schedule).values(next_due=0))
    queue.sweep()
    assert ids(other.api, "/api/jobs") == [cancelled]
    assert [each["enabled"] for each in other.api.get("/api/schedules").json["items"]] == [False]


def test_questions_that_were_moved_follow_their_bank(queue, owner, other):
    let(owner, "edit")
    notes = upload("\n\n".join(sentences(60)[40:]), "notes.md")
    source_id = other.api.post("/api/sources", data={"file": notes}).json["id"]
    job_id = run(queue, other.api, "generate", source_ids=[source_id], count=2)
    assert other.api.post(f"/api/jobs/{job_id}/move", json={"bank_id": 1}).json["moved"] == 2
    bulk = {"state": "approved", "matching": {"job_id": job_id}}
    assert other.api.post("/api/questions/states", json=bulk).status_code == 403
    owner.api.delete("/api/banks/1/members/2")
    assert other.get(f"/jobs/{job_id}").tree.xpath("//article") == []
    assert other.api.get(f"/api/jobs/{job_id}/export").status_code == 422


def test_a_model_is_as_private_as_what_it_learnt_from(queue, owner, other, api):
    shared = make_bank(queue, "Shared", approved=examples())
    run_job(queue, submit(queue, "train-distractors", name="Common", bank_id=shared))
    run(queue, owner.api, "train-distractors", name="From files", question_set_ids=[owner.set_id])
    narrowing = {"type": "train-distractors", "name": "Common", "bank_id": 1}
    assert "new name" in owner.api.post("/api/jobs", json=narrowing).json["error"]["message"]
    assert ids(other.api, "/api/trained-models") == [2]
    for bank_id in (1, shared):
        assert api.delete(f"/api/banks/{bank_id}").status_code == 204
    assert ids(other.api, "/api/trained-models") == [2]
    assert ids(owner.api, "/api/trained-models") == [1, 2, 3]


def test_members_are_managed_on_the_page(owner, other):
    page = owner.get("/banks/1/members")
    assert "is private" in page.text
    assert "other may now edit" in owner.post("/banks/1/members", name="other", right="edit").text
    assert not [form for form in other.get("/banks/1/members").tree.forms if "members" in form.action]
    assert "only member who may approve" in owner.post("/banks/1/members/1/remove").text
    owner.post("/banks/1/members/2/remove")
    assert other.get("/banks/1").status == 404
    owner.submit(page.form("/sharing"), shared="true")
    assert other.get("/banks/1").status == 200
    assert other.post("/banks/1/members/sharing", shared="false").status == 403
    let(owner, "approve")
    other.api.put("/api/banks/1/sharing", json={"shared": False})
    assert owner.post("/banks/1/members/1/remove").address == "/banks"
    assert other.api.get("/api/banks/1/members").json == {
        "shared": False,
        "items": [{"account_id": 2, "name": "other", "right": "approve"}],
    }
