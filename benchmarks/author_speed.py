"""How busy one job keeps a chat server, and what killing its worker costs. The server is a slow mock."""

import json
import random
import subprocess
import sys
import tempfile
import threading
import time
import zlib
from collections import Counter
from pathlib import Path

from benchmarks.figures import Figure, default_environment
from tests.models.chat.mock_server import MODEL, serving
from tests.scripted import sentences

QUESTIONS, SLOTS, CALL_SECONDS = 1000, 32, 2
_FAULTY_SHARE = 0.1  # of first drafts, whose key is wrong


def _spoil(draft, task):
    faulty = task == "write" and random.Random(zlib.crc32(draft["key"].encode())).random() < _FAULTY_SHARE
    return draft | {"key": f"no{draft['key']}"} if faulty else draft


def _job(kill_after=None):
    """When each call began and ended, how many were sent twice, and how many questions were made."""
    spans, halfway = [], threading.Event()
    with serving() as server, tempfile.TemporaryDirectory() as folder:

        def say(request):
            began, reply = time.monotonic(), server.tutor(request)
            time.sleep(max(0, began + CALL_SECONDS - time.monotonic()))
            spans.append((began, time.monotonic()))
            if len(spans) == kill_after:
                halfway.set()
            return reply

        server.say, server.tutor.spoil = say, _spoil
        Path(folder, "book.md").write_text("\n\n".join(sentences(6 * QUESTIONS)))
        chat = {"URL": server.url, "MODEL": MODEL, "CONCURRENCY": str(SLOTS)}
        environment = default_environment(folder)
        environment |= {f"FOILSMITH_CHAT__{name}": value for name, value in chat.items()}

        def start(*arguments):
            command = [sys.executable, "-m", "foilsmith", *arguments]
            return subprocess.Popen(
                command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            )

        job = start("generate", str(Path(folder, "book.md")), "-n", str(QUESTIONS), "--format", "jsonl")
        if kill_after:
            halfway.wait(600)
            job.kill()
            job.wait()
            start("jobs", "watch", "1").communicate()
            job = start("jobs", "export", "1", "--format", "jsonl")
        made = len(job.communicate()[0].splitlines())
        repeated = sum(times - 1 for times in Counter(map(json.dumps, server.requests)).values())
    return spans, repeated, made


def author_ratios():
    spans, _, made = _job()
    wall = max(end for _, end in spans) - min(began for began, _ in spans)
    killed_spans, repeated, resumed = _job(kill_after=len(spans) // 2)
    return [
        Figure("questions made", made, least=QUESTIONS),
        Figure("calls for each question", len(spans) / made, most=1),
        Figure(
            f"share of {SLOTS} slots busy, first call to last", len(spans) * CALL_SECONDS / wall / SLOTS, 0.85
        ),
        Figure("questions made by a job whose worker was killed halfway", resumed, least=QUESTIONS),
        Figure("calls that it sent twice", repeated, most=SLOTS),
        Figure("calls that it sent beyond the other job's", len(killed_spans) - len(spans), most=SLOTS),
    ]
