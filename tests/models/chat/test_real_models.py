"""A small instruct model, on llama.cpp's server and in this process."""

import pytest

from foilsmith.core.answering import Choice
from foilsmith.core.chat import ChatRequest, ChatSettings, Shape, TooLongError
from foilsmith.core.errors import ModelError
from foilsmith.core.protocols import ModelNames
from foilsmith.models.chat.answering import ChatAnswerer
from foilsmith.models.chat.backend import backend_for
from foilsmith.models.chat.client import Journal, chat_clients
from foilsmith.models.hub import fetch
from tests.models.chat.llama import llama_server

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
