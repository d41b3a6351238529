"""Changing schedules, and keeping equal ones out."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from foilsmith.core.jobs import CheckSpec, ReplenishSpec
from foilsmith.storage import accounts, members, schedules
from foilsmith.storage.errors import ConflictError
from foilsmith.web.pages.schedule_times import Times
from tests.services import on_both_backends
from tests.stocking import examples, question_set


def listed(queue):
    with queue.database.read() as session:
        return schedules.list_schedules(session)


def test_a_weekly_schedule_takes_any_days_and_can_be_changed(editor, queue, bank):
    form = editor.get("/schedules").form("/schedules")
    refused = editor.submit(form, repeat="weekly", weekdays=[], at="07:15")
    assert "at least one day" in refused.text and refused.form("/schedules").fields["at"] == "07:15"
    page = editor.submit(form, repeat="weekly", weekdays=["SAT", "WED"], at="07:15", timezone="Asia/Tokyo")
    (before,) = listed(queue)
    assert before.cron == "15 7 * * WED,SAT"

    form = editor.get(page.tree.xpath("//a[starts-with(., 'Change')]/@href")[0]).form("/schedules/1")
    assert "is changed" in editor.submit(form).text and listed(queue) == [before]
    assert "not a time zone" in editor.submit(form, timezone="Mars").text and listed(queue) == [before]
    editor.submit(form, repeat="monthly", day=15, at="23:59")
    (after,) = listed(queue)
    assert (after.cron, after.timezone) == (
        "59 23 15 * *",
        "Asia/Tokyo",
    ) and after.next_due != before.next_due


@pytest.mark.parametrize(
    ("cron", "repeat"),
    [
        ("0 6 * * *", "daily"),
        ("5 0 * * MON-FRI", "weekdays"),
        ("0 6 * * TUE,SUN", "weekly"),
        ("0 6 28 * *", "monthly"),
        *((cron, "cron") for cron in ("0 6 31 * *", "0 6 1 * MON", "*/5 * * * *", "0 6 * * 3", "0 6 * 9 *")),
    ],
)
def test_the_form_shows_an_expression_without_changing_it(cron, repeat):
    times = Times.of(cron, "UTC")
    assert (times.repeat, times.expression()) == (repeat, cron)


def test_the_api_changes_a_schedule_and_refuses_a_twin(api, bank):
    def add(cron, **fields):
        spec = {"type": "replenish", "bank_id": bank} | fields
        return api.post("/api/schedules", json={"cron": cron, "spec": spec}).status_code

    assert [add(cron) for cron in ("0 6 * * SUN", "00 6 * * 0", "0  6 * * 7", "0 7 * * SUN")] == [
        201,
        409,
        409,
        201,
    ]
    assert add("0 6 * * SUN", kinds=["cloze"]) == 201
    assert api.patch("/api/schedules/2", json={"cron": "0 6 * * sun", "enabled": False}).status_code == 409
    changed = api.patch("/api/schedules/2", json={"timezone": "Europe/Paris"}).json
    assert (changed["cron"], changed["timezone"], changed["enabled"]) == ("0 7 * * SUN", "Europe/Paris", True)


@on_both_backends
def test_equal_schedules_sent_at_once_make_one(queue, bank):
    with ThreadPoolExecutor(4) as pool:
        sent = [
            pool.submit(queue.schedule, ReplenishSpec(bank_id=bank), "0 6 * * *", "UTC", "ada")
            for _ in range(4)
        ]
    assert sum(isinstance(each.exception(), ConflictError) for each in sent) == 3 and len(listed(queue)) == 1


def test_someone_elses_private_schedule_is_no_twin(queue):
    spec = CheckSpec(question_set_id=question_set(queue, examples(2)))
    assert [queue.schedule(spec, "0 6 * * *", "UTC", author).id for author in ("ada", "bob")] == [1, 2]


def test_only_a_member_who_may_edit_changes_a_schedule(admin, editor, queue, bank):
    admin.post("/schedules", bank_id=bank, repeat="daily")
    with queue.database.write() as session:
        members.set_shared(session, bank, False)
    assert editor.get("/schedules/1").status == editor.post("/schedules/1", repeat="weekdays").status == 404
    with queue.database.write() as session:
        members.set_member(session, bank, accounts.account_named(session, "editor"), members.Right.VIEW)
    page = editor.get("/schedules")
    assert "Biology" in page.text and "Pause" not in page.text
    assert editor.get("/schedules/1").status == editor.post("/schedules/1", repeat="weekdays").status == 403
