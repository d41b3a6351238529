"""Yield, glossary share and guessability of `foilsmith generate`, and a sample to read against the rubric.

python -m benchmarks.quality OUT [--kinds]
"""

import argparse
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.textbooks import DEFAULT_FOLDER, HELD_OUT, chapter_path, read_lines
from foilsmith.core.questions import GENERATED_KINDS, Kind, Question
from foilsmith.core.settings import Settings
from foilsmith.methods.text.english.words import phrase_key

ASKED = 20
SAMPLE = 60
ONE_KIND_WORDS = range(5000, 12000)  # longer chapters have more to ask about, and take longer
COMMAND = [sys.executable, "-m", "foilsmith"]


def generate(chapter: Path, out: Path, *options: str) -> list[Question]:
    run = subprocess.run(
        [*COMMAND, "generate", str(chapter), "-n", str(ASKED), "-o", str(out), *options],
        capture_output=True,
        text=True,
    )
    if run.returncode:
        print(run.stderr, file=sys.stderr)
        return []
    return [Question(**line) for line in read_lines(out)]


def glossary(book: Path) -> set[str]:
    """ "short-term memory (STM)" counts under either name, in the singular or the plural."""
    terms = (line["term"] for line in read_lines(book / "glossary.jsonl"))
    return {phrase_key(name) for term in terms for name in re.split(r" \(|\)", term) if name.strip()}


def report_guessing(questions: list[Question]) -> None:
    places = Counter(question.answer_index for question in questions)
    longest = 0.0
    for question in questions:
        lengths = [len(option) for option in question.options]
        longest += (len(question.answer) == max(lengths)) / lengths.count(max(lengths))
    print(f"Always the longest option: {longest / len(questions):.1%}")
    print(f"Always the best single position: {max(places.values()) / len(questions):.1%}")


def measure(books: Path, out: Path, each_kind: bool) -> None:
    mixed: list[Question] = []
    in_glossary: dict[str, list[bool]] = {"default mix": [], "cloze alone": []}
    for name, numbers in HELD_OUT.items():
        terms = glossary(books / name)
        for number in numbers:
            chapter, label = chapter_path(books / name, number), f"{name}-{number}"
            started = time.monotonic()
            made = generate(chapter, out / f"{label}.jsonl")
            length = len(chapter.read_text(encoding="utf-8").split())
            row = f"{label}: {length} words, mix {len(made)} in {time.monotonic() - started:.0f} s"
            mixed += made
            in_glossary["default mix"] += [
                phrase_key(q.answer) in terms for q in made if q.kind is Kind.CLOZE
            ]
            for kind in GENERATED_KINDS if each_kind and length in ONE_KIND_WORDS else ():
                alone = generate(chapter, out / f"{label}-{kind}.jsonl", "--kind", kind)
                row += f", {kind} {len(alone)}"
                if kind is Kind.CLOZE:
                    in_glossary["cloze alone"] += [phrase_key(q.answer) in terms for q in alone]
            print(row, flush=True)
    for run, hits in in_glossary.items():
        if hits:
            print(f"Cloze keys in the glossary, {run}: {sum(hits) / len(hits):.1%} of {len(hits)}")
    report_guessing(mixed)
    sample = random.Random(0).sample(mixed, min(SAMPLE, len(mixed)))
    (out / "sample.jsonl").write_text("".join(q.model_dump_json() + "\n" for q in sample), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="a folder for the questions and the sample")
    parser.add_argument("--textbooks", type=Path, default=DEFAULT_FOLDER)
    parser.add_argument(
        "--kinds", action="store_true", help="also ask the shorter chapters for each kind alone"
    )
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(FOILSMITH_CACHE_DIR=str(Settings().model_cache), FOILSMITH_HOME=home)
        # The user's choice of models is what is measured, but their database and queue are left alone.
        os.environ.update(FOILSMITH_DATABASE_URL="", FOILSMITH_BROKER_URL="")
        worker = subprocess.Popen([*COMMAND, "worker"], stderr=subprocess.DEVNULL)  # keeps the models loaded
        try:
            measure(arguments.textbooks, arguments.out, arguments.kinds)
        finally:
            worker.terminate()
            worker.wait()


if __name__ == "__main__":
    main()
