def test_a_schedule_is_changed_and_has_no_twin(run):
    run("generate cells.md -n 2 --bank Cells")
    run("targets 5 --bank Cells")
    run("schedules add --bank Cells --timezone UTC", "0 6 * * MON")
    assert "already" in run("schedules add --bank Cells --timezone UTC", "0 6 * * 1", status=1).stderr
    assert "Give CRON" in run("schedules change 1", status=2).stderr
    assert "07:30" in run("schedules change 1", "30 7 * * THU").stderr
    run("schedules change 1 --timezone Asia/Tokyo")
    assert all(words in run("schedules").stdout for words in ("30 7 * * THU", "Asia/Tokyo"))
