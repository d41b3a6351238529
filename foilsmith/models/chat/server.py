"""A model behind an OpenAI-compatible server. Servers differ in what they accept, so it adapts to each."""

import re
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import openai
from pydantic import BaseModel, Field, ValidationError

from foilsmith.core.chat import PREFIX, ChatRequest, ChatSettings, NoReplyError, TooLongError
from foilsmith.core.documents import HAN_CHARACTER
from foilsmith.core.errors import ModelError
from foilsmith.models.chat.backend import (
    ContextFullError,
    OutageError,
    RawReply,
    Schema,
    messages,
    without_thoughts,
)

_BAD_REQUEST = (400, 413, 422)
_TOO_LONG = re.compile(r"context|too (?:long|large)|kv cache|max(?:imum|_\w+)[^.]* tokens", re.IGNORECASE)
# A parameter, and how a server that refuses it says so. Each has a plainer stand-in in `_parameters`.
_REFUSALS = {
    "max_tokens": re.compile(r"(?=.*max_tokens).*(?:unsupported|not supported)", re.IGNORECASE | re.DOTALL),
    "temperature": re.compile("temperature"),
    "json_schema": re.compile(r"response_format|schema|grammar", re.IGNORECASE),
    "json_object": re.compile(r"response_format|json", re.IGNORECASE),
}
_PROBE = ChatRequest("Reply in JSON.", "Say OK.", 16)
_SMALLEST_CUT = 1000  # Ollama cuts a prompt to half its window, and has none under 2,048 tokens
_QUOTED_CHARACTERS = 200
_MOST_TOKENS = 10**9  # what a database column holds
_NAMES_SHOWN = 10


class _Message(BaseModel):
    content: str | None = None
    reasoning: str | None = None  # Ollama and vLLM
    reasoning_content: str | None = None  # llama.cpp


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int = 0
    completion_tokens: int = 0
    total_tokens: int = 0  # some count thoughts here alone
    completion_tokens_details: dict[str, Any] | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None

    @property
    def text(self) -> str:
        return without_thoughts(self.choices[0].message.content or "")

    @property
    def cut_off_by_thinking(self) -> bool:
        message, details = self.choices[0].message, self.usage and self.usage.completion_tokens_details
        thought = message.reasoning or message.reasoning_content or (details or {}).get("reasoning_tokens")
        shown = "</think>" in (message.content or "")
        return self.choices[0].finish_reason == "length" and bool(thought or shown or not self.text)

    def out_of_context(self, max_tokens: int) -> bool:
        """Whether it was cut off short of the request's own limit."""
        written = self.usage.completion_tokens if self.usage else 0
        return self.choices[0].finish_reason == "length" and 0 < written < max_tokens


class _Served(BaseModel):
    id: str


class _Listing(BaseModel):
    data: list[_Served] = Field(min_length=1)


class _Client(openai.OpenAI):
    @property
    def default_headers(self) -> dict[str, Any]:
        """Without those that the library takes from OPENAI_* variables, which are for another service."""
        json = "application/json"
        return {"Accept": json, "Content-Type": json, "Authorization": f"Bearer {self.api_key}"}


class ServerModel:
    def __init__(self, settings: ChatSettings, model: str) -> None:
        self._settings, self._model, self._key = settings, model, settings.api_key.get_secret_value()
        self._client = _Client(
            base_url=settings.url,
            api_key=self._key or "none",  # or the library would look for one
            timeout=openai.Timeout(settings.timeout_seconds, connect=10),
            max_retries=0,
            # Text goes to that address alone: a proxy is used only where it cannot read it.
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False, trust_env=settings.url.lower().startswith("https")
            ),
        )
        self.has_answered = self._name_checked = False
        self._listing_lock = threading.Lock()
        self._refused: frozenset[str] = frozenset()
        self._thinking_tokens = 0
        self._has_written = False

    def expect_change(self) -> None:
        self._name_checked = False

    def reply(self, request: ChatRequest, schema: Schema, checkpoint: Callable[[], None]) -> RawReply:
        """No error is chained to its cause, because a server's own words can quote the key."""
        try:
            self._require_model()
            return self._reply(request, schema)
        except openai.APITimeoutError:
            what = f"did not reply in {self._settings.timeout_seconds:g} s ({PREFIX}TIMEOUT_SECONDS)."
            raise OutageError(self._about(what), overloaded=True) from None
        except openai.APIConnectionError as error:
            self.expect_change()
            what = f"cannot be reached ({self._quote(str(error.__cause__))}). Start it, or check {PREFIX}URL."
            raise OutageError(self._about(what)) from None
        except openai.APIStatusError as error:
            raise self._explain(error) from None
        except ValidationError:
            if self._has_written:
                raise NoReplyError(self._about("sent a reply that cannot be read.")) from None
            what = f"does not reply as an OpenAI-compatible one. Check {PREFIX}URL."
            raise ModelError(self._about(what)) from None

    def _reply(self, request: ChatRequest, schema: Schema) -> RawReply:
        room = self._thinking_tokens
        completion = self._call(request._replace(max_tokens=request.max_tokens + room), schema)
        tokens = _tokens(request, completion)
        if completion.cut_off_by_thinking and room < self._settings.thinking_tokens:
            self._thinking_tokens = self._settings.thinking_tokens
            again = self._reply(request, schema)
            return again._replace(tokens=again.tokens + tokens)
        if completion.cut_off_by_thinking and not completion.text and not self._has_written:
            raise ModelError(
                f"The chat model {self._model} thought until it had no room left to reply. Set "
                f"{PREFIX}REASONING_EFFORT to none or low, or raise {PREFIX}THINKING_TOKENS."
            )
        if completion.usage and _SMALLEST_CUT <= completion.usage.prompt_tokens < _fewest_tokens(request):
            raise TooLongError(
                self._about("read only a part of a request. Raise OLLAMA_CONTEXT_LENGTH."), tokens
            )
        if completion.out_of_context(request.max_tokens):
            raise TooLongError(
                self._about("ran out of context in a reply. Give the model a longer one."), tokens
            )
        self._has_written |= bool(completion.text)
        return RawReply(completion.text, tokens)

    def _call(self, request: ChatRequest, schema: Schema) -> _Completion:
        while True:
            refused = self._refused
            try:
                create = self._client.chat.completions.with_raw_response.create
                response = create(**self._parameters(request, schema, refused))
                return _Completion.model_validate_json(response.content)
            except openai.APIStatusError as error:
                if error.status_code not in _BAD_REQUEST:
                    raise
                if request is _PROBE:
                    named = (name for name, says in _REFUSALS.items() if says.search(str(error.body)))
                    if not (name := next((name for name in named if name not in refused), None)):
                        raise
                    self._refused |= {name}
                    continue
                self._call(_PROBE, schema)  # tells a fault of this request from a fault of them all
                if self._refused != refused:
                    continue
                fault = TooLongError if error.status_code == 413 or _overflows(error) else NoReplyError
                raise fault(self._about(f"refused a request: “{self._said(error)}”.")) from None

    def _parameters(self, request: ChatRequest, schema: Schema, refused: frozenset[str]) -> dict[str, Any]:
        # Ollama reads only max_tokens, and OpenAI's reasoning models only max_completion_tokens.
        limit = "max_completion_tokens" if "max_tokens" in refused else "max_tokens"
        shown = schema if "json_schema" in refused else None
        parameters = {"model": self._model, "messages": messages(request, shown), limit: request.max_tokens}
        if "temperature" not in refused:
            parameters["temperature"] = 0
        if "json_schema" not in refused:
            strict = {"name": "reply", "strict": True, "schema": schema}
            parameters["response_format"] = {"type": "json_schema", "json_schema": strict}
        elif "json_object" not in refused:
            parameters["response_format"] = {"type": "json_object"}
        if self._settings.reasoning_effort:
            parameters["reasoning_effort"] = self._settings.reasoning_effort
        return parameters

    def _require_model(self) -> None:
        """llama.cpp answers to any name, and provenance would then be false. Not every server has a list."""
        with self._listing_lock:
            if self._name_checked:
                return
            try:
                listed = self._client.models.with_raw_response.list().content
                names = [each.id for each in _Listing.model_validate_json(listed).data]
            except openai.InternalServerError:  # it may still be loading a model, so ask again next time
                self.has_answered = True
                return
            except (openai.APIStatusError, ValidationError):
                names = []
            wanted = f"/{self._model}".lower()
            if names and not any(f"/{name}".lower().endswith((wanted, f"{wanted}:latest")) for name in names):
                offered = ", ".join(names[:_NAMES_SHOWN])
                raise ModelError(self._about(f"has no model {self._model}. It has {offered}."))
            self.has_answered = self._name_checked = True

    def _explain(self, error: openai.APIStatusError) -> ModelError:
        status = error.status_code
        said = self._about(f"answered {status} for the model {self._model}: “{self._said(error)}”.")
        if status in (401, 403):
            return ModelError(self._about(f"refused access ({status}). Check {PREFIX}API_KEY."))
        if status == 402 or "insufficient_quota" in (error.code, error.type):
            return ModelError(f"{said} The account's quota is spent.")
        if status == 429 and "request too large" in self._said(error).lower():
            return TooLongError(said)  # for the account's rate limit, however long it waits
        if status >= 500 and _overflows(error):
            return ContextFullError(said, overloaded=True)
        if status >= 500 or status in (408, 409, 429):
            wait = 0.0
            with suppress(ValueError):  # it may be a date
                wait = float(error.response.headers.get("retry-after", 0))
            return OutageError(said, overloaded=status in (429, 503, 529), retry_after=wait)
        return ModelError(f"{said} Check {PREFIX}URL and {PREFIX}MODEL.")

    def _said(self, error: openai.APIStatusError) -> str:
        body = error.body
        return self._quote(str((body.get("message", body) if isinstance(body, dict) else body) or ""))

    def _quote(self, text: str) -> str:
        hidden = text.replace(self._key, "***") if self._key else text
        return " ".join(hidden.split())[:_QUOTED_CHARACTERS]

    def _about(self, what: str) -> str:
        return f"The chat server at {self._settings.url} {what}"


def _overflows(error: openai.APIStatusError) -> bool:
    return _TOO_LONG.search(str(error.body)) is not None


def _fewest_tokens(request: ChatRequest) -> int:
    """No tokenizer makes fewer of it."""
    text = f"{request.instructions} {request.data}"
    return len(text.split()) + len(HAN_CHARACTER.findall(text)) // 5


def _tokens(request: ChatRequest, completion: _Completion) -> int:
    """Estimated where the server gives no count, so that the budget still holds."""
    usage = completion.usage or _Usage()
    counted = max(usage.total_tokens, usage.prompt_tokens + usage.completion_tokens)
    return (
        min(counted, _MOST_TOKENS)
        or len(f"{request.instructions}{request.data}{completion.text}".encode()) // 4
    )
