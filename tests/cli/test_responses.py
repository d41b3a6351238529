import csv
import json
from pathlib import Path

import pytest

from foilsmith.core.questions import Question
from tests.formats.questions.support import shared
from tests.results.support import QUESTIONS, as_csv, issue, microsoft, plain
from tests.stocking import make_bank, write_lines


def sheet(name):
    with shared(f"data/responses/{name}").open(newline="") as file:
        return list(csv.DictReader(file))


def test_sat12_gives_the_published_figures_and_its_one_suspect_key(run):
    expected, students = sheet("sat12_expected.csv"), sheet("sat12_responses.csv")
    questions = [
        Question(
            id=row["item"],
            stem=f"{row['item']}?",
            answer=row["key"],
            distractors=sorted({*"12345"} - {row["key"]}),
        )
        for row in expected
    ]
    write_lines("sat12.jsonl", questions)
    answers = {f"s{n}": [cell.replace("8", "") for cell in row.values()] for n, row in enumerate(students)}
    Path("answers.csv").write_bytes(as_csv(plain(answers, questions)))
    run("import sat12.jsonl --bank SAT")
    assert "19,200 answers of 600 students" in run("responses import answers.csv --bank SAT").stderr

    report = json.loads(run("responses report --bank SAT --json").stdout)
    assert list(report) == ["students", "alpha", "questions"]
    assert (report["students"], round(report["alpha"], 3)) == (600, 0.798)
    for found, published in zip(report["questions"], expected, strict=True):
        assert " ".join(found) == "id stem n facility discrimination difficulty options flags"
        assert (found["id"], found["n"], list(found["options"][0])) == (
            published["item"],
            600,
            ["text", "share"],
        )
        assert found["facility"] == pytest.approx(float(published["facility"]), abs=0.001)
        assert found["discrimination"] == pytest.approx(float(published["item_rest_r"]), abs=0.001)
    flags = [
        (each["id"], flag["rule"], flag["option"]) for each in report["questions"] for flag in each["flags"]
    ]
    assert [flag for flag in flags if flag[1] == "suspect-key"] == [("Item.32", "suspect-key", "3")]
    assert "Item.32" in run("review list --bank SAT --results suspect-key").stdout
    shown = run("review show Item.32 --bank SAT").stdout
    assert "Results of 600 students: facility 16%" in shown and "Flag suspect-key" in shown


def test_an_import_is_reported_listed_and_deleted(run, queue):
    issue(queue, make_bank(queue, approved=QUESTIONS), A=QUESTIONS)
    Path("forms.csv").write_bytes(as_csv(microsoft()))
    assert "Give either" in run("responses import forms.csv", status=2).stderr
    told = run("responses import forms.csv --exam midterm").stderr
    assert '"Your name": 3 answers left out' in told and "9 answers of 3 students (Microsoft Forms)" in told
    assert "Nothing was added" in run("responses import forms.csv --bank Biology").stderr
    printed = run("responses report --exam Midterm").stdout
    assert "too small to tell" in printed and "67% (" in printed
    assert "forms.csv  Microsoft Forms  Midterm  3" in run("responses list --bank Biology").stdout
    run("responses delete 1")
    assert "no response import 1" in run("responses delete 1", status=1).stderr
    assert "no results yet" in run("responses report --exam Midterm", status=1).stderr
    empty = {"students": 0, "alpha": None, "questions": []}
    assert json.loads(run("responses report --bank Biology --json").stdout) == empty
