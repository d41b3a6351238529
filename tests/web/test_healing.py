from sqlmodel import update

from foilsmith.storage.tables import Bank, Schedule
from tests.scripted import run_job
from tests.stocking import stored
from tests.web.test_privacy import person
from tests.worker.test_healing import ailing_bank, heal, proposed


def test_the_page_heals_a_bank_and_shows_each_proposal_beside_its_evidence(admin, editor, queue):
    ailing_bank(queue, distractors=("x", "y", "<b>z"))
    form = admin.get("/banks/1/healing").form("/healing")
    assert admin.submit(form).address == admin.submit(form).address == "/jobs/1"
    run_job(queue, 1)
    assert "Proposed a change to 3 questions" in admin.get("/jobs/1").text
    mine, theirs = (each.get("/banks/1/healing") for each in (admin, editor))
    assert "flag 3 questions" in mine.text and "None of 200 students chose “<b>z”" in mine.text
    assert [admin.submit(mine.form("/1/accept")).status for _ in range(2)] == [200, 200]
    late = editor.submit(theirs.form("/1/dismiss"))
    assert late.status == 409 and "already decided: it was accepted" in late.text
    admin.submit(mine.form("/2/dismiss"))
    last = admin.submit(mine.form("/3/retire"))
    assert "1 question short" in last.text and "No proposals are waiting" in last.text
    assert [row.version for row in stored(queue, bank_id=1)] == [2, 1, 2, 1]
    assert "Imported 4" in admin.get("/banks/1/authors").text


def test_a_schedule_heals(admin, queue):
    ailing_bank(queue)
    link = admin.get("/banks/1/healing").tree.xpath("//a[.='Heal on a schedule']/@href")[0]
    assert "Heal Biology" in admin.submit(admin.get(link).form("/schedules"), timezone="UTC").text
    with queue.database.write() as session:
        session.exec(update(Schedule).values(next_due=0))
    queue.sweep()
    run_job(queue, 1)
    assert len(proposed(queue)) == 3


def test_accepting_takes_the_right_to_approve(app, queue, api):
    ailing_bank(queue)
    heal(queue)
    with queue.database.write() as session:
        session.exec(update(Bank).values(shared=False))
    member = person(app, queue, "member")

    def statuses(number):
        actions = ("accept", "dismiss")
        return [member.api.post(f"/api/proposals/{number}/{each}").status_code for each in actions]

    assert statuses(1) == [404, 404] and member.api.get("/api/banks/1/proposals").status_code == 404
    for number, (right, expected) in enumerate(
        {"view": [403, 403], "edit": [403, 204], "approve": [204, 409]}.items(), 1
    ):
        api.post("/api/banks/1/members", json={"name": "member", "right": right})
        assert ("Accept for question" in member.get("/banks/1/healing").text) == (right == "approve")
        if right != "approve":
            assert member.post(f"/banks/1/proposals/{number}/accept").status == 403
        assert statuses(number) == expected
    (left,) = member.api.get("/api/banks/1/proposals").json["items"]
    assert (left["proposed"]["answer"], left["statistics"]["n"]) == ("x", 200)
    assert member.api.get("/api/banks/1/authors").json["origins"][0]["questions"] == 4
    assert api.get("/api/banks/9/authors").status_code == api.get("/api/banks/9/proposals").status_code == 404
