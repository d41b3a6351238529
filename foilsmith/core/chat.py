"""Which roles a chat model takes, and where it runs. With no roles, none is loaded or called."""

import re
from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated, Any, Protocol, Self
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
from pydantic_settings import NoDecode

from foilsmith.core.errors import InputError
from foilsmith.core.questions import Question

PREFIX = "FOILSMITH_CHAT__"


class ChatRole(StrEnum):
    ELONGATION = "elongation"
    FILLING = "filling"
    VERIFICATION = "verification"
    ANSWERING = "answering"
    DISTRACTORS = "distractors"
    STEMS = "stems"


class ChatSettings(BaseModel):
    """With a `url`, `model` is that server's name for it. Without, a Hugging Face name or a folder."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    roles: Annotated[frozenset[ChatRole], NoDecode] = frozenset()
    model: str = ""
    url: str = ""
    api_key: SecretStr = SecretStr("")
    concurrency: int = Field(default=4, ge=1, le=64)
    timeout_seconds: float = Field(default=120, gt=0, le=3600)
    retries: int = Field(default=2, ge=0, le=10)
    thinking_tokens: int = Field(default=0, ge=0, le=100_000)  # for a model that reasons before it replies

    @field_validator("roles", mode="before")
    @classmethod
    def _split(cls, roles: Any) -> Any:
        return roles.lower().replace(",", " ").split() if isinstance(roles, str) else roles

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
            raise InputError(f"{PREFIX}{name} cannot be used. {why}.") from None
        if settings.roles and not settings.model:
            raise InputError(f"{PREFIX}ROLES is set, so {PREFIX}MODEL must name a model.")
        if settings.api_key.get_secret_value() and not settings.url:
            raise InputError(f"{PREFIX}API_KEY is set, so {PREFIX}URL must name the server that it is for.")
        return settings

    @property
    def name(self) -> str:
        """For provenance, which is exported and so holds no address."""
        return f"chat:{self.model}"


class Suggester(Protocol):
    @property
    def name(self) -> str: ...

    def suggest(
        self, questions: Sequence[Question], examples: Sequence[Sequence[Question]], count: int
    ) -> list[list[str]]:
        """At most `count` unchecked distractors for each question, given its own examples, nearest first."""
