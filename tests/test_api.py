"""The Python API, on the real jobs with the scripted pipelines."""

import re
import subprocess
import sys

import pytest

import foilsmith
from foilsmith import Question, api
from foilsmith.cli.services import Services
from foilsmith.storage.banks import bank_status
from tests.scripted import ScriptedPipelines, sentences


@pytest.fixture(autouse=True)
def services(monkeypatch, tmp_path):
    services = Services()
    services.pipelines = ScriptedPipelines()
    monkeypatch.setattr(api, "_services", services)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.md").write_text("\n\n".join(sentences(12)), encoding="utf-8")
    yield services
    services.database.close()


def test_generated_questions_cite_the_text_and_can_join_a_bank(services):
    made = foilsmith.generate("notes.md", 7, kinds="cloze", bank="Cells")
    assert [each.kind for each in made] == [foilsmith.Kind.CLOZE] * 7
    assert {each.evidence.text for each in made} <= set(sentences(12))
    assert len({each.answer_index for each in made}) > 1
    with services.database.read() as session:
        assert bank_status(session, services.bank_id("Cells")).overall.live == 7


def test_completing_keeps_the_order_and_what_each_question_has():
    given = [
        Question(stem="Which is soft?", answer="talc", distractors=["flint"]),
        Question(id="q", stem="Which floats?", answer="pumice"),
    ]
    made = foilsmith.complete(iter(given), 2)
    assert [(each.id, each.answer, len(each.distractors)) for each in made] == [
        ("", "talc", 2),
        ("q", "pumice", 2),
    ]
    assert made[0].distractors[0] == "flint"
    assert foilsmith.complete([]) == foilsmith.check([]) == []


def test_checking_gives_each_question_its_flags(services, monkeypatch):
    flag = foilsmith.Flag(rule="second-key", option="b", message="No.")
    monkeypatch.setattr(
        services.pipelines, "check_each", lambda some, _: [[flag] * (q.stem == "Q60?") for q in some]
    )
    flags = foilsmith.check(
        [Question(stem=f"Q{n}?", answer=f"a{n}", distractors=["b"]) for n in range(70)], sources="notes.md"
    )
    assert {at: own for at, own in enumerate(flags) if own} == {60: [flag]}


@pytest.mark.parametrize("name", ["quiz.xml", "quiz.csv", "quiz.jsonl"])
def test_files_go_round_and_keys_do_not_all_come_first(name):
    given = [
        Question(stem=f"Which is rock {n}?", answer="talc", distractors=["air", "oil"]) for n in range(6)
    ]
    assert foilsmith.write_questions(given, name) == 6
    read = foilsmith.read_questions(name)
    assert [(each.stem, each.answer) for each in read] == [(each.stem, each.answer) for each in given]
    assert {each.answer_index for each in read} == {0, 1, 2}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: foilsmith.generate("absent.md"), "absent.md"),
        (lambda: foilsmith.generate([]), "at least one"),
        (lambda: foilsmith.generate("notes.md", 0), "count"),
        (lambda: foilsmith.generate("notes.md", kinds=["essay"]), "kinds"),
        (lambda: foilsmith.read_questions("absent.csv"), "absent.csv"),
        (lambda: foilsmith.write_questions([], "quiz.what"), "which format"),
        (lambda: foilsmith.write_questions([], "quiz.csv", "what"), "what"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(foilsmith.FoilsmithError, match=message):
        call()


def test_the_documented_example_runs(pytestconfig):
    page = (pytestconfig.rootpath / "docs" / "python.md").read_text("utf-8")
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    assert len(foilsmith.read_questions("quiz.xml")) == 11


def test_importing_the_package_imports_nothing_else(pytestconfig):
    code = "import sys; known = set(sys.modules); import foilsmith; print(*set(sys.modules) - known)"
    assert subprocess.check_output(
        [sys.executable, "-c", code], text=True, cwd=pytestconfig.rootpath
    ).split() == ["foilsmith"]
    assert all(hasattr(foilsmith, name) for name in foilsmith.__all__)
