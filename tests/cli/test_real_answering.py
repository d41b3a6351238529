"""The commands with the real toolkit: local answerers, and a chat server in each role."""

import json
from pathlib import Path

import pytest

from foilsmith.core.protocols import ModelNames
from foilsmith.core.settings import Settings
from foilsmith.models.chat import assignment
from foilsmith.worker import toolkit
from tests.models.chat.mock_server import MODEL, serving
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
    monkeypatch.setattr(toolkit, "load_models", lambda names, cache: models)
    Path("island.md").write_text(TEXT)
    write_lines(
        "quiz.jsonl",
        [
            town("sound", "Where does the only lighthouse of Vessary stand?", "Marrowby"),
            town("moved", "What is the capital of the island of Vessary?", "Kestrin"),
        ],
    )
    return lambda line, **options: run(line, toolkit=toolkit.ModelToolkit(Settings()), **options)


@pytest.fixture
def server(monkeypatch):
    """Named in the settings, but with no role yet."""
    assignment._chat.cache_clear()
    with serving() as server:
        monkeypatch.setenv("FOILSMITH_CHAT__URL", server.url)
        monkeypatch.setenv("FOILSMITH_CHAT__MODEL", MODEL)
        yield server


def verdicts(result):
    return [(each["verdict"], each["favoured"]) for each in json.loads(result.stdout)["verdicts"]]


def test_rad_finds_a_moved_key_with_the_default_answerer_and_calls_no_server(real, server):
    result = real("evaluate rad quiz.jsonl --source island.md --json --verdicts")
    assert verdicts(result) == [("discriminating", None), ("suspect-key", "Tolmouth")]
    assert not server.headers


def test_a_chat_model_answers_when_it_has_that_role(real, server, monkeypatch):
    monkeypatch.setenv("FOILSMITH_CHAT__ROLES", "answering")
    server.say = lambda prompt: "Marrowby"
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


@pytest.mark.parametrize(
    ("line", "role", "sent"),
    [
        ("generate plates.md -n 1 --kind cloze", "verification", "plate"),
        ("complete stems.jsonl --source island.md", "distractors", "Write"),
        ("complete stems.jsonl --source island.md", "verification", "northern hills"),
        ("check quiz.jsonl --source island.md", "verification", "capital"),
    ],
)
def test_a_server_is_called_only_once_it_has_a_role(real, server, monkeypatch, line, role, sent):
    Path("plates.md").write_text("\n\n".join(CHAPTER.read_text().split("\n\n")[:12]))
    write_lines(
        "stems.jsonl", [{"stem": "The metal mined in the northern hills is ____.", "answer": "copper"}]
    )
    server.say = lambda prompt: "- tin\n- zinc\n- iron" if role == "distractors" else "False"
    real(line)
    assert not server.headers
    monkeypatch.setenv("FOILSMITH_CHAT__ROLES", role)
    real(line)
    assert any(sent in prompt for prompt in server.prompts)
