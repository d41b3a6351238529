"""`evaluate rad`, `train answerer` and `evaluate answerer`, with scripted answerers."""

import json
from pathlib import Path

import pytest

from foilsmith.core import extras
from tests.scripted import ScriptedPipelines
from tests.stocking import examples, question, rad_questions, write_lines

VERDICTS = ("discriminating", "guessable", "not-answerable", "suspect-key")


@pytest.fixture(autouse=True)
def files(run):
    write_lines("quiz.jsonl", rad_questions())
    write_lines("train.jsonl", examples(60))


@pytest.fixture
def bank(run):
    run("import quiz.jsonl --bank Cells")
    run("sources add cells.md --bank Cells")


def listed(run, options):
    return [line.split()[0] for line in run(f"review list --bank Cells {options}").stdout.splitlines()[1:]]


def test_rad_of_a_file_is_one_object_of_estimates(run):
    result = run("evaluate rad quiz.jsonl --source cells.md --json")
    scores = json.loads(result.stdout)
    values = {name: scores[name]["value"] for name in ("closed_book", "open_book", "rad", "unrelated_rad")}
    assert values == {"closed_book": 1.75 / 4, "open_book": 2.25 / 4, "rad": 0.5 / 4, "unrelated_rad": 0}
    assert all(each["low"] <= each["value"] <= each["high"] and each["n"] == 4 for each in scores.values())
    assert "1 of the 5 questions could not be scored: skipped. For skipped: It is illegible." in result.stderr
    assert "Verdicts by google/flan-t5-base: discriminating 1, guessable 1" in result.stderr


def test_verdicts_are_listed_in_the_files_order(run):
    found = json.loads(run("evaluate rad quiz.jsonl --source cells.md --json --verdicts").stdout)["verdicts"]
    assert [(each["id"], each["verdict"]) for each in found] == [
        *zip(VERDICTS, VERDICTS, strict=True),
        ("skipped", None),
    ]
    assert (found[3]["favoured"], found[3]["grounds"]["source"]) == ("cell9", "cells.md")
    text = run("jobs verdicts 1").stdout
    assert "prefers “cell9”" in text and "is known as the cell9." in text and "It is illegible." in text


def test_a_bank_keeps_each_verdict_until_what_is_asked_is_edited(run, bank):
    run("evaluate rad --bank Cells")
    assert [listed(run, f"--verdict {verdict}") for verdict in VERDICTS] == [[each] for each in VERDICTS]
    assert "Check the key" in run("review show suspect-key --bank Cells").stdout
    run("review approve suspect-key --bank Cells")
    run("review edit suspect-key --bank Cells --topic Numbers")
    assert listed(run, "--verdict suspect-key --search number --state approved") == ["suspect-key"]
    run("review edit suspect-key --bank Cells --answer cell9 --distractor cell10")
    assert listed(run, "--verdict suspect-key") == listed(run, "--verdict suspect-key --search number") == []
    assert "RAD" not in run("review show suspect-key --bank Cells").stdout
    run("review reject guessable --bank Cells")
    assert "discriminating 2, guessable 0" in run("evaluate rad --bank Cells").stderr
    assert listed(run, "--verdict discriminating") == ["discriminating", "suspect-key"]


def test_a_file_may_borrow_a_banks_sources_and_leaves_the_bank_alone(run, bank):
    assert "discriminating 1" in run("evaluate rad quiz.jsonl --bank Cells").stderr
    assert listed(run, "--verdict discriminating") == []


def test_passages_need_no_source(run):
    write_lines("read.jsonl", [question(3, passage="After 3 comes n4."), question(5, id="bare")])
    result = run("evaluate rad read.jsonl --json")
    assert json.loads(result.stdout)["rad"] == {"value": 0.75, "low": 0.75, "high": 0.75, "n": 1}
    assert "For bare: It has no passage, and no source was given." in result.stderr


def test_what_cannot_be_scored_is_an_error(run):
    assert "no passages, and no source was given" in run("evaluate rad quiz.jsonl", status=1).stderr
    run("banks create Empty")
    assert "no drafts or approved questions" in run("evaluate rad --bank Empty", status=1).stderr
    assert 'the bank "Empty" has no sources' in run("evaluate rad quiz.jsonl --bank Empty", status=1).stderr
    assert "No jobs yet" in run("jobs").stderr
    write_lines("dark.jsonl", rad_questions()[-1:])
    for line in ("evaluate rad dark.jsonl --source cells.md --json", "evaluate answerer dark.jsonl --json"):
        result = run(line, status=1)
        assert result.stderr.endswith("Error: No question could be scored. It is illegible.\n")
        assert not result.stdout


def test_the_retriever_is_a_setting_and_says_what_it_lacks(run, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    monkeypatch.setenv("FOILSMITH_RETRIEVER", "lucene")
    assert "needs the lucene extra" in run("evaluate rad quiz.jsonl --source cells.md", status=1).stderr
    run("evaluate rad quiz.jsonl --source cells.md --retriever bm25")
    monkeypatch.setenv("FOILSMITH_RETRIEVER", "elastic")
    assert "retriever must be 'bm25' or 'lucene'" in run("jobs", status=1).stderr


def test_an_answerer_takes_over_only_if_it_is_no_worse(run):
    pipelines = ScriptedPipelines()
    line = "train answerer train.jsonl --name Solver"
    first = run(f"{line} --epochs 1 --loss cross-entropy --trials 2 --base roberta-base", pipelines=pipelines)
    base, split, recipe = pipelines.trained[0]
    assert (base, recipe.loss, recipe.trials) == ("FacebookAI/roberta-base", "cross-entropy", 2)
    assert (len(split.training), len(split.held_out)) == (50, 10) and "accuracy" in first.stdout
    assert "became the current version" in run(f"{line} --epochs 3 --seed 5", pipelines=pipelines).stderr
    assert pipelines.trained[1][0] == base and pipelines.trained[1][1].held_out == split.held_out
    assert "(0.0% against 100.0%)" in run(f"{line} --epochs 2").stderr
    assert "at equal accuracy" in run(f"{line} --epochs 4").stderr
    assert run("models").stdout.splitlines()[1].split()[:3] == ["Solver", "answerer", "4"]


def test_an_answerer_is_scored_with_a_warning_of_overlap(run):
    run("train answerer train.jsonl --name Solver")
    write_lines("test.jsonl", [*examples(45, start=55), question(200, id="twice", distractors=("n201", "x"))])
    result = run("evaluate answerer test.jsonl --model Solver --json")
    scores = json.loads(result.stdout)
    assert [(scores[name]["value"], scores[name]["n"]) for name in ("accuracy", "unseen_chance")] == [
        (1, 45),
        (0.25, 40),
    ]
    assert "5 of the 45 test questions overlap the training data of Solver@1" in result.stderr
    assert json.loads(run("evaluate answerer test.jsonl --json").stdout)["accuracy"]["value"] == 0.25


def test_rad_takes_a_trained_answerer_and_promotes_nothing(run, bank):
    run("train answerer train.jsonl --name Solver")
    run("train answerer train.jsonl --name Solver --epochs 1")
    write_lines("seen.jsonl", examples(1))
    run("import seen.jsonl --bank Cells")
    before = run("models show Solver").stdout
    result = run("evaluate rad --bank Cells --model Solver@2 --json")
    assert "Verdicts by Solver@2" in result.stderr and "does not keep their verdicts" in result.stderr
    assert json.loads(result.stdout)["unseen_rad"]["n"] == 4
    assert "RAD" not in run("review show q0 --bank Cells").stdout
    assert run("models show Solver").stdout == before


def test_a_model_must_suit_its_job(run):
    run("train answerer train.jsonl --name Open --withheld-share 0")
    run("train distractors train.jsonl --name Writer")
    Path("few.jsonl").write_text("".join(Path("train.jsonl").read_text().splitlines(keepends=True)[:39]))
    for line, says in (
        ("evaluate rad quiz.jsonl --source cells.md --model Open", "withheld share above 0"),
        ("evaluate answerer quiz.jsonl --model Writer", "family distractors, not answerer"),
        ("complete quiz.jsonl --model Open", "family answerer, not distractors or morphology"),
        ("generate cells.md --model Open", "family answerer, not morphology"),
        ("train answerer train.jsonl --name Writer", "family distractors, not answerer"),
        ("train answerer few.jsonl --name Small", "at least 40 questions, not 39"),
    ):
        assert says in run(line, status=1).stderr
