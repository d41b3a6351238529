import json

from tests.stocking import make_bank, stored
from tests.worker.test_healing import ailing_bank


def test_a_bank_is_healed_and_each_proposal_decided(run, queue):
    ailing_bank(queue)
    result = run("heal --bank Biology")
    assert "Proposed a change to 3 questions" in result.stderr and "3 proposals waiting" in result.stderr
    assert "suspect-key: Check the key" in result.stdout and "* x\n" in result.stdout
    assert "- granite (new)" in result.stdout
    lines = run("heal list --bank Biology --json").stdout.splitlines()
    assert [json.loads(line)["remedy"] for line in lines] == ["key", "distractors", "question"]
    assert "no proposal 9" in run("heal accept 1 9", status=1).stderr
    assert stored(queue, bank_id=1)[0].version == 1
    run("heal accept 1")
    run("heal dismiss 2")
    assert "1 short of its targets" in run("heal retire 3").stderr
    assert [(row.version, row.state) for row in stored(queue, bank_id=1)[:3]] == [
        (2, "approved"),
        (1, "approved"),
        (2, "retired"),
    ]
    assert "Imported  4" in run("heal compare --bank Biology").stdout
    assert json.loads(run("heal compare --bank Biology --json").stdout)["origins"][0]["flagged"] == 3


def test_a_bank_without_results_says_so_and_can_be_scheduled(run, queue):
    make_bank(queue)
    assert "no results yet" in run("heal --bank Biology").stderr
    assert "20 students" in run("heal compare --bank Biology").stderr
    run("schedules add --heal --bank Biology", "0 6 * * *")
    assert "heal" in run("schedules").stdout
    run("schedules add --heal --retrain M --bank Biology", "0 6 * * *", status=2)
    run("heal --bank Biology accept 1", status=2)
