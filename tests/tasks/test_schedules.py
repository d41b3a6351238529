from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import pytest

from foilsmith.core.errors import InputError
from foilsmith.core.jobs import ReplenishSpec
from foilsmith.storage import jobs, schedules
from foilsmith.storage.database import now
from foilsmith.storage.tables import Schedule
from tests.scripted import chapter, run_job
from tests.services import on_both_backends
from tests.stocking import bank_status, make_bank

WEEK = 7 * 24 * 3600


@pytest.fixture
def overdue(queue):
    """A yearly schedule whose last three times were missed."""
    bank_id = make_bank(queue, documents=[chapter(9)], target=4)
    schedule = queue.schedule(ReplenishSpec(bank_id=bank_id), "0 6 1 1 *", "Europe/Paris", "ada")
    with queue.database.write() as session:
        session.get(Schedule, schedule.id).next_due = now(session) - 160 * WEEK
    return schedule


def all_jobs(queue):
    with queue.database.read() as session:
        return jobs.list_jobs(session).items


@on_both_backends
def test_downtime_is_caught_up_once_however_many_sweepers_run(queue, overdue):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda _: queue.sweep(), range(12)))
    (job,) = all_jobs(queue)
    run_job(queue, job.id)
    assert bank_status(queue, overdue.bank_id).overall.live == 4
    assert len(all_jobs(queue)) == 1


@on_both_backends
def test_a_sweeper_that_read_the_schedule_before_another_fired_it_fires_nothing(queue, overdue):
    with queue.database.read() as session:
        (seen,) = schedules.due_schedules(session)
    queue.sweep()
    with queue.database.write() as session:
        assert schedules.fire_schedule(session, seen) is None


@on_both_backends
def test_a_paused_schedule_neither_fires_nor_catches_up(queue, overdue):
    for enabled in (False, True):
        with queue.database.write() as session:
            schedules.set_enabled(session, overdue.id, enabled)
        queue.sweep()
    assert all_jobs(queue) == []


@pytest.mark.parametrize(
    ("cron", "after", "due"),
    [
        ("0 6 * * MON", "2027-01-01T00:00Z", "2027-01-04T05:00Z"),
        ("0 6 * * MON", "2027-07-01T00:00Z", "2027-07-05T04:00Z"),
        ("30 2 * * *", "2027-03-27T12:00Z", "2027-03-28T01:00Z"),  # the clocks skip 02:30
        ("30 2 * * *", "2027-10-31T00:30:01Z", "2027-11-01T01:30Z"),  # the clocks repeat it
        ("30 2 * * *", "2027-10-31T01:10Z", "2027-11-01T01:30Z"),
    ],
)
def test_times_are_local(cron, after, due):
    found = schedules.next_due(cron, "Europe/Paris", datetime.fromisoformat(after).timestamp())
    assert found == datetime.fromisoformat(due).timestamp()


@pytest.mark.parametrize(
    ("cron", "zone", "cause"),
    [
        ("daily", "UTC", "not a cron expression"),
        ("61 * * * *", "UTC", "bad minute"),
        ("* * * * * *", "UTC", "not a cron expression"),
        ("0 0 30 2 *", "UTC", "0 0 30 2"),
        ("0 6 * * *", "Paris", "not a time zone"),
        ("0 6 * * *", "Europe", "not a time zone"),
        ("0 6 * * *", "../UTC", "not a time zone"),
    ],
)
def test_a_bad_schedule_is_refused(cron, zone, cause):
    with pytest.raises(InputError, match=cause):
        schedules.next_due(cron, zone, 0)
