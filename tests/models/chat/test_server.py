"""Settings, privacy and faults, against a mock."""

import json
import logging
import threading
import traceback

import pytest

from foilsmith.core.chat import ChatRole
from foilsmith.core.errors import InputError, ModelError
from foilsmith.core.settings import Settings
from foilsmith.models.chat.conversation import MAX_MALFORMED_IN_A_ROW, Chat
from tests.models.chat.mock_server import Raw, completion, serving

KEY = "sk-very-private"


def ask(chat, *prompts):
    return chat.ask([(prompt,) for prompt in prompts], 8, lambda _, reply: reply.text)


def configure(monkeypatch, **values):
    for name, value in values.items():
        monkeypatch.setenv(f"FOILSMITH_CHAT__{name}", value)


def test_settings_come_from_the_environment_and_hide_the_key(monkeypatch):
    assert not Settings().chat.roles
    configure(monkeypatch, ROLES="Stems, verification", MODEL="7", URL="http://127.0.0.1/v1", API_KEY=KEY)
    settings = Settings()
    assert settings.chat.roles == {ChatRole.STEMS, ChatRole.VERIFICATION}
    assert (settings.chat.model, settings.chat.api_key.get_secret_value()) == ("7", KEY)
    assert KEY not in f"{settings!r} {settings} {settings.chat.model_dump_json()}"


@pytest.mark.parametrize(
    ("values", "says"),
    [
        ({"ROLES": "stems"}, "MODEL must name"),
        ({"ROLES": "poetry", "MODEL": "m"}, "ROLES cannot be used.*'verification'"),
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
def test_nothing_ambient_is_used(server, monkeypatch, key):
    with serving() as elsewhere:
        for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
            monkeypatch.setenv(f"OPENAI_{name}", "ambient")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: ambient\nAuthorization: Bearer ambient")
        for name in ("OPENAI_BASE_URL", "HTTP_PROXY", "http_proxy"):
            monkeypatch.setenv(name, elsewhere.url)
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        assert ask(Chat(server.settings(api_key=key)), "one") == ["OK"]
    assert not elsewhere.headers
    assert {headers["Authorization"] for headers in server.headers} == {f"Bearer {key or 'none'}"}
    assert not any("ambient" in str(headers) for headers in server.headers)


def test_a_redirect_is_not_followed(server):
    with serving() as elsewhere, pytest.raises(ModelError, match="answered 307"):
        server.everything = Raw(307, headers=(("Location", f"{elsewhere.url}/chat/completions"),))
        ask(Chat(server.settings()), "one")
    assert not elsewhere.headers


def test_calls_are_concurrent_and_keep_their_order(server):
    together = threading.Barrier(3, timeout=30)
    server.say = lambda prompt: (together.wait(), prompt.upper())[1]
    assert ask(Chat(server.settings(concurrency=3, retries=0)), *"abcdef") == list("ABCDEF")


def test_passing_faults_are_retried(server):
    replies = iter([Raw(429), Raw(503), "at last"])
    server.say = lambda prompt: next(replies)
    assert ask(Chat(server.settings(retries=2)), "one") == ["at last"]


@pytest.mark.parametrize(
    "bad",
    [
        Raw(200, "{broken"),
        Raw(200, '{"choices": []}'),
        Raw(200, "[1]"),
        Raw(400, '{"error": {"message": "too long"}}'),
        completion(None),
        completion({"not": "text"}),
        completion("\ud800"),
        completion("<think>Let me see", "length"),
    ],
)
def test_a_malformed_reply_costs_only_itself(server, caplog, bad):
    server.say = lambda prompt: bad if prompt == "b" else f"<think>Hm.</think>\n{prompt}"
    assert ask(Chat(server.settings()), *"abc") == ["a", None, "c"]
    assert "1 of 3 replies from tutor were malformed" in caplog.text


def test_a_model_that_never_makes_sense_is_an_error(server):
    server.say = lambda prompt: ""
    chat = Chat(server.settings())
    assert ask(chat, "a") == [None]
    with pytest.raises(ModelError, match="unusable replies in a row"):
        ask(chat, *["a"] * (MAX_MALFORMED_IN_A_ROW - 1))


@pytest.mark.parametrize(
    ("status", "says"),
    [
        (401, "Check FOILSMITH_CHAT__API_KEY"),
        (404, "404 for the model tutor.*FOILSMITH_CHAT__MODEL"),
        (400, "400 for the model tutor.*No use for"),
        (500, "answered 500"),
        (200, "does not reply as an OpenAI-compatible"),
    ],
)
@pytest.mark.parametrize("midway", [False, True])
def test_a_failing_server_is_one_clear_error_without_the_key(server, caplog, status, says, midway):
    caplog.set_level(logging.DEBUG)
    chat = Chat(server.settings(api_key=KEY, retries=1))
    if midway:
        ask(chat, "one")
    server.everything = Raw(status, json.dumps({"error": {"message": f"No use for\n{KEY}"}}))
    with pytest.raises(ModelError, match=says) as caught:
        ask(chat, *"abc")
    assert "\n" not in str(caught.value)
    assert KEY not in "".join(traceback.format_exception(caught.value)) + caplog.text


def test_a_failure_cancels_the_waiting_calls(server):
    server.say = lambda prompt: Raw(500)
    with pytest.raises(ModelError):
        ask(Chat(server.settings(retries=0)), *["a"] * 500)
    assert len(server.requests) < 250


def test_a_model_that_is_not_listed_is_refused_but_a_list_is_not_required(server):
    with pytest.raises(ModelError, match=r"has no model tuter\. It has tutor:latest"):
        ask(Chat(server.settings(model="tuter")), "one")
    assert not server.requests
    server.listing = Raw(404)
    assert ask(Chat(server.settings()), "one") == ["OK"]


def test_a_slow_server_times_out_after_its_retries(server):
    released = threading.Event()
    server.say = lambda prompt: (released.wait(30), "late")[1]
    with pytest.raises(ModelError, match="did not reply in 1 s"):
        ask(Chat(server.settings(timeout_seconds=1, retries=1)), "one")
    released.set()
    assert server.prompts == ["one", "one"]


def test_a_server_that_is_down_is_named():
    with serving() as stopped:
        settings = stopped.settings(retries=0)
    with pytest.raises(ModelError, match=f"{stopped.url} cannot be reached"):
        ask(Chat(settings), "one")
