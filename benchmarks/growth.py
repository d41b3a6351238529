"""A whole textbook against one of its chapters, each as a job."""

import os
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.figures import Figure, peak_memory
from benchmarks.scaling import EXAMPLE
from benchmarks.textbooks import DEFAULT_FOLDER, chapter_path
from foilsmith.core.documents import count_words
from foilsmith.core.settings import Settings
from foilsmith.formats.documents import read_document
from foilsmith.tasks.queue import JobQueue
from foilsmith.worker.handler import Pipelines
from foilsmith.worker.pipelines import ModelPipelines
from tests.scripted import run_job
from tests.stocking import submit_generate

WORDS_A_QUESTION = 1700


class _Cost(NamedTuple):
    words: int
    asked: int
    made: int
    seconds: float  # of processor time
    gigabytes: float


def _cost(queue: JobQueue, pipelines: Pipelines, files: Sequence[Path], count: int | None = None) -> _Cost:
    """Of reading the files as one, and asking for questions in proportion to its length."""
    with peak_memory() as peak:
        started = time.process_time()
        text = read_document(files[0].name, b"\n\n".join(file.read_bytes() for file in files))
        words = sum(count_words(block.text) for block in text.blocks)
        count = count or round(words / WORDS_A_QUESTION)
        job = run_job(queue, submit_generate(queue, [text], count), pipelines).job
        seconds = time.process_time() - started
    if job.state != "succeeded":
        raise RuntimeError(job.error)
    return _Cost(words, count, job.done, seconds, peak.gigabytes)


def textbook_growth(book: Path = DEFAULT_FOLDER / "concepts-of-biology", number: int = 19) -> list[Figure]:
    """The chapter is the one nearest to the mean length."""
    import torch

    torch.set_num_threads(min(2, os.cpu_count() or 1))  # only so that it ends sooner
    pipelines = ModelPipelines(Settings())
    with tempfile.TemporaryDirectory() as home:
        queue = JobQueue(Settings(home=Path(home), database_url="", broker_url=""))
        _cost(queue, pipelines, [EXAMPLE], 4)  # loads the models
        chapter = _cost(queue, pipelines, [chapter_path(book, number)])
        whole = _cost(queue, pipelines, sorted((book / "chapters").glob("*.md")))
        queue.database.close()
    size = whole.words / chapter.words
    return [
        Figure(f"seconds for {chapter.asked} questions from {chapter.words:,} words", chapter.seconds),
        Figure(f"seconds for {whole.asked} questions from {whole.words:,} words", whole.seconds),
        Figure("questions made from the book", whole.made, least=whole.asked),
        Figure("the book's work, in chapters", size, least=10),
        Figure("time for each word, book against chapter", whole.seconds / chapter.seconds / size, most=1.25),
        Figure("peak memory, book against chapter", whole.gigabytes / chapter.gigabytes, most=1.25),
    ]
