"""`train`, `models` and retraining schedules."""

from pathlib import Path

import pytest

from tests.scripted import ScriptedPipelines
from tests.stocking import examples, make_bank, question, write_lines


@pytest.fixture(autouse=True)
def files(run):
    write_lines("train.jsonl", examples())
    write_lines("few.jsonl", examples(29) * 2)
    write_lines("bare.jsonl", [question(n, distractors=(f"N{n + 1}",) * (n % 2)) for n in range(40)])
    write_lines("one-passage.jsonl", [question(n, passage="One text.") for n in range(40)])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("few.jsonl --name M", "at least 30 different questions with distractors, and there are 29"),
        ("bare.jsonl --name M", "None of the 40 questions has distractors"),
        ("few.jsonl bare.jsonl --name M", "40 of the 98 questions have no distractors"),
        ("one-passage.jsonl --name M", "40 to learn from and 0 to judge by"),
        ("--bank Drafts --name M", "import --approve"),
        ("train.jsonl --name M@2", '"@"'),
        ("train.jsonl --name M --epochs 0", "epochs"),
        ("train.jsonl --name M --learning-rate nan", "learning_rate"),
    ],
)
def test_what_cannot_be_trained_is_refused_before_a_job_starts(run, queue, line, cause):
    make_bank(queue, "Drafts", stock=examples())
    (said,) = run(f"train distractors {line}", status=1).stderr.splitlines()
    assert cause in said and run("jobs").stdout == ""


def test_options_reach_the_recipe_and_any_base_can_be_named(run, tmp_path):
    (tmp_path / "mine").mkdir()
    pipelines = ScriptedPipelines()
    for options in (
        "",
        "--base flan-t5-small --loss triplet --dropout",
        "",
        "--base mine",
        "--base org/other",
    ):
        run(f"train distractors train.jsonl --name M {options}", pipelines=pipelines)
    bases, _, recipes = zip(*pipelines.distractors.trained, strict=True)
    small = "google/flan-t5-small"
    assert bases == ("google/flan-t5-base", small, small, str(tmp_path / "mine"), "org/other")
    assert [(recipe.loss, recipe.dropout) for recipe in recipes[:2]] == [
        ("infonce", False),
        ("triplet", True),
    ]


def test_questions_without_distractors_are_reported_and_the_rest_trained_on(run):
    result = run("train distractors train.jsonl bare.jsonl --name M")
    assert "40 of the 80 questions have no distractors" in result.stderr and "Trained M@1" in result.stderr
    assert "f1_at_3" in result.stdout


def test_versions_are_compared_rolled_back_and_deleted(run, home):
    def used(reference):
        pipelines = ScriptedPipelines()
        run(f"complete bank.csv --model {reference}", pipelines=pipelines)
        return pipelines.distractors.calls[0][1].generator.name

    said = [run(f"train distractors train.jsonl --name Bio --epochs {n}").stderr for n in (2, 1, 3)]
    assert "Version 1 stayed current" in said[1] and "became the current" in said[2]
    assert (used("bio"), used("Bio@2")) == ("Bio@3", "Bio@2")
    assert ["epochs", "3", "1", "2"] in [line.split() for line in run("models show bio").stdout.splitlines()]
    run("models rollback Bio")
    assert used("Bio") == "Bio@1" and run("models").stdout.splitlines()[1].split()[:3] == [
        "Bio",
        "distractors",
        "1",
    ]
    assert "no earlier version" in run("models rollback Bio", status=1).stderr
    assert "current one" in run("models delete Bio@1 --yes", status=1).stderr
    run("models delete Bio@3 --yes")
    assert "no version 3" in run("complete bank.csv --model Bio@3", status=1).stderr
    assert len([*home.glob("trained/*/*")]) == 2
    run("models use Bio@2")
    assert "Trained Bio@4" in run("train distractors train.jsonl --name Bio").stderr
    run("import train.jsonl --bank B --approve")
    run("schedules add --bank B --retrain bio", "0 3 * * *")
    assert "train-distractors Bio" in run("schedules").stdout
    run("models delete Bio --yes")
    assert (run("models").stdout, run("schedules").stdout, [*home.glob("trained/*/*")]) == ("", "", [])


def test_a_model_outlives_the_bank_that_it_learned_from(run):
    run("import train.jsonl --bank B --approve")
    run("train distractors --bank B --name M")
    run("banks delete B --yes")
    run("complete bank.csv --model M -o out.jsonl")
    assert "granite" in Path("out.jsonl").read_text()


def test_a_name_keeps_the_settings_that_are_not_given_and_has_a_history(run):
    write_lines("many.jsonl", examples(50))
    assert (
        "too few to conclude" in run("train distractors many.jsonl --name M --loss triplet --epochs 1").stderr
    )
    run("train distractors many.jsonl --name M --epochs 3")
    rows = [line.split() for line in run("models show M").stdout.splitlines()]
    assert ["loss", "triplet", "triplet"] in rows and ["epochs", "3", "1"] in rows
    run("models rollback M")
    assert run("models history M").stdout.splitlines()[1].split()[:2] == ["1", "rolled-back"]
