import os
import stat

import pytest

from foilsmith.storage import replies, tokens
from foilsmith.storage.accounts import Purpose
from foilsmith.tasks.broker import top_up
from tests.services import on_embedded
from tests.web.clients import add_account


def test_jobs_and_documents_are_listed_and_deleted(run, queue):
    for seed in (1, 2, 3):
        run(f"generate cells.md -n 2 --seed {seed}")
    with queue.database.write() as session:
        session.add(replies.StoredReply(job_id=1, request="a", text="", tokens=1200))
    assert "1 call, 1,200 tokens" in run("jobs show 1").stdout and "Chat" not in run("jobs show 2").stdout
    assert run("jobs").stdout.count("cells.md") == 3
    run("jobs delete 1")
    assert "There is no job 1" in run("jobs delete 1", status=1).stderr
    assert run("documents").stdout.splitlines()[1].split() == ["source-1", "cells.md", "2", "3"]
    assert "such as source-3" in run("documents delete 1 --yes", status=1).stderr
    assert "with 2 jobs" in run("documents delete source-1 --yes").stderr
    assert run("documents").stdout == run("jobs").stdout == ""


def test_a_jobs_questions_are_moved_to_a_bank(run):
    run("complete bank.csv -o out.jsonl")
    assert "Added 2 questions" in run("jobs move 1 --bank Rocks").stderr


def test_a_bank_is_shared_until_it_is_given_members(run, queue):
    add_account(queue, "Ada")
    run("banks create Exam")
    assert "shared with every account" in run("banks members Exam").stdout
    shown = run("banks members Exam --private --add ada edit").stdout
    assert "private" in shown and shown.split()[-2:] == ["Ada", "edit"]
    assert "no account named" in run("banks members Exam --shared --remove bob", status=1).stderr
    assert "private" in run("banks members Exam --remove ada").stdout


def test_resetting_a_password_revokes_the_accounts_tokens(run, queue, monkeypatch):
    add_account(queue, "ada")
    secret = run("users token ada").stdout.strip()
    assert tokens.identify(queue.database, secret, Purpose.API)
    monkeypatch.setattr("foilsmith.cli.users._ask_password", lambda: "another long phrase")
    run("users reset-password ada")
    assert tokens.identify(queue.database, secret, Purpose.API) is None


@on_embedded
@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
def test_the_database_and_the_broker_are_for_their_owner_alone(home, request):
    home.chmod(0o755)
    before = os.umask(0o022)
    try:
        top_up(request.getfixturevalue("queue").celery, lambda _: [1])
    finally:
        os.umask(before)
    modes = {file.name: stat.S_IMODE(file.stat().st_mode) for file in home.glob("*.db*")}
    assert {"foilsmith.db", "foilsmith.db-wal", "broker.db"} <= set(modes) and set(modes.values()) == {0o600}
