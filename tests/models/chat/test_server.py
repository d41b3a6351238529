"""Settings, privacy and faults, against a mock."""

import logging
import threading
import time
import traceback

import pytest

from foilsmith.core.answering import Choice
from foilsmith.core.chat import ChatRequest, NoReplyError, Shape, TooLongError
from foilsmith.core.errors import InputError, ModelError
from foilsmith.core.settings import Settings
from foilsmith.models.chat import client
from foilsmith.models.chat.answering import ChatAnswerer
from foilsmith.models.chat.client import MAX_UNUSABLE_IN_A_ROW, Journal, chat_clients
from tests.models.chat.mock_server import Raw, completion, error, serving

KEY = "sk-very-private"


class Echo(Shape):
    said: str


def echo(request):
    return {"said": request["messages"][-1]["content"]}


def chat_for(server, **changes):
    return chat_clients(server.settings(**changes), Journal())[0]


def ask(chat, *prompts):
    def one(prompt):
        try:
            return chat.ask(ChatRequest("Repeat it.", prompt, 8), Echo).said
        except NoReplyError as failure:
            return type(failure)

    return list(chat.map(one, prompts))


def unless(prompt, reply):
    return lambda request: reply if echo(request)["said"] == prompt else echo(request)


@pytest.fixture(autouse=True)
def brisk(monkeypatch):
    monkeypatch.setattr(client, "_LONGEST_PAUSE", 0.05)


@pytest.fixture
def echoing(server):
    server.say = echo
    return server


def configure(monkeypatch, **values):
    for name, value in values.items():
        monkeypatch.setenv(f"FOILSMITH_CHAT__{name}", value)


def test_settings_come_from_the_environment_and_hide_the_key(monkeypatch):
    assert not Settings().chat.model
    configure(monkeypatch, MODEL="7", URL="http://127.0.0.1/v1", API_KEY=KEY)
    settings = Settings()
    assert (settings.chat.model, settings.chat.api_key.get_secret_value()) == ("7", KEY)
    assert KEY not in f"{settings!r} {settings} {settings.chat.model_dump_json()}"


@pytest.mark.parametrize(
    ("values", "says"),
    [
        ({"URL": "http://127.0.0.1"}, "URL is set, so FOILSMITH_CHAT__MODEL must name"),
        ({"CHECKER": "m"}, "MODEL must name"),
        ({"ROLES": "stems", "MODEL": "m"}, "ROLES cannot be used. Remove it"),
        ({"API_KEY": KEY}, "URL must name"),
        ({"APIKEY": KEY}, "APIKEY cannot be used"),
        ({"API_KEY": f"{KEY}\né", "URL": "http://127.0.0.1"}, "API_KEY cannot be used"),
        ({"URL": f"http://me:{KEY}@127.0.0.1/v1"}, "no password"),
        ({"URL": f"http://127.0.0.1/v1?key={KEY}"}, "no password"),
        ({"URL": "localhost:11434"}, "should be like"),
        ({"CONCURRENCY": "0", "API_KEY": KEY}, "CONCURRENCY cannot be used"),
    ],
)
def test_bad_settings_are_named_without_the_key(monkeypatch, values, says):
    configure(monkeypatch, **values)
    with pytest.raises(InputError, match=says) as caught:
        Settings()
    assert KEY not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize("key", ["", KEY])
def test_nothing_ambient_is_used(echoing, monkeypatch, key):
    with serving() as elsewhere:
        for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
            monkeypatch.setenv(f"OPENAI_{name}", "ambient")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: ambient\nAuthorization: Bearer ambient")
        for name in ("OPENAI_BASE_URL", "HTTP_PROXY", "http_proxy"):
            monkeypatch.setenv(name, elsewhere.url)
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        assert ask(chat_for(echoing, api_key=key), "one") == ["one"]
    assert not elsewhere.headers
    assert {headers["Authorization"] for headers in echoing.headers} == {f"Bearer {key or 'none'}"}
    assert not any("ambient" in str(headers) for headers in echoing.headers)


def test_a_redirect_is_not_followed(server):
    with serving() as elsewhere, pytest.raises(ModelError, match="answered 307"):
        server.say = lambda _: Raw(307, headers=(("Location", f"{elsewhere.url}/chat/completions"),))
        ask(chat_for(server), "one")
    assert not elsewhere.headers


def test_calls_are_concurrent_and_keep_their_order_past_one_window(server):
    together = threading.Barrier(3, timeout=30)
    server.say = lambda request: (together.wait(), echo(request))[1]
    prompts = list(map(str, range(30)))
    assert ask(chat_for(server, concurrency=3), *prompts) == prompts


def test_a_reasoning_models_refusals_are_adapted_to_once(server):
    def say(request):
        if "max_tokens" in request:
            return error(400, "Unsupported parameter: use max_completion_tokens.", param="max_tokens")
        return (
            error(400, "Only 1 is supported.", param="temperature")
            if "temperature" in request
            else echo(request)
        )

    server.say, chat = say, chat_for(server)
    assert ask(chat, "a") + ask(chat, "b") == ["a", "b"]
    assert [each.get("max_completion_tokens") for each in server.requests] == [None, None, 16, 16, 8, 8]


@pytest.mark.parametrize("accepted", [{"type": "json_object"}, None])
def test_a_server_without_schemas_is_shown_the_schema(server, accepted):
    refusal = error(400, "This response_format type is unavailable.")
    server.say = lambda request: echo(request) if request.get("response_format") == accepted else refusal
    assert ask(chat_for(server), "a") == ["a"]
    assert '"required": ["said"]' in server.requests[-1]["messages"][0]["content"]


@pytest.mark.parametrize(
    "thoughts", [completion("", "length", reasoning="Hm"), completion("<think>Hm", "length")]
)
def test_a_thinking_model_is_given_room_or_else_named(server, thoughts):
    server.say = lambda request: echo(request) if request["max_tokens"] > 5000 else thoughts
    assert ask(chat_for(server), "a") == ["a"]
    with pytest.raises(ModelError, match=r"no room left.*REASONING_EFFORT"):
        ask(chat_for(server, thinking_tokens=100, reasoning_effort="low"), "a")
    assert server.requests[-1]["reasoning_effort"] == "low" and "reasoning_effort" not in server.requests[0]


@pytest.mark.parametrize(
    "content",
    [
        '<think>{"said": "no"}</think>\n{"said": "a"}',
        'Here:\n```json\n{"said": "a"}\n```',
        '{"said": "a\\u0000", "mo',
    ],
)
def test_a_reply_is_found_among_chatter(server, content):
    server.say = lambda _: completion(content)
    assert ask(chat_for(server), "x") == ["a"]


@pytest.mark.parametrize(
    ("bad", "fault"),
    [
        (Raw(200, "{broken"), NoReplyError),
        (Raw(200, '{"choices": []}'), NoReplyError),
        (completion(None), NoReplyError),
        (completion("\ud800"), NoReplyError),
        (completion('{"other": 1}'), NoReplyError),
        (error(400, "It was filtered."), NoReplyError),
        (error(400, "The maximum context length is 4096."), TooLongError),
        (Raw(413), TooLongError),
        (error(400, "Too long for the context, with 90 in the response_format schemas."), TooLongError),
        (error(429, "Request too large for it on tokens per min (TPM)."), TooLongError),
        (error(500, "Context size has been exceeded."), TooLongError),
    ],
)
def test_a_fault_of_one_request_costs_only_itself(server, bad, fault):
    server.say = unless("b", bad)
    assert ask(chat_for(server, concurrency=1), *"abc") == ["a", fault, "c"]
    assert all(each["response_format"]["type"] == "json_schema" for each in server.requests)


def test_a_prompt_that_was_cut_silently_is_too_long(server):
    server.say = lambda _: completion('{"said": "a"}', prompt_tokens=2050)
    assert ask(chat_for(server), "word " * 1500, "word " * 4000) == ["a", TooLongError]


def test_an_unreadable_reply_is_asked_for_again_but_not_for_ever(server):
    replies = iter([completion("Sure!"), {"said": "a"}])
    server.say, chat = lambda _: next(replies, completion("Sure!")), chat_for(server)
    assert ask(chat, "a") == ["a"]
    with pytest.raises(ModelError, match="unusable replies in a row"):
        ask(chat, *"a" * MAX_UNUSABLE_IN_A_ROW)


@pytest.mark.parametrize(
    ("status", "code", "says"),
    [
        (401, None, "Check FOILSMITH_CHAT__API_KEY"),
        (402, None, "quota is spent"),
        (429, "insufficient_quota", "quota is spent"),
        (404, None, "404 for the model tutor.*FOILSMITH_CHAT__MODEL"),
        (400, None, "400 for the model tutor.*No use for"),
        (200, None, "does not reply as an OpenAI-compatible"),
    ],
)
def test_a_lasting_fault_is_one_clear_error_at_once_without_the_key(server, caplog, status, code, says):
    caplog.set_level(logging.DEBUG)
    server.say = lambda _: error(status, f"No use for\n{KEY}", code=code)
    with pytest.raises(ModelError, match=says) as caught:
        ask(chat_for(server, api_key=KEY), "a")
    assert "\n" not in str(caught.value) and len(server.requests) <= 2
    assert KEY not in "".join(traceback.format_exception(caught.value)) + caplog.text


def test_an_outage_is_waited_out(server):
    replies = iter([Raw(429), Raw(503), Raw(500), Raw(502), Raw(429, headers=(("Retry-After", "0.2"),))] * 2)
    server.say = lambda request: next(replies, None) or echo(request)
    assert ask(chat_for(server), "one") == ["one"]


def test_a_restart_is_waited_out():
    with serving() as first:
        first.say, chat = echo, chat_for(first)
        assert ask(chat, "a") == ["a"]
    down, answers = threading.Event(), []
    chat._journal.report_outage = lambda cause: cause and down.set()
    waiting = threading.Thread(target=lambda: answers.extend(ask(chat, "b")))
    waiting.start()
    assert down.wait(30)
    with serving(first.server_port) as second:
        second.say = echo
        waiting.join(30)
    assert answers == ["b"]


@pytest.mark.parametrize("reply", [Raw(503), Raw(429, headers=(("Retry-After", "86400"),))])
def test_an_outage_is_waited_for_only_so_long(server, reply):
    server.say = lambda _: reply
    with pytest.raises(ModelError, match=r"answered.*waits up to 0\.3 s"):
        ask(chat_for(server, outage_seconds=0.3), "one")


def test_an_overflowing_server_gets_fewer_calls_at_once(server):
    room, refused = threading.Semaphore(2), []

    def say(request):
        if not room.acquire(blocking=False):
            refused.append(request)
            return error(500, "Context size has been exceeded.")
        time.sleep(0.02)
        room.release()
        return echo(request)

    server.say, prompts = say, list(map(str, range(60)))
    assert ask(chat_for(server, concurrency=16), *prompts) == prompts
    assert 0 < len(refused) < 40


def test_a_model_that_is_not_listed_is_refused_but_case_and_a_list_do_not_matter(echoing):
    with pytest.raises(ModelError, match=r"has no model tuter\. It has tutor:latest"):
        ask(chat_for(echoing, model="tuter"), "one")
    assert not echoing.requests
    assert ask(chat_for(echoing, model="TUTOR"), "one") == ["one"]
    echoing.listing = Raw(404)
    assert ask(chat_for(echoing, model="other"), "one") == ["one"]


def test_a_server_that_has_changed_its_model_is_refused_at_the_next_job(echoing):
    assert ask(chat_for(echoing), "one") == ["one"]
    echoing.listing = Raw(200, '{"data": [{"id": "tiny"}]}')
    with pytest.raises(ModelError, match="It has tiny"):
        ask(chat_for(echoing), "one")


def test_the_name_is_checked_once_a_loading_server_is_ready(server):
    def loading(request):
        server.listing, server.say = Raw(200, '{"data": [{"id": "tiny"}]}'), echo
        return Raw(503)

    server.listing, server.say = Raw(503), loading
    with pytest.raises(ModelError, match="It has tiny"):
        ask(chat_for(server), "one")


def test_a_slow_server_is_named(server):
    released = threading.Event()
    server.say = lambda request: (released.wait(30), echo(request))[1]
    with pytest.raises(ModelError, match=r"did not reply in 0\.2 s"):
        ask(chat_for(server, timeout_seconds=0.2, outage_seconds=0), "one")
    released.set()


def test_a_server_that_never_answered_is_not_waited_for_long(monkeypatch):
    monkeypatch.setattr(client, "_FIRST_CONTACT_SECONDS", 0.2)
    with serving() as stopped:
        pass
    with pytest.raises(ModelError, match=f"{stopped.url} cannot be reached"):
        ask(chat_for(stopped), "one")


def test_answers_do_not_depend_on_the_order_of_options(server):
    answerer, choice = ChatAnswerer(chat_for(server)), Choice("Which?", ("b", "a", "c"))
    assert answerer.answer([choice]) == [[0, 1, 0]]
    for say in (lambda data: {"answer": data["options"][0]}, lambda data: {"answer": "none of them"}):
        server.tutor.answer = say
        assert answerer.answer([choice]) == [pytest.approx([1 / 3] * 3)]


@pytest.mark.parametrize(
    ("said", "votes"),
    [("It is the Cell wall.", [0, 1, 0]), ("cell", [1, 0, 0]), ("cell or leaf", [1 / 3] * 3)],
)
def test_a_vote_names_exactly_one_option(server, said, votes):
    server.say = lambda request: {"answer": said}
    choice = Choice("Which?", ("cell", "cell wall", "leaf"))
    assert ChatAnswerer(chat_for(server)).answer([choice]) == [pytest.approx(votes)]
