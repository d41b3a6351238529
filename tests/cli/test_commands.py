import json
import subprocess
import sys

import pytest

from foilsmith.cli.reference import reference
from foilsmith.core.errors import ModelError
from tests.scripted import ROOT, ScriptedPipelines, sentences


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def test_generate_prints_questions_with_their_evidence(run):
    result = run("generate cells.md -n 30")
    assert all(sentence in " ".join(result.stdout.split()) for sentence in sentences(30))
    assert "10 of 30 questions" in result.stderr


@pytest.mark.parametrize("out", ["quiz.xml", "quiz.jsonl"])
def test_the_same_seed_gives_the_same_file(run, tmp_path, out):
    def made(seed):
        run(f"generate cells.md --seed {seed} -o {out}")
        return (tmp_path / out).read_bytes()

    assert made(3) == made(3) != made(4)


def test_a_shortfall_exits_zero_and_says_why(run):
    result = run("generate cells.md -n 40 --kind cloze --kind question --format jsonl")
    assert {line["kind"] for line in lines(result.stdout)} == {"cloze", "question"}
    assert "30 of 40" in result.stderr


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("generate missing.md", "missing.md"),
        ("generate empty.md", "empty"),
        ("generate binary.txt", "binary.txt"),
        ("generate dutch.md --bank New", "language"),
        ("generate cells.md --language tlh", "tlh"),
        ("generate cells.md -o quiz.doc", "which format"),
        ("generate cells.md -o nowhere/quiz.xml", "Cannot write nowhere/quiz.xml"),
        ("generate cells.md -o .", "folder"),
        ("generate cells.md -o cells.md --format text", "being read"),
        ("check missing.csv", "missing.csv"),
        ("import empty.md --bank New", "empty"),
        ("export --bank None", 'no bank named "None"'),
        ("replenish --bank None", 'no bank named "None"'),
        ("jobs cancel 99", "no job 99"),
    ],
)
def test_bad_input_gets_one_line_before_any_work(run, tmp_path, line, cause):
    (tmp_path / "empty.md").touch()
    (tmp_path / "binary.txt").write_bytes(bytes(range(256)) * 9)
    (tmp_path / "dutch.md").write_text(
        "De lever maakt gal en slaat veel voedingsstoffen uit het eten op voor het lichaam."
    )
    result = run(line, status=1)
    assert (result.stdout, len(result.stderr.splitlines())) == ("", 1)
    assert cause in result.stderr
    assert (run("jobs").stdout, run("banks").stdout) == ("", "")


def test_a_wrong_setting_gets_one_line(run, monkeypatch):
    monkeypatch.setenv("FOILSMITH_LEASE_SECONDS", "soon")
    (line,) = run("banks", status=1).stderr.splitlines()
    assert "lease_seconds" in line


def no_model(*_):
    raise ModelError("The model x cannot be fetched.")


@pytest.mark.parametrize(
    ("pipelines", "cause"),
    [
        (ScriptedPipelines(before_returning=no_model), "model x"),
        (ScriptedPipelines(dry_kinds=["cloze"]), "0 of 20"),
    ],
)
def test_producing_nothing_is_an_error_that_leaves_out_alone(run, tmp_path, pipelines, cause):
    (tmp_path / "quiz.xml").write_text("last week's")
    before = set(tmp_path.iterdir())
    (line,) = run(
        "generate cells.md --kind cloze -o quiz.xml", status=1, pipelines=pipelines
    ).stderr.splitlines()
    assert cause in line
    assert ((tmp_path / "quiz.xml").read_text(), set(tmp_path.iterdir())) == ("last week's", before)


def test_a_failed_job_can_be_retried_and_exported(run):
    run("generate cells.md -n 5", status=1, pipelines=ScriptedPipelines(before_returning=no_model))
    assert "failed" in run("jobs").stdout and "model x" in run("jobs show 1").stdout
    run("jobs retry 1")
    assert len(lines(run("jobs export 1 --format jsonl").stdout)) == 5


def test_an_unreadable_file_in_a_folder_is_reported_and_passed_over(run, tmp_path):
    (tmp_path / "broken.pdf").write_text("not a PDF")
    assert "Left out: broken.pdf" in run("generate . -n 2").stderr


def test_import_reports_bad_rows_and_adds_nothing_twice(run):
    first, second = (run("import bank.csv --bank B --approve").stderr for _ in range(2))
    assert "row 3" in first and "Added 2" in first
    assert "Added 0" in second and "2 already there" in second
    assert [line["answer"] for line in lines(run("export --bank B --new --format jsonl").stdout)] == [
        "granite",
        "blood",
    ]
    assert "no new" in run("export --bank B --new -o quiz.jsonl", status=1).stderr


def test_check_prints_a_line_a_question_and_changes_no_bank(run):
    result = run("check bank.csv --source cells.md --json")
    flag = {"rule": "second-key", "option": "cell7", "message": "Also right."}
    assert lines(result.stdout) == [{"id": "bank-1", "flags": [flag]}, {"id": "bank-3", "flags": []}]
    assert "Flagged 1 of 2" in result.stderr and "B 50%" in result.stderr
    assert 'second-key "cell7"' in run("check bank.csv --source cells.md").stdout
    assert run("banks").stdout == ""


def test_a_bank_can_be_run_from_the_command_line(run):
    run("sources add cells.md --bank B")
    run("targets 8 --bank B")
    assert "Added 8" in run("replenish --bank B").stderr
    assert "no approved questions" in run("export --bank B", status=1).stderr
    first, second, third = (
        row.split()[0] for row in run("review list --bank B --limit 3").stdout.splitlines()[1:]
    )
    run(f"review reject {first} --bank B --reason dull")
    run(f"review swap {second} marble slate --bank B")
    run(f"review edit {second} --bank B --stem", "Name the \x1b[2Jpart.")
    run("review approve --all --bank B")
    run(f"review retire {third} --bank B")
    shown = run(f"review show {second} --bank B").stdout
    assert all(word in shown for word in ("approved, version 4", "slate", "swapped by", "Name the"))
    assert "Added 2" in run("replenish --bank B").stderr
    assert "lacks nothing" in run("replenish --bank B").stderr
    assert run("banks").stdout.splitlines()[1].split() == ["B", "2", "6", "1", "1", "8"]
    assert len(lines(run("export --bank B --format jsonl").stdout)) == 6

    run("schedules add --bank B --timezone Asia/Tokyo", "0 6 * * MON")
    assert " 06:00" in run("schedules").stdout
    run("schedules pause 1")
    assert "paused" in run("schedules").stdout
    run("banks delete B --yes")
    assert run("schedules").stdout == ""


def test_a_first_session_is_not_tripped_by_small_things(run):
    assert "<quiz>" in run("generate cells.md -n 2 --bank Cells --kind Cloze --format Moodle").stdout
    assert "Approve its 2 drafts" in run("export --bank Cells", status=1).stderr
    for group in ("banks", "models", "schedules"):
        assert run(f"{group} list").output == run(group).output != ""


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "foilsmith", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "click" in imported and "generate" in result.stdout
    assert not imported & {"torch", "transformers", "sqlalchemy", "celery", "flask", "pydantic"}


def test_the_reference_is_fresh():
    written = (ROOT / "docs" / "cli.md").read_text(encoding="utf-8")
    assert written == reference(), "run: python -m foilsmith.cli.reference > docs/cli.md"
