"""How the cost of importing and analysing students' answers grows, through the real commands."""

import csv
import json
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.figures import Figure, default_environment

_QUESTIONS, _LENGTH = 1000, 40  # in the bank; drawn for each student
_SMALL, _LARGE = 100_000, 1_000_000


def _stem(number: int) -> str:
    return f"Which of these structures carries out step {number} of the process that the chapter describes?"


def _options(number: int) -> list[str]:
    return [f"the {place} structure of step {number}" for place in ("first", "second", "third", "fourth")]


def _answers(responses: int) -> Iterator[tuple[str, str, str]]:
    """The plain sheet, which is the longest layout: a row for each answer, with its stem."""
    chance = np.random.default_rng(0)
    difficulty = chance.normal(size=_QUESTIONS)
    for student in range(responses // _LENGTH):
        drawn = chance.choice(_QUESTIONS, _LENGTH, replace=False)
        wrong = chance.logistic(size=_LENGTH) > chance.normal() - difficulty[drawn]
        for number, choice in zip(drawn.tolist(), wrong * chance.integers(1, 4, _LENGTH), strict=True):
            yield f"student {student}", _stem(number), _options(number)[choice]


def _processor_seconds(responses: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        with Path(folder, "bank.jsonl").open("w") as file:
            for number in range(_QUESTIONS):
                key, *others = _options(number)
                print(json.dumps({"stem": _stem(number), "answer": key, "distractors": others}), file=file)
        with Path(folder, "answers.csv").open("w", newline="") as file:
            (writer := csv.writer(file)).writerow(("student", "question", "answer"))
            writer.writerows(_answers(responses))
        environment = default_environment(f"{folder}/home")

        def run(*arguments: str) -> bytes:
            command = [sys.executable, "-m", "foilsmith", *arguments, "--bank", "Bank"]
            return subprocess.run(command, env=environment, capture_output=True, check=True).stdout

        run("import", f"{folder}/bank.jsonl")
        before = sum(os.times()[2:4])
        run("responses", "import", f"{folder}/answers.csv")
        report = json.loads(run("responses", "report", "--json"))
        if (analysed := sum(each["n"] for each in report["questions"])) != responses:
            raise RuntimeError(f"Only {analysed:,} of {responses:,} responses were analysed.")
        return sum(os.times()[2:4]) - before


def response_growth() -> list[Figure]:
    small, large = _processor_seconds(_SMALL), _processor_seconds(_LARGE)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return [
        Figure("processor seconds to import and report on a million responses", large),
        Figure("that time, against 100,000 responses", large / small, most=12),
        Figure("peak memory of those commands, GB", peak / 1e9, most=1),
    ]
