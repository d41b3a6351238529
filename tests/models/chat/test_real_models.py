"""A small instruct model, on llama.cpp's server and in this process."""

from collections import defaultdict
from contextlib import closing

import pytest

from foilsmith.core.answering import Choice
from foilsmith.core.chat import ChatRequest, ChatSettings, Shape, TooLongError
from foilsmith.core.documents import Document
from foilsmith.core.errors import ModelError
from foilsmith.core.protocols import ModelNames
from foilsmith.core.questions import Question
from foilsmith.core.settings import Settings
from foilsmith.models.chat import client
from foilsmith.models.chat.answering import ChatAnswerer
from foilsmith.models.chat.backend import backend_for
from foilsmith.models.chat.client import ChatClient, Journal, chat_clients
from foilsmith.models.hub import fetch
from foilsmith.storage.sources import add_source
from foilsmith.tasks.queue import JobQueue
from tests.models.chat.llama import llama_server
from tests.scripted import run_job
from tests.stocking import question_set, submit

INSTRUCT = "HuggingFaceTB/SmolLM2-135M-Instruct"


class Capital(Shape):
    city: str


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with llama_server(fetch(INSTRUCT), "smol", "open-sesame", tmp_path_factory.mktemp("llama")) as url:
        yield {"url": url, "model": "smol", "api_key": "open-sesame"}


def chat_for(**settings):
    return chat_clients(ChatSettings(**settings), Journal())[0]


def capital(chat, question="What is the capital of France?"):
    return chat.ask(ChatRequest("Name the city.", question, 24), Capital).city


def test_a_server_holds_it_to_the_schema_and_refuses_an_overlong_prompt(served):
    chat = chat_for(**served)
    assert "Paris" in capital(chat)
    with pytest.raises(TooLongError):
        capital(chat, "word " * 9000)


def test_in_this_process_it_answers_calls_from_several_threads():
    backend = backend_for(ChatSettings(model=INSTRUCT), INSTRUCT)

    def say(country):
        return backend.reply(
            ChatRequest("Be brief.", f"What is the capital of {country}?", 12), {}, lambda: None
        )

    replies = list(chat_for(model=INSTRUCT).map(say, ["France", "Italy", "Japan"]))
    assert all(city in each.text for city, each in zip(["Paris", "Rome", "Tokyo"], replies, strict=True))
    assert all(each.tokens > 20 for each in replies)
    with pytest.raises(TooLongError):
        say("word " * 9000)


def test_it_answers_from_a_reference_in_any_order(served):
    choice = Choice("What colour is the gate?", ("green", "red"), ("The gate is green.",))
    answerer = ChatAnswerer(chat_for(**served))
    [[green, red]] = answerer.answer([choice])
    assert green > red
    assert answerer.answer([choice._replace(options=("red", "green"))]) == [[red, green]]


@pytest.mark.parametrize(
    ("wrong", "says"), [({"api_key": "open-barley"}, "API_KEY"), ({"model": "large"}, "It has smol")]
)
def test_a_wrong_key_or_name_is_refused(served, wrong, says):
    with pytest.raises(ModelError, match=says):
        capital(chat_for(**served | wrong))


def test_a_model_that_was_not_made_to_chat_is_refused():
    with pytest.raises(ModelError, match="no chat template"):
        capital(chat_for(model=ModelNames().continuer))


def brief(schema):
    """With short strings and lists, or so small a model repeats itself until it is cut off."""
    if not isinstance(schema, dict):
        return schema
    items = schema.get("minItems", 1)
    limits = {"string": {"maxLength": 12}, "array": {"minItems": items, "maxItems": items}}
    return {name: brief(part) for name, part in schema.items()} | limits.get(schema.get("type"), {})


def test_every_step_runs_as_a_job_on_the_server(served, home, monkeypatch):
    """The model is too small to write a sound question, but its replies must follow every schema."""
    for name, value in served.items():
        monkeypatch.setenv(f"FOILSMITH_CHAT__{name.upper()}", value)
    replies = defaultdict(list)
    ask, schema = ChatClient.ask, client._schema
    monkeypatch.setattr(client, "_schema", lambda shape: brief(schema(shape)))

    def recording(chat, request, shape):
        reply = ask(chat, request, shape)
        replies[shape.__name__].append(reply)
        return reply

    monkeypatch.setattr(ChatClient, "ask", recording)
    queue, text = JobQueue(Settings()), Document.of_text("The gate of the garden is green.")
    with closing(queue.database):
        with queue.database.write() as session:
            about = {"source_ids": [add_source(session, text).id]}
        asked = Question(stem="What colour is the gate?", answer="green", distractors=("red",))
        about_question = about | {"question_set_id": question_set(queue, [asked])}
        jobs = [
            submit(queue, "generate", count=1, **about),
            submit(queue, "check", **about_question),
            submit(queue, "complete", count=2, **about_question),
        ]
        statuses = [run_job(queue, job_id) for job_id in jobs]
        assert all(each.job.state == "succeeded" and each.usage.tokens > 300 for each in statuses)
        assert statuses[0].job.done or statuses[0].job.rejections
    assert {"_Written", "_Revised", "_Solutions", "_Faults", "_Proposals"} <= set(replies)
