"""Page times with 10,000 and 100,000 questions in a bank, 50 clients polling, and one bulk action.

Usage: python -m benchmarks.web_scale [pages | polling | bulk]. It exits with 1 if a target is missed.
"""

import http.client
import itertools
import random
import statistics
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from urllib.parse import urlsplit

from flask.testing import FlaskClient

from foilsmith.core.jobs import GenerateSpec, JobState
from foilsmith.core.questions import GENERATED_KINDS, Level, Question
from foilsmith.core.settings import Settings
from foilsmith.formats.documents import read_document
from foilsmith.storage import accounts, banks, jobs, review, sources, tokens
from foilsmith.storage.questions import NewQuestion, Scope, add_questions
from foilsmith.storage.search import QuestionFilter
from foilsmith.storage.tables import QuestionState
from foilsmith.tasks.queue import JobQueue
from foilsmith.web.app import create_app
from tests.web.browsing import CHAPTER, serving

PARTS = ["pages", "polling", "bulk"]
SMALL, LARGE = 10_000, 100_000
MAX_RATIO = 2
ROUNDS = 30
CLIENTS = 50
POLL_SECONDS = 1.5  # as the pages do
TOPICS = 100
BATCH = 500
WORDS = [f"word{rank}" for rank in range(1, 5001)]
ZIPF = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
STATES = [QuestionState.APPROVED] * 7 + [QuestionState.DRAFT] * 2 + [QuestionState.RETIRED]

PAGES = {
    "List": "/review?bank_id=1",
    "List, last page": "/review?bank_id=1&after={near_end}",
    "List, drafts of a topic": "/review?bank_id=1&state=draft&topic=Topic+7&limit=10",
    "List, flagged (none)": "/review?bank_id=1&state=approved&flagged=true",
    "List, a category": "/review?bank_id=1&category=Topic+7",
    "List, drafts of a level": "/review?bank_id=1&state=draft&level=apply",
    "List, level, difficulty and points": "/review?bank_id=1&level=apply&difficulty=hard&points=2",
    "List, an objective": "/review?bank_id=1&objective=Objective+7",
    "List, worth one point": "/review?bank_id=1&points=1",
    "Search, commonest word": "/review?bank_id=1&search=word1",
    "Search, rare word": "/review?bank_id=1&search=zircon",
    "Search, common and rare word": "/review?bank_id=1&search=word1+zircon",
    "Search, common word in a topic": "/review?bank_id=1&search=word1&topic=Topic+7",
    "Search, common word, flagged (none)": "/review?bank_id=1&search=word1&flagged=true",
    "Search, no match": "/review?bank_id=1&search=absent",
    "Status of all banks": "/banks",
    "Status of the bank": "/banks/1",
    "Status of the job that made them": "/jobs/1",
    "API list": "/api/questions?bank_id=1",
    "API search": "/api/questions?bank_id=1&search=word1",
    "API bank status": "/api/banks/1",
}


def invent(number: int, size: int, chance: random.Random) -> NewQuestion:
    words = chance.choices(WORDS, cum_weights=ZIPF, k=14)
    if number % (size // 10) == 0:
        words.append("zircon")  # in ten questions, whatever the size
    answer, *distractors = chance.sample(WORDS, 4)
    kind, topic = chance.choice(GENERATED_KINDS), f"Topic {chance.randrange(TOPICS)}"
    stem = f"{' '.join(words)} {number}?"
    question = Question(
        stem=stem,
        answer=answer,
        distractors=tuple(distractors),
        kind=kind,
        topic=topic,
        level=chance.choice(list(Level)),
        objective=f"Objective {chance.randrange(TOPICS)}",
        difficulty=chance.choice(["easy", "hard"]),
        points=chance.choice([None, 2, 3]),
    )
    return NewQuestion(question)


def stocked(home: Path, size: int) -> tuple[JobQueue, FlaskClient]:
    """A store with one bank of `size` questions, and a client that is signed in to it."""
    queue, chance = JobQueue(Settings(home=home, database_url="", broker_url="")), random.Random(0)
    with queue.database.write() as session:
        bank = banks.create_bank(session, "Large")
        sources.add_source(session, read_document(CHAPTER.name, CHAPTER.read_bytes()), bank.id)
        job = jobs.create_job(session, GenerateSpec(bank_id=bank.id, count=size), "benchmark")
        job.done = job.total = size
        jobs.close_job(session, job, JobState.SUCCEEDED)
        account = accounts.create_account(session, "benchmark", "never typed in", accounts.Role.EDITOR)
        secret = tokens.issue_sign_in(session, account)
    for start, state in zip(range(0, size, BATCH), itertools.cycle(STATES)):
        batch = [invent(number, size, chance) for number in range(start, start + BATCH)]
        with queue.database.write() as session:
            add_questions(session, Scope(bank.id, job.id), batch, state=state)
    client = create_app(queue.settings).test_client()
    with client.session_transaction() as cookie:
        cookie["sign_in"] = secret
    return queue, client


def time_pages(clients: dict[int, FlaskClient]) -> bool:
    print(f"| Page | {SMALL:,} | {LARGE:,} | Ratio |\n|---|--:|--:|--:|")
    ratios = []
    for name, address in PAGES.items():
        times: dict[int, list[float]] = {size: [] for size in clients}
        # In turns, so that a change in the machine's load falls on both alike.
        for _, (size, client) in itertools.product(range(ROUNDS), clients.items()):
            started = time.perf_counter()
            response = client.get(address.format(near_end=size - 50))
            times[size].append(time.perf_counter() - started)
            assert response.status_code == 200, (address, response.status)
        small, large = (1000 * statistics.median(times[size]) for size in (SMALL, LARGE))
        ratios.append(large / small)
        print(f"| {name} | {small:.1f} ms | {large:.1f} ms | {ratios[-1]:.2f} |", flush=True)
    return max(ratios) <= MAX_RATIO


def poll_during_a_job(queue: JobQueue, client: FlaskClient) -> bool:
    cookie = client.get_cookie(client.application.config["SESSION_COOKIE_NAME"])
    assert cookie
    headers = {"Cookie": f"{cookie.key}={cookie.value}"}
    answers: list[tuple[str, float]] = []
    ended = threading.Event()

    def poll(server: str, address: str, delay: float) -> None:
        connection = http.client.HTTPConnection(server, timeout=30)
        while not ended.wait(delay):
            delay, started = POLL_SECONDS, time.perf_counter()
            try:
                connection.request("GET", address, headers=headers)
                with connection.getresponse() as response:
                    response.read()
                outcome = str(response.status)
            except (OSError, http.client.HTTPException) as error:
                outcome = type(error).__name__
                connection.close()
            answers.append((outcome, time.perf_counter() - started))

    with serving(queue.settings.home, FOILSMITH_CACHE_DIR=str(Settings().model_cache)) as link:
        job, started = queue.submit(GenerateSpec(bank_id=1, count=20), "benchmark"), time.monotonic()
        addresses = itertools.cycle((f"/jobs/{job.id}", f"/api/jobs/{job.id}"))
        pollers = [
            threading.Thread(
                target=poll, args=(urlsplit(link).netloc, next(addresses), POLL_SECONDS * n / CLIENTS)
            )
            for n in range(CLIENTS)
        ]
        try:
            for poller in pollers:
                poller.start()
            while not (status := queue.status(job.id)).finished:
                time.sleep(1)
        finally:
            ended.set()
            for poller in pollers:
                poller.join()
        seconds = time.monotonic() - started
    outcomes, times = Counter(outcome for outcome, _ in answers), [1000 * took for _, took in answers]
    print(f"The job {status.job.state} with {status.job.done} questions in {seconds:.0f} s.")
    print(f"{CLIENTS} clients made {len(answers):,} requests: {dict(outcomes)}.")
    median, slow = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    print(f"Median {median:.0f} ms, 95th percentile {slow:.0f} ms, slowest {max(times):.0f} ms.")
    return set(outcomes) == {"200"} and status.job.state == JobState.SUCCEEDED


def reject_everything(queue: JobQueue) -> None:
    """Meanwhile another writer asks for the lock three times a second."""
    waits, started, used = [], time.perf_counter(), time.process_time()
    with ThreadPoolExecutor() as pool:
        bulk = pool.submit(
            review.set_matching_states, queue.database, QuestionFilter(1), QuestionState.REJECTED, "benchmark"
        )
        while not wait([bulk], 0.3).done:
            asked = time.perf_counter()
            with queue.database.write() as session:
                banks.set_target(session, 1, None)
            waits.append(time.perf_counter() - asked)
    seconds, processor = time.perf_counter() - started, time.process_time() - used
    print(f"Rejected {bulk.result().changed:,} in {seconds:.0f} s, or {processor:.0f} s of processor time.")
    print(f"Another writer waited {max(waits):.1f} s at most.")


def main(parts: list[str]) -> int:
    if not set(parts) <= set(PARTS):
        sys.exit(__doc__)
    met = []
    with tempfile.TemporaryDirectory() as folder:
        queue, client = stocked(Path(folder, "large"), LARGE)
        if "pages" in parts:
            met.append(time_pages({SMALL: stocked(Path(folder, "small"), SMALL)[1], LARGE: client}))
        if "polling" in parts:
            met.append(poll_during_a_job(queue, client))
        if "bulk" in parts:
            reject_everything(queue)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or PARTS))
