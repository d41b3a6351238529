"""Time and peak memory of `foilsmith import` and `foilsmith export`, at 10,000 and 100,000 questions.

    python -m benchmarks.question_files [FORMAT ...]

Exits with 1 if time grows much faster than the number of questions, or if a command needs 1 GB.
"""

import argparse
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from benchmarks.figures import default_environment

FORMATS = {
    "jsonl": ".jsonl",
    "csv": ".csv",
    "xlsx": ".xlsx",
    "aiken": ".txt",
    "gift": ".gift",
    "moodle": ".xml",
    "canvas": ".zip",
    "qti21": ".zip",
}
START_UP = 10  # questions; the time of these runs is taken off the others before they are compared
MAX_GROWTH = 1.3  # in the time that one question takes
MAX_MEGABYTES = 1000


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def write_bank(path: Path, count: int) -> None:
    """Distinct questions of about 500 characters, with feedback, evidence and tags."""
    chance = random.Random(0)
    words = ["".join(chance.choices("aeioubcdfglmnprst", k=chance.randint(3, 9))) for _ in range(5000)]

    def text(length: int) -> str:
        return " ".join(chance.choices(words, k=length))

    with path.open("w", encoding="utf-8") as file:
        for number in range(count):
            record = {
                "id": f"q{number}",
                "stem": f"Is “{text(14)}” < {number}?",
                "answer": text(3),
                "distractors": [text(3) for _ in range(3)],
                "feedback": text(12),
                "evidence": {"text": text(24), "source": "book.pdf", "location": f"page {number % 400}"},
                "tags": [text(1), text(1)],
            }
            file.write(json.dumps(record) + "\n")


def run(home: Path, count: int, *arguments: str | Path) -> Cost:
    """Runs one command, which must say that it handled all `count` questions."""
    process = subprocess.Popen(
        [sys.executable, "-m", "foilsmith", *map(str, arguments)],
        env=default_environment(str(home)),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    with process.stdout:
        output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode or not re.search(rf"(?:Added|Wrote) {count:,} ", output):
        sys.exit(f"foilsmith {arguments[0]} did not handle {count:,} questions:\n{output}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(usage.ru_utime + usage.ru_stime, peak_bytes / 1e6)


def measure(formats: list[str], count: int) -> dict[tuple[str, str], Cost]:
    costs = {}
    with tempfile.TemporaryDirectory() as name:
        source, stocked = Path(name, "source.jsonl"), Path(name, "stocked")
        write_bank(source, count)
        run(stocked, count, "import", source, "--bank", "bank", "--approve")
        for format in formats:
            print(f"{format}, {count:,} questions", file=sys.stderr)
            with tempfile.TemporaryDirectory() as scratch:
                file, empty = Path(scratch, "bank" + FORMATS[format]), Path(scratch, "empty")
                costs[format, "export"] = run(
                    stocked, count, "export", "--bank", "bank", "--format", format, "-o", file
                )
                costs[format, "import"] = run(empty, count, "import", file, "--bank", "bank")
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "formats", nargs="*", metavar="FORMAT", help=f"any of {', '.join(FORMATS)}; default all"
    )
    parser.add_argument("--sizes", nargs=2, type=int, default=[10_000, 100_000], metavar=("FEW", "MANY"))
    arguments = parser.parse_args()
    if unknown := set(arguments.formats) - set(FORMATS):
        parser.error(f"unknown format: {', '.join(sorted(unknown))}")
    few, many = arguments.sizes
    base, small, large = (
        measure(arguments.formats or list(FORMATS), count) for count in (START_UP, few, many)
    )

    print(f"| Format | Command | {few:,} | {many:,} | Ratio without start-up | Peak memory |")
    print("|---|---|---:|---:|---:|---:|")
    start_up = statistics.median(cost.seconds for cost in base.values())
    misses = []
    for key, cost in large.items():
        ratio = (cost.seconds - start_up) / (small[key].seconds - start_up)
        times = f"{small[key].seconds:.1f} s | {cost.seconds:.1f} s"
        print(f"| {key[0]} | {key[1]} | {times} | {ratio:.1f} | {cost.megabytes:.0f} MB |")
        if ratio > MAX_GROWTH * many / few or cost.megabytes >= MAX_MEGABYTES:
            misses.append(" ".join(key))
    if misses:
        sys.exit(f"Missed the target: {', '.join(misses)}.")


if __name__ == "__main__":
    main()
