"""The chat model that writes and checks questions: its settings, and how the methods talk to it."""

import re
from collections.abc import Callable, Generator, Iterable, Sequence
from typing import Any, NamedTuple, Protocol, Self, TypeVar
from urllib.parse import urlsplit

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    ModelWrapValidatorHandler,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)

from foilsmith.core.errors import InputError, ModelError

PREFIX = "FOILSMITH_CHAT__"


Item = TypeVar("Item")
Result = TypeVar("Result")
Reply = TypeVar("Reply", bound="Shape")


class ChatSettings(BaseModel):
    """With a `url`, `model` is that server's name for it. Without, a Hugging Face name or a folder."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    model: str = ""  # the author; with none, the built-in models write and nothing leaves the machine
    checker: str = ""  # empty means the author
    url: str = ""
    api_key: SecretStr = SecretStr("")
    concurrency: int = Field(default=4, ge=1, le=256)
    token_budget: int = Field(default=3_000_000, ge=1)  # for each job
    timeout_seconds: float = Field(default=600, gt=0, le=7200)
    outage_seconds: float = Field(default=600, ge=0, le=86_400)
    reasoning_effort: str = Field(default="", pattern="^[a-z]*$")  # empty leaves it to the server
    thinking_tokens: int = Field(default=16_000, ge=0, le=200_000)  # room for a model that is seen to think

    @field_validator("url")
    @classmethod
    def _plain_address(cls, url: str) -> str:
        try:
            parts = urlsplit(url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if url and (not usable or re.search(r"[\s@?#]", url) or not url.isprintable()):
            raise ValueError("It should be like http://localhost:11434/v1, with no password or query")
        return url

    @field_validator("api_key")
    @classmethod
    def _fits_a_header(cls, key: SecretStr) -> SecretStr:
        text = key.get_secret_value().strip()
        if not re.fullmatch("[!-~]*", text):
            raise ValueError("It should be ASCII without spaces")
        return SecretStr(text)

    @model_validator(mode="wrap")
    @classmethod
    def _explain(cls, values: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        """Pydantic's own errors quote their input, which holds the key."""
        try:
            settings = validate(values)
        except ValidationError as error:
            fault = error.errors()[0]
            name, why = str((*fault["loc"], "")[0]).upper(), fault["msg"].removeprefix("Value error, ")
            if fault["type"] == "extra_forbidden":
                why = f"Remove it: the settings are {', '.join(map(str.upper, cls.model_fields))}"
            raise InputError(f"{PREFIX}{name} cannot be used. {why}.") from None
        if (settings.url or settings.checker) and not settings.model:
            given = "URL" if settings.url else "CHECKER"
            raise InputError(f"{PREFIX}{given} is set, so {PREFIX}MODEL must name a model.")
        if settings.api_key.get_secret_value() and not settings.url:
            raise InputError(f"{PREFIX}API_KEY is set, so {PREFIX}URL must name the server that it is for.")
        return settings


def chat_name(model: str) -> str:
    """For provenance, which is exported and so holds no address."""
    return f"chat:{model}"


class Shape(BaseModel):
    """A reply's schema, or a part of one. Servers' strict mode needs every field to be required."""

    model_config = ConfigDict(json_schema_extra={"additionalProperties": False}, coerce_numbers_to_str=True)


class ChatRequest(NamedTuple):
    instructions: str
    data: str  # all of the user's text, as JSON, so that none of it can pass for an instruction
    max_tokens: int


class NoReplyError(ModelError):
    """One request got no usable reply. Others may."""

    def __init__(self, cause: str, tokens: int = 0) -> None:
        super().__init__(cause)
        self.tokens = tokens  # that it cost all the same


class TooLongError(NoReplyError):
    """A request does not fit the model's context."""


class Chat(Protocol):
    """A chat model at work on one job. Several threads may use it at once."""

    @property
    def name(self) -> str: ...

    def ask(self, request: ChatRequest, shape: type[Reply]) -> Reply:
        """Raises `NoReplyError` for this request alone, and `ModelError` if none can be answered."""

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Generator[Result]:
        """Works on enough items at once to keep the model busy, and gives the results in order."""


def in_halves(
    ask: Callable[[Sequence[Item]], list[Result]],
    items: Sequence[Item],
    give_up: Callable[[Item, NoReplyError], Result],
) -> list[Result]:
    """One result an item. Where a call gets no usable reply, it asks about fewer items at once."""
    try:
        return ask(items) if items else []
    except NoReplyError as error:
        if len(items) == 1:
            return [give_up(items[0], error)]
        middle = len(items) // 2
        return in_halves(ask, items[:middle], give_up) + in_halves(ask, items[middle:], give_up)
