"""A small instruct model, on llama.cpp's server and in this process."""

import pytest

from foilsmith.core.answering import Choice
from foilsmith.core.chat import ChatRole, ChatSettings
from foilsmith.core.errors import ModelError
from foilsmith.core.protocols import ModelNames
from foilsmith.core.questions import Question
from foilsmith.models.chat import chat_answerer, chat_suggester, with_chat
from foilsmith.models.chat.conversation import Chat
from foilsmith.models.hub import fetch
from tests.models.chat.llama import llama_server

INSTRUCT = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with llama_server(fetch(INSTRUCT), "smol", "open-sesame", tmp_path_factory.mktemp("llama")) as url:
        yield {"url": url, "model": "smol", "api_key": "open-sesame"}


@pytest.fixture(scope="module", params=["server", "local"])
def settings(request):
    where = request.getfixturevalue("served") if request.param == "server" else {"model": INSTRUCT}
    return ChatSettings(roles=set(ChatRole), **where)


def say(settings, *prompts):
    return Chat(settings).ask([(prompt,) for prompt in prompts], 12, lambda _, reply: reply.text)


def test_it_replies_and_an_overlong_prompt_costs_only_itself(settings):
    reply, overlong = say(settings, "What is the capital of France?", "word " * 9000)
    assert "Paris" in reply
    assert overlong is None


def test_it_answers_from_a_reference_in_any_order(settings):
    choice = Choice("What colour is the gate?", ("green", "red"), ("The gate is green.",))
    answerer = chat_answerer(settings)
    [[green, red]] = answerer.answer([choice])
    assert green > red
    assert answerer.answer([choice._replace(options=("red", "green"))]) == [[red, green]]


def test_it_suggests_distractors_from_examples(settings):
    examples = [
        Question(stem="Which planet is red?", answer="Mars", distractors=("Venus", "Saturn", "Neptune")),
        Question(stem="Which gas do we need?", answer="oxygen", distractors=("argon", "helium", "neon")),
    ]
    question = Question(stem="Which metal is liquid?", answer="mercury")
    [found] = chat_suggester(settings).suggest([question], [examples], 3)
    assert found and "mercury" not in found


def test_it_elongates(settings, models):
    [more] = with_chat(models, settings).continuer.extend(["Plants make sugar in their leaves."], 14)
    assert more.startswith(" ") and 1 <= len(more.split()) <= 14


@pytest.mark.parametrize(
    ("wrong", "says"), [({"api_key": "open-barley"}, "API_KEY"), ({"model": "large"}, "It has smol")]
)
def test_a_wrong_key_or_name_is_refused(served, wrong, says):
    with pytest.raises(ModelError, match=says):
        say(ChatSettings(**served | wrong), "Hello")


def test_a_model_that_was_not_made_to_chat_is_refused():
    with pytest.raises(ModelError, match="no chat template"):
        say(ChatSettings(model=ModelNames().continuer), "Hello")
