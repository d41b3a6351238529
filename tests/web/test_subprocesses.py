import os
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from urllib.parse import urlsplit
from urllib.request import urlopen

import psutil
import pytest
from flask import g
from sqlalchemy.exc import DBAPIError
from sqlmodel import text

from foilsmith.storage.errors import ConflictError
from foilsmith.web import files, subprocesses
from foilsmith.web.errors import DetailedError
from tests.stocking import make_bank
from tests.web.browsing import serving
from tests.web.clients import add_account, chapter_file, program, upload

ROWS = "stem,answer,distractor1\nCapital of France?,Paris,Lyon\n"


def process_id(_database):
    print("A library that talks.", flush=True)
    return os.getpid()


def read_hostile(_database, way):
    with subprocesses.reading("odd.docx", 100):
        hoard = b"x" * (400_000_000 if way == "memory" else 0)
        while way != "crash":
            sum(range(10**9), len(hoard))  # holds the interpreter lock, as a parser in C may
        os._exit(1)


def fail(database, error):
    if error is None:
        with database.read() as session:
            session.exec(text("SELECT * FROM nowhere"))
    raise error[0](*error[1:])


@pytest.fixture
def in_app(app, administrator):
    with app.app_context():
        g.account = administrator
        yield


@pytest.mark.parametrize(
    ("way", "limit", "value", "cause"),
    [
        ("time", "BASE_SECONDS", 0.2, "takes more than"),
        ("memory", "MAX_MEMORY", 350_000_000, "350 MB of memory"),
        ("crash", "BASE_SECONDS", 8, "failed"),
    ],
)
def test_a_reader_past_a_limit_is_killed_and_its_file_named(in_app, monkeypatch, way, limit, value, cause):
    monkeypatch.setattr(subprocesses, limit, value)
    subprocesses._stop_idle()
    child = subprocesses.on_uploads(process_id)
    with pytest.raises(subprocesses.UnreadableError, match=f"Reading odd.docx .*{cause}"):
        subprocesses.on_uploads(read_hostile, way)
    assert not psutil.pid_exists(child)


def test_an_error_comes_back_as_it_was_raised_and_the_child_lives_on(in_app):
    subprocesses._stop_idle()
    child = subprocesses.on_store(process_id)
    with pytest.raises(ConflictError, match="Taken"):
        subprocesses.on_store(fail, (ConflictError, "Taken."))
    with pytest.raises(DetailedError) as raised:
        subprocesses.on_store(fail, (DetailedError, "Bad.", ["row 2"]))
    assert (str(raised.value), raised.value.details) == ("Bad.", ["row 2"])
    with pytest.raises(DBAPIError, match="nowhere") as raised:
        subprocesses.on_store(fail, None)
    assert raised.value.orig
    with pytest.raises(RuntimeError, match="KeyError: 'bug'"):
        subprocesses.on_store(fail, (KeyError, "bug"))
    assert subprocesses.on_store(process_id) == child != os.getpid()


def test_a_child_that_died_while_idle_is_replaced(in_app):
    subprocesses._stop_idle()
    child = psutil.Process(subprocesses.on_store(process_id))
    child.kill()
    os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
    assert subprocesses.on_store(process_id) != child.pid


def test_no_upload_is_read_by_the_web_process_and_none_needs_a_worker(api, queue, monkeypatch):
    for reader in ("read_document", "read_questions", "corpora"):
        monkeypatch.setattr(files, reader, None)
    make_bank(queue)
    sent = {
        "sources": chapter_file(),
        "texts": chapter_file(name="corpus.txt"),
        "question-sets": upload(ROWS, "q.csv"),
        "banks/1/imports": upload(ROWS, "q.csv"),
    }
    answers = [api.post(f"/api/{path}", data={"file": file}).status_code for path, file in sent.items()]
    assert answers == [201, 201, 201, 200]


@pytest.mark.parametrize("path", ["sources", "texts", "question-sets", "banks/1/imports"])
def test_a_second_file_is_never_dropped_silently(api, queue, path):
    make_bank(queue)
    two = [upload(ROWS, "a.txt"), upload(ROWS, "b.txt")]
    assert api.post(f"/api/{path}", data={"file": two}).status_code == 422


def test_a_full_server_says_so_and_the_form_keeps_its_file(api, admin, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(subprocesses, "_admitted", threading.Semaphore(0))
        refused = api.post("/api/sources", data={"file": chapter_file()})
        page = admin.submit(admin.get("/").form("/"), files=chapter_file())
    assert (refused.status_code, refused.headers["Retry-After"], page.status) == (503, "10", 503)
    assert admin.submit(page.form("/")).address == "/jobs/1"


def test_one_accounts_uploads_leave_room_for_anothers(app, queue, administrator, api):
    other = program(app, queue, add_account(queue, "other"))
    with ThreadPoolExecutor() as pool, app.app_context():
        g.account = administrator
        with subprocesses._upload_slots.turn(), subprocesses._upload_slots.turn():
            own, others = (
                pool.submit(client.post, "/api/sources", data={"file": chapter_file()})
                for client in (api, other)
            )
            assert others.result(120).status_code == 201 and not own.done()
        assert own.result(120).status_code == 201


def test_idle_connections_keep_nobody_out(home):
    with serving(home, "--workers", "0") as link, ExitStack() as stack:
        address = urlsplit(link)
        for _ in range(450):
            stack.enter_context(socket.create_connection((address.hostname, address.port)))
        assert stack.enter_context(urlopen(f"http://{address.netloc}/healthz", timeout=60)).status == 200
