"""How the store and the queue scale. Each function returns its figures, with the targets that they have."""

import os
import pickle
import random
import re
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import psutil
from sqlalchemy import func, insert
from sqlmodel import Session, select

from benchmarks.figures import Figure, in_fresh_process
from benchmarks.textbooks import DEFAULT_FOLDER, chapter_path
from foilsmith.core.documents import Document
from foilsmith.core.generation import Batch, Request
from foilsmith.core.jobs import CheckSpec
from foilsmith.core.protocols import Embedder
from foilsmith.core.questions import Kind, Question
from foilsmith.core.repeats import answer_key
from foilsmith.core.settings import Settings
from foilsmith.formats.documents import read_document
from foilsmith.methods.gate.repeats import are_repeats
from foilsmith.storage import jobs
from foilsmith.storage.questions import NewQuestion, Scope, add_questions, with_answer_keys
from foilsmith.storage.tables import Chunk, Job
from foilsmith.tasks.exchange import import_questions
from foilsmith.tasks.queue import JobQueue
from foilsmith.worker import runner
from foilsmith.worker.handler import Outcome, Pipelines
from foilsmith.worker.pipelines import ModelPipelines
from tests.cluster import Cluster, ready, servers
from tests.scripted import ROOT, ScriptedPipelines, chapter
from tests.stocking import make_bank, stored, submit_generate

EXAMPLE = ROOT / "examples" / "restless-earth.md"
WORKERS = 16
# Supposed, and on the fast side: a core takes about 11 s for a chunk's five questions.
GPU_CHUNK_SECONDS = 0.5


@contextmanager
def _folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def _seconds_of(queue: JobQueue, job_ids: Sequence[int]) -> float:
    """Waits for jobs, and returns the time from the first one's acceptance to the last one's end."""
    for job_id in job_ids:
        while not queue.status(job_id).finished:
            time.sleep(1)
    ended = [queue.status(job_id).job for job_id in job_ids]
    if failed := [job.error for job in ended if job.state != "succeeded"]:
        raise RuntimeError(failed)
    return max(job.finished_at for job in ended) - min(job.created_at for job in ended)


# The store


class _TrivialChecks(ScriptedPipelines):
    """In its process, a check job's chunk does nothing but count itself."""

    def __init__(self) -> None:
        def count(_session: Session, job: Job) -> None:
            job.done += 1

        super().__init__()
        trivial, usual = (
            SimpleNamespace(run=lambda _: Outcome(count), conclude=lambda *_: None),
            runner._handler,
        )
        runner._handler = lambda job_type: trivial if job_type == "check" else usual(job_type)


def _trivial_job(queue: JobQueue, chunks: int) -> list[int]:
    with queue.database.write() as session:
        job = jobs.create_job(session, CheckSpec(question_set_id=1), "benchmark")
        job.total = chunks
        rows = [{"job_id": job.id, "lane": n, "payload": {"n": n}, "result": {}} for n in range(1, chunks)]
        session.connection().execute(insert(Chunk), rows)
    queue.dispatch()
    return [job.id]


def _generation_jobs(queue: JobQueue, chunks: int) -> list[int]:
    """Into one bank, with scripted models, so that all else that a real chunk does is counted."""
    bank_id, count = make_bank(queue), 5 * chunks // WORKERS
    texts = [chapter(count, f"part{'x' * number}") for number in range(WORKERS)]
    return [submit_generate(queue, [text], count, bank_id=bank_id) for text in texts]


def _processor_seconds(pid: int) -> float:
    server = psutil.Process(pid)
    return sum(server.cpu_times()[:4]) + sum(sum(child.cpu_times()[:2]) for child in server.children())


def store_rates(trivial_chunks: int = 2000, generation_chunks: int = 320) -> list[Figure]:
    """What PostgreSQL sustains, with fsync on, while it shares the processors with 16 workers and Redis."""
    figures = []
    loads = {"trivial": (_trivial_job, trivial_chunks), "generation": (_generation_jobs, generation_chunks)}
    with (
        servers(durable=True) as (postgres, _, urls),
        _folder() as folder,
        Cluster(folder, _TrivialChecks, **urls) as cluster,
    ):
        for worker in [cluster.start("worker") for _ in range(WORKERS)]:
            ready(worker)
        for name, (submit, size) in loads.items():
            before = _processor_seconds(postgres.process.pid)
            job_ids = submit(cluster.queue, size)
            seconds = _seconds_of(cluster.queue, job_ids)
            spent = _processor_seconds(postgres.process.pid) - before
            with cluster.queue.database.read() as session:
                chunks = session.exec(select(func.count()).where(Chunk.job_id >= job_ids[0])).one()
            figures += [
                Figure(f"{name} chunks a second", chunks / seconds),
                Figure(f"ms of PostgreSQL's processor time for a {name} chunk", 1000 * spent / chunks),
                Figure(f"GPU workers fed at the {name} rate", chunks / seconds * GPU_CHUNK_SECONDS),
            ]
        ((connections,),) = postgres.execute(
            "SELECT count(*) FROM pg_stat_activity WHERE application_name = 'foilsmith'"
        )
    return [*figures, Figure("connections for each worker", connections / WORKERS)]


# Repeats

_TERMS = 2000


def _invented(chance: random.Random, words: Sequence[str]) -> Question:
    """Its key is one of a fixed set of terms, so in a bank ten times the size ten times as many share it."""
    key = "term" + "".join("abcdefghij"[int(digit)] for digit in str(chance.randrange(_TERMS)))
    return Question(
        stem=f"Which {' '.join(chance.sample(words, 14))}?", answer=key, distractors=("a", "b", "c")
    )


def _check(queue: JobQueue, bank_id: int, question: Question, embedder: Embedder) -> float:
    """As generation does it: rewordings among those with its key, and exact repeats while it is stored."""
    started = time.perf_counter()
    with queue.database.read() as session:
        rivals = with_answer_keys(session, Scope(bank_id), [answer_key(question.answer)])
    are_repeats([(question, other) for other in rivals], embedder)
    with queue.database.write() as session:
        add_questions(session, Scope(bank_id), [NewQuestion(question)])
    return time.perf_counter() - started


def repeat_costs(embedder: Embedder | None = None, small: int = 10_000, checks: int = 150) -> list[Figure]:
    """The median cost of a new question against a bank ten times the size, each in a store of its own."""
    if embedder is None:
        from foilsmith.models.loading import load_models

        embedder = load_models(Settings().models, Settings().model_cache).embedder
    chance = random.Random(0)
    words = sorted(set(re.findall(r"\b[a-z]{4,}\b", EXAMPLE.read_text())) - {"least", "false", "except"})
    bank, figures = [_invented(chance, words) for _ in range(10 * small)], []
    with servers() as (postgres, _, _), _folder() as folder:
        for name in ("SQLite", "PostgreSQL"):
            queues, times = {}, {small: [], len(bank): []}
            for size in times:
                url = postgres.url(postgres.create_database()) if name == "PostgreSQL" else ""
                queue = queues[size] = JobQueue(Settings(home=folder / f"{name}{size}", database_url=url))
                import_questions(queue.database, make_bank(queue), bank[:size], approve=True)
            for _ in range(checks):  # in turns, so that a change in the machine's load falls on both alike
                for size, queue in queues.items():
                    times[size].append(_check(queue, 1, _invented(chance, words), embedder))
            for queue in queues.values():
                queue.database.close()
            few, many = map(statistics.median, times.values())
            figures += [
                Figure(f"milliseconds to check for repeats among {small:,} on {name}", 1000 * few),
                Figure(f"that cost among {len(bank):,} against {small:,} on {name}", many / few, most=3),
            ]
    return figures


# The queue

_WARM_UP = {Kind.CLOZE: 1, Kind.QUESTION: 1, Kind.FALSE_STATEMENT: 1, Kind.TRUE_STATEMENT: 1}


def _warm_pipelines() -> Pipelines:
    """Its models are loaded, so that no timing includes that."""
    pipelines = ModelPipelines(Settings())
    pipelines.generate([read_document(EXAMPLE.name, EXAMPLE.read_bytes())], Request(_WARM_UP), lambda: None)
    return pipelines


class _Noting:
    """A worker's pipelines, which write down what they are asked so that the same can be asked directly."""

    def __init__(self, folder: Path) -> None:
        self._pipelines, self._folder = _warm_pipelines(), folder

    def generate(
        self, documents: Sequence[Document], request: Request, checkpoint: Callable[[], None]
    ) -> Batch:
        # With no bank, the store's questions with a key are among those that the request holds.
        noted = documents, vars(request) | {"with_answer_keys": _no_questions}
        (self._folder / f"{time.time_ns()}.request").write_bytes(pickle.dumps(noted))
        return self._pipelines.generate(documents, request, checkpoint)


def _no_questions(_keys: Sequence[str]) -> list[Question]:
    return []


def _directly(folder: Path) -> float:
    calls = [pickle.loads(file.read_bytes()) for file in sorted(folder.glob("*.request"))]
    calls.sort(key=lambda call: call[0][0].name)  # each text is analysed once, whatever the worker did
    pipelines, started = _warm_pipelines(), time.perf_counter()
    made = sum(
        len(pipelines.generate(texts, Request(**asked), lambda: None).questions) for texts, asked in calls
    )
    return made / (time.perf_counter() - started)


def _through_the_queue(folder: Path, texts: Sequence[Document], count: int, workers: int) -> float:
    with Cluster(folder, partial(_Noting, folder), cache_dir=Settings().model_cache) as cluster:
        for worker in [cluster.start("worker") for _ in range(workers)]:
            ready(worker, seconds=1800)
        job_ids = [submit_generate(cluster.queue, [text], count) for text in texts]
        seconds = _seconds_of(cluster.queue, job_ids)
        return sum(len(stored(cluster.queue, job_id=each)) for each in job_ids) / seconds


def queue_ratios(chapters: Sequence[Path] = (), count: int = 10) -> list[Figure]:
    """Questions a second through one worker, through two, and from the first one's calls made directly.

    Each chapter is given twice, under two names, so that the work can be halved evenly.
    """
    if os.environ.get("OMP_NUM_THREADS") != "1":
        raise RuntimeError("Set OMP_NUM_THREADS=1, so that every process has one thread.")
    paths = chapters or [chapter_path(DEFAULT_FOLDER / "concepts-of-biology", number) for number in (6, 18)]
    texts = [read_document(copy + path.name, path.read_bytes()) for path in paths for copy in "ab"]
    with _folder() as first, _folder() as second:
        one = _through_the_queue(first, texts, count, workers=1)
        direct = in_fresh_process(_directly, first)
        two = _through_the_queue(second, texts, count, workers=2)
    return [
        Figure("questions a minute, called directly", 60 * direct),
        Figure("through the queue, against called directly", one / direct, least=0.9),
        Figure("two workers against one", two / one, least=1.7),
    ]
