"""Page times while a server reads hostile files, imports, exports and changes questions in bulk.

Eight of each are under way throughout, beside 400 idle connections. No worker is alive.
Usage: python -m benchmarks.web_load [QUESTIONS]. It exits with 1 if a target is missed.
"""

import io
import json
import random
import socket
import statistics
import sys
import tempfile
import threading
import time
import zipfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import docx
from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

from benchmarks.web_scale import invent, stocked
from foilsmith.storage import accounts, banks, tokens
from tests.web.browsing import CHAPTER, serving

AT_ONCE = 8
IDLE_CONNECTIONS = 400
QUESTIONS = 20_000
MAX_RATIO = 5
ROUNDS = 60
PAUSE_SECONDS = 0.05
PAGES = ("/healthz", "/", "/banks/1", "/review?bank_id=1", "/api/questions?bank_id=1")

Request = tuple[str, str, bytes]  # the path, the content type and the body


def empty_paragraphs() -> bytes:
    """A Word file of a few hundred kilobytes that unpacks to ten million paragraphs."""
    plain, padded = io.BytesIO(), io.BytesIO()
    docx.Document().save(plain)
    with zipfile.ZipFile(plain) as old, zipfile.ZipFile(padded, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"<w:body>", b"<w:body>" + b"<w:p/>" * 10_000_000))
    return padded.getvalue()


def upload(path: str, name: str, data: bytes) -> Request:
    boundary, body = encode_multipart({"file": FileStorage(io.BytesIO(data), name)})
    return path, f"multipart/form-data; boundary={boundary}", body


def post(path: str, **fields: object) -> Request:
    return path, "application/json", json.dumps(fields).encode()


def heavy_requests(size: int) -> dict[tuple[str, int], list[Request]]:
    """By what they are, and the status that they should get."""
    hostile, chance = empty_paragraphs(), random.Random(1)
    lines = [invent(n, size, chance).question.model_dump_json(exclude_defaults=True) for n in range(size)]
    numbers = range(AT_ONCE)
    return {
        ("Hostile Word file", 422): [upload("/api/sources", "empty.docx", hostile) for _ in numbers],
        (f"Import of {size // AT_ONCE:,}", 200): [
            upload("/api/banks/2/imports", "bank.jsonl", "\n".join(lines[n::AT_ONCE]).encode())
            for n in numbers
        ],
        (f"Export from {size:,}", 200): [
            post("/api/banks/1/exports", states=["approved", "draft"], allow_partial=True) for _ in numbers
        ],
        (f"Bulk action on {size:,}", 200): [
            post("/api/questions/states", state=("draft", "approved")[n % 2], matching={"bank_id": 1})
            for n in numbers
        ],
    }


def send(server: str, headers: dict[str, str], path: str, body: bytes | None = None) -> tuple[int, float]:
    started = time.perf_counter()
    with closing(HTTPConnection(server, timeout=900)) as connection:
        connection.request("GET" if body is None else "POST", path, body, headers)
        with connection.getresponse() as response:
            while response.read(2**20):
                pass
    return response.status, time.perf_counter() - started


def time_pages(server: str, headers: dict[str, str], rounds: int) -> dict[str, list[float]]:
    times: dict[str, list[float]] = defaultdict(list)
    for _ in range(rounds):
        for page in PAGES:
            status, seconds = send(server, headers, page)
            assert status == 200, (page, status)
            times[page].append(1000 * seconds)
            time.sleep(PAUSE_SECONDS)
    return times


def percentile_95(times: list[float]) -> float:
    return statistics.quantiles(times, n=20, method="inclusive")[-1]


def compare(idle: dict[str, list[float]], loaded: dict[str, list[float]]) -> bool:
    print("| Page | Idle | Loaded | Ratio | 95th percentile, idle | Loaded | Ratio | Slowest |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    ratios = []
    for page in PAGES:
        cells = []
        for measure in (statistics.median, percentile_95):
            before, during = measure(idle[page]), measure(loaded[page])
            ratios.append(during / before)
            cells += [f"{before:.1f} ms", f"{during:.1f} ms", f"{ratios[-1]:.1f}"]
        print(f"| `{page}` | {' | '.join(cells)} | {max(loaded[page]):.0f} ms |")
    return max(ratios) <= MAX_RATIO


def main(size: int) -> int:
    heavy, timed = heavy_requests(size), threading.Event()
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        queue, client = stocked(Path(folder), size)
        with queue.database.write() as session:
            banks.create_bank(session, "Imported")
            _, secret = tokens.issue_api_token(session, accounts.account_named(session, "benchmark"), "load")
        cookie = client.get_cookie(client.application.config["SESSION_COOKIE_NAME"])
        assert cookie
        headers = {"Cookie": f"{cookie.key}={cookie.value}", "Authorization": f"Bearer {secret}"}
        address = urlsplit(stack.enter_context(serving(Path(folder), "--workers", "0")))

        def submit(request: Request) -> tuple[int, float]:
            path, content_type, body = request
            return send(address.netloc, headers | {"Content-Type": content_type}, path, body)

        def repeat(request: Request) -> list[tuple[int, float]]:
            answers = [submit(request)]
            while not timed.is_set():
                answers.append(submit(request))
            return answers

        assert submit(upload("/api/sources", CHAPTER.name, CHAPTER.read_bytes()))[0] == 201
        time_pages(address.netloc, headers, 2)  # templates are compiled on first use
        idle = time_pages(address.netloc, headers, ROUNDS)
        for _ in range(IDLE_CONNECTIONS):
            stack.enter_context(socket.create_connection((address.hostname, address.port)))
        send(address.netloc, headers, PAGES[0])  # answered once they have all been accepted
        pool = stack.enter_context(ThreadPoolExecutor(AT_ONCE * len(heavy)))
        stack.callback(timed.set)
        sent = {kind: [pool.submit(repeat, each) for each in requests] for kind, requests in heavy.items()}
        loaded = time_pages(address.netloc, headers, ROUNDS)
    met = compare(idle, loaded)
    for (name, expected), futures in sent.items():
        statuses, seconds = zip(*(answer for each in futures for answer in each.result()), strict=True)
        print(f"{name}: {dict(Counter(statuses))}, answered in {min(seconds):.1f} to {max(seconds):.1f} s.")
        met &= set(statuses) == {expected}
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else QUESTIONS))
