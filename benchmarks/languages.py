"""Yield of `generate` from three articles at a time in each language, and a sample to read by the rubric.

python -m benchmarks.languages PROSE OUT [--tuned]

PROSE has the folders ru, zh-hans and zh-hant, with one Markdown file an article: XQuAD's 48 Wikipedia
extracts in the first two, and 50 of DRCD's in the third.
"""

import argparse
import io
import random
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from foilsmith.core.documents import Document
from foilsmith.core.jobs import GenerateSpec
from foilsmith.core.languages import require_language
from foilsmith.core.questions import Kind, Question
from foilsmith.core.settings import Settings
from foilsmith.formats.documents import read_document
from foilsmith.formats.questions import read_questions
from foilsmith.methods.flaws import guessing_scores
from foilsmith.methods.multilingual.analysers import grammar_of
from foilsmith.methods.multilingual.facts import Facts
from foilsmith.methods.multilingual.source import AnalysedSource
from foilsmith.models.loading import load_models
from foilsmith.storage.sources import add_source
from foilsmith.tasks.exchange import export_job
from foilsmith.tasks.queue import JobQueue
from foilsmith.worker.pipelines import ModelPipelines
from foilsmith.worker.runner import run_until_done

ASKED = 10
SAMPLE = 30
SEED = 2
# The rules were developed on these, and on the first 18 of DRCD's.
TUNED = (
    "amazon-rainforest apollo-program chloroplast civil-disobedience construction doctor-who "
    "economic-inequality force fresno-california genghis-khan harvard-university huguenot immune-system "
    "islamism kenya nikola-tesla oxygen packet-switching prime-number rhine sky-united-kingdom teacher "
    "victoria-and-albert-museum warsaw"
)
TUNED_DRCD = 18


def generate(queue: JobQueue, pipelines: ModelPipelines, documents: Sequence[Document]) -> list[Question]:
    with queue.database.write() as session:
        source_ids = [add_source(session, document).id for document in documents]
    job = queue.submit(GenerateSpec(source_ids=source_ids, count=ASKED), "benchmark")
    run_until_done(queue, job.id, pipelines, lambda status: None)
    stream = io.BytesIO()
    export_job(queue.database, job.id, stream, "jsonl", "benchmark")
    return list(read_questions("made.jsonl", stream.getvalue()).questions)


def poorest(documents: Sequence[Document], code: str, settings: Settings) -> list[Document]:
    """The three with the fewest sentences that have something to ask for."""
    language = require_language(code)
    embedder = load_models(settings.models, settings.model_cache).of(language).embedder

    def supply(document: Document) -> int:
        facts = Facts(AnalysedSource([document], embedder, grammar_of(language)))
        return len({blank.sentence.text for blank in facts.blanks})

    return sorted(documents, key=supply)[:3]


def measure(folder: Path, out: Path, tuned: bool, queue: JobQueue, pipelines: ModelPipelines) -> None:
    paths = sorted(folder.glob("*.md"))
    documents = [read_document(path.name, path.read_bytes()) for path in paths]
    chosen = [
        document
        for place, (path, document) in enumerate(zip(paths, documents, strict=True))
        if (place < TUNED_DRCD if folder.name == "zh-hant" else path.stem in TUNED.split()) == tuned
    ]
    random.Random(SEED).shuffle(chosen)
    started = time.process_time()
    runs = [generate(queue, pipelines, chosen[first : first + 3]) for first in range(0, len(chosen) - 2, 3)]
    seconds = (time.process_time() - started) / len(runs)
    made = [question for run in runs for question in run]
    keys = [question.answer for question in made if question.kind is Kind.CLOZE]
    print(f"{folder.name}: {sum(len(run) == ASKED for run in runs)} of {len(runs)} sets give {ASKED}")
    print(
        f"  {dict(Counter(str(question.kind) for question in made))}, {seconds:.0f} processor seconds a set"
    )
    print(f"  Cloze keys that are numbers: {sum(key[0].isdigit() for key in keys) / len(keys):.0%}")
    print(f"  Always the longest option: {guessing_scores(made)['always the longest']:.0%}")
    sample = random.Random(SEED).sample(made, min(SAMPLE, len(made)))
    for name, questions in ((folder.name, made), (f"{folder.name}-sample", sample)):
        lines = "".join(question.model_dump_json() + "\n" for question in questions)
        (out / f"{name}.jsonl").write_text(lines, encoding="utf-8")
    hardest = poorest(documents, folder.name, Settings())
    print(
        f"  The poorest three of all {len(documents)}: {len(generate(queue, pipelines, hardest))}", flush=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prose", type=Path)
    parser.add_argument("out", type=Path, help="a folder for the questions and the samples")
    parser.add_argument("--tuned", action="store_true", help="use the articles that the rules were made on")
    parser.add_argument("--languages", nargs="+", default=["ru", "zh-hans", "zh-hant"])
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        settings = Settings(home=Path(home), cache_dir=Settings().model_cache)
        queue, pipelines = JobQueue(settings), ModelPipelines(settings)
        for name in arguments.languages:
            measure(arguments.prose / name, arguments.out, arguments.tuned, queue, pipelines)
        queue.database.close()


if __name__ == "__main__":
    main()
