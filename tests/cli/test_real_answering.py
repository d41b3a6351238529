"""The commands with the real pipelines: local answerers, and a chat server as one."""

import json
from pathlib import Path

import pytest

from foilsmith.core.protocols import ModelNames
from foilsmith.core.settings import Settings
from foilsmith.worker import pipelines
from tests.models.chat.mock_server import MODEL
from tests.stocking import examples, write_lines

TEXT = """# The island

The capital of the island of Vessary is Tolmouth. Its oldest harbour is Brinkwater.

Shepherds sell their wool in Kestrin every spring. The only lighthouse stands at Marrowby.

Copper is mined in the northern hills. Barley grows well along the southern coast.
"""
TOWNS = ("Tolmouth", "Brinkwater", "Kestrin", "Marrowby")
CHAPTER = Path(__file__).parents[2] / "examples" / "restless-earth.md"


def town(name, stem, answer):
    return {"id": name, "stem": stem, "answer": answer, "distractors": [t for t in TOWNS if t != answer]}


@pytest.fixture
def real(run, models, monkeypatch):
    monkeypatch.setattr(pipelines, "load_models", lambda names, cache: models)
    Path("island.md").write_text(TEXT)
    write_lines(
        "quiz.jsonl",
        [
            town("sound", "Where does the only lighthouse of Vessary stand?", "Marrowby"),
            town("moved", "What is the capital of the island of Vessary?", "Kestrin"),
        ],
    )
    return lambda line, **options: run(line, pipelines=pipelines.ModelPipelines(Settings()), **options)


def verdicts(result):
    return [(each["verdict"], each["favoured"]) for each in json.loads(result.stdout)["verdicts"]]


def test_rad_finds_a_moved_key_with_the_default_answerer_and_calls_no_server(real, server):
    result = real("evaluate rad quiz.jsonl --source island.md --json --verdicts")
    assert verdicts(result) == [("discriminating", None), ("suspect-key", "Tolmouth")]
    assert not server.headers


def test_a_chat_model_answers_when_it_is_the_answerer(real, server, monkeypatch):
    monkeypatch.setenv("FOILSMITH_ANSWERER", "chat")
    server.say = lambda request: {"answer": "Marrowby"}
    result = real("evaluate rad quiz.jsonl --source island.md --json --verdicts")
    assert verdicts(result)[0] == ("guessable", None) and f"Verdicts by chat:{MODEL}" in result.stderr
    assert json.loads(real("evaluate answerer quiz.jsonl --json").stdout)["accuracy"]["value"] == 0.5


def test_a_trained_answerer_is_saved_loaded_and_used(real):
    write_lines("train.jsonl", examples(40))
    recipe = "--epochs 2 --frozen-layers 5 --learning-rate 1e-3"
    real(f"train answerer train.jsonl --name Solver --base {ModelNames().embedder} {recipe}")
    write_lines("test.jsonl", examples(10, start=70))
    assert (
        json.loads(real("evaluate answerer test.jsonl --model Solver --json").stdout)["accuracy"]["value"]
        > 0.8
    )
    assert "Verdicts by Solver@1" in real("evaluate rad quiz.jsonl --source island.md --model Solver").stderr
