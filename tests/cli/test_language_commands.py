import pytest

from tests.methods.language_texts import DUTCH, DUTCH_ENTRY, RUSSIAN, TRADITIONAL
from tests.scripted import ScriptedPipelines


@pytest.fixture(autouse=True)
def lessons(run, tmp_path):
    for name, text in (("ru", RUSSIAN), ("zh", TRADITIONAL), ("nl", DUTCH)):
        (tmp_path / f"{name}.md").write_text(text, encoding="utf-8")


class Recording(ScriptedPipelines):
    def __init__(self):
        super().__init__()
        self.asked = {}

    def generate(self, documents, request, checkpoint):
        part = request.language, *(document.name for document in documents)
        self.asked.setdefault(part, set()).update(request.counts)
        return super().generate(documents, request, checkpoint)


def test_each_language_is_a_part_of_its_own(run):
    pipelines = Recording()
    run("generate ru.md cells.md zh.md -n 30", pipelines=pipelines)
    assert set(pipelines.asked) == {("ru", "ru.md"), ("en", "cells.md"), ("zh-Hant", "zh.md")}


def test_a_bank_is_replenished_in_its_language(run):
    pipelines = Recording()
    run("sources add ru.md --bank History")
    run("targets 4 --bank History")
    assert "Added 4" in run("replenish --bank History --language ru", pipelines=pipelines).stderr
    assert list(pipelines.asked) == [("ru", "ru.md")]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("generate ru.md zh.md --language ru", "zh.md reads as Traditional Chinese"),
        ("generate ru.md nl.md", "nl.md is in a language that is not supported"),
    ],
)
def test_a_refusal_comes_before_any_work(run, line, cause):
    assert cause in run(line, status=1).stderr
    assert (run("jobs").stdout, run("banks").stdout) == ("", "")


def test_an_added_language_reaches_the_generator(run, tmp_path, monkeypatch):
    (tmp_path / "more.toml").write_text(DUTCH_ENTRY, encoding="utf-8")
    monkeypatch.setenv("FOILSMITH_LANGUAGE_FILE", str(tmp_path / "more.toml"))
    pipelines = Recording()
    run("generate nl.md -n 2", pipelines=pipelines)
    assert pipelines.asked == {("nl", "nl.md"): {"cloze", "false-statement"}}
