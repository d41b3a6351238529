"""The fast inference path against the same pipeline run one item at a time in fp32.

python -m benchmarks.speed [CHAPTER]
"""

import argparse
import multiprocessing
import resource
import sys
import time
from pathlib import Path

from benchmarks.textbooks import DEFAULT_FOLDER, chapter_path
from foilsmith.core.generation import Request
from foilsmith.core.protocols import Models
from foilsmith.core.questions import GENERATED_KINDS, Question
from foilsmith.core.settings import Settings
from foilsmith.formats.documents import read_document
from foilsmith.methods.checking import check_each
from foilsmith.methods.gate.second_key import SECOND_KEY
from foilsmith.methods.generator import Generator
from foilsmith.models.loading import load_models
from foilsmith.models.runtime import PLAIN, Runtime

MIN_RATIO = 4
MAX_MEMORY = 4e9


def load(runtime: Runtime | None) -> Models:
    settings = Settings()
    models = load_models(settings.models, settings.model_cache, runtime)
    # Asking for a method loads its model, which is then left out of the timing.
    _ = (
        models.embedder.embed,
        models.filler.fill,
        models.entailer.judge,
        models.writer.write,
        models.continuer.score,
    )
    return models


def run(chapter: Path, runtime: Runtime | None) -> tuple[list[Question], float, float]:
    document = read_document(chapter.name, chapter.read_bytes())
    models = load(runtime)
    started = time.monotonic()
    batch = Generator([document], models).make(Request(dict.fromkeys(GENERATED_KINDS, 5)))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return batch.questions, time.monotonic() - started, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chapter", type=Path, nargs="?")
    chapter = parser.parse_args().chapter or chapter_path(DEFAULT_FOLDER / "concepts-of-biology", 21)
    results = {}
    for name, runtime in (("fast", None), ("plain", PLAIN)):
        with multiprocessing.get_context("spawn").Pool(1) as pool:  # its own process, for its own peak
            results[name] = pool.apply(run, (chapter, runtime))
    settings = Settings()
    judge = load_models(settings.models, settings.model_cache, PLAIN)
    source = read_document(chapter.name, chapter.read_bytes())
    for name, (questions, seconds, peak) in results.items():
        flagged = sum(
            any(f.rule == SECOND_KEY for f in flags) for flags in check_each(questions, [source], judge)
        )
        print(f"{name}: {len(questions)} questions, {seconds:.1f} s, {peak / 1e9:.2f} GB, {flagged} flagged")
    fast, plain = ({question.evidence for question in results[name][0]} for name in results)
    ratio = results["plain"][1] / results["fast"][1]
    print(f"{ratio:.1f} times as fast; {len(fast & plain)} of {len(plain)} questions test the same sentences")
    sys.exit(ratio < MIN_RATIO or results["fast"][2] > MAX_MEMORY)


if __name__ == "__main__":
    main()
