"""Settings. They come from the environment alone, so only whoever runs the service can choose models."""

import re
from pathlib import Path
from typing import Any, Literal, Self

from platformdirs import user_data_path
from pydantic import Field, ValidationInfo, field_validator, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from foilsmith.core.answerers import DEFAULT_ANSWERER, DEFAULT_ENCODER, RetrieverName
from foilsmith.core.chat import ChatSettings, chat_name
from foilsmith.core.errors import InputError
from foilsmith.core.instruct import DEFAULT_LOCAL_MODEL
from foilsmith.core.languages import language_table
from foilsmith.core.protocols import ModelNames

DEVICES = r"^(auto|cpu|cuda(:[0-9]{1,3})?)$"
_BROKEN_PASSWORD = {
    "database_url": r"[\w+]+://[^:/]*:[^@]*@[^?]*@",
    "broker_url": r"[\w+]+://[^:/@]*:[^@;]*[/?#][^@;]*@",
}


class Settings(BaseSettings):
    """Each field is read from `FOILSMITH_<FIELD>`, and a model from `FOILSMITH_MODELS__<ROLE>`."""

    model_config = SettingsConfigDict(
        env_prefix="FOILSMITH_", env_nested_delimiter="__", env_ignore_empty=True, frozen=True
    )

    home: Path = Field(default_factory=lambda: user_data_path("foilsmith", appauthor=False))
    # Empty means a SQLite file in `home`. These may hold passwords.
    database_url: str = Field(default="", repr=False)
    broker_url: str = Field(default="", repr=False)
    cache_dir: Path | None = None
    models: ModelNames = ModelNames()
    local_model: str = DEFAULT_LOCAL_MODEL  # writes when no chat model is set; or "off"
    chat: ChatSettings = ChatSettings()
    answerer: str = DEFAULT_ANSWERER  # a language model, whose likelihoods answer questions, or "chat"
    retriever: RetrieverName = "bm25"
    # What a request may fine-tune. The first is the default.
    distractor_bases: tuple[str, ...] = Field(
        default=(
            "google/flan-t5-base",
            "google/flan-t5-small",
            "google-t5/t5-base",
            "facebook/bart-base",
            "HuggingFaceTB/SmolLM2-135M",
            "ai-forever/ruT5-base",
            "ai-forever/rugpt3small_based_on_gpt2",
        ),
        min_length=1,
    )
    answerer_bases: tuple[str, ...] = Field(
        default=(DEFAULT_ENCODER, "sentence-transformers/all-MiniLM-L6-v2", "FacebookAI/roberta-base"),
        min_length=1,
    )
    # Marian models from English, by the language that they write.
    translators: dict[str, str] = {"ru": "Helsinki-NLP/opus-mt-en-ru"}
    bertscore_model: str = "google-bert/bert-base-multilingual-cased"
    bertscore_layer: int = Field(default=9, ge=1)

    device: str = Field(default="auto", pattern=DEVICES)
    model_memory_mb: int | None = Field(default=None, ge=1)  # for weights; None is half of the device's
    log_format: Literal["text", "json"] = "text"
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    # Long, because a model call that holds the GIL starves the heartbeat.
    lease_seconds: float = Field(default=90, gt=0)
    sweep_seconds: float = Field(default=2, gt=0)
    max_crashes: int = Field(default=3, ge=1)
    max_errors: int = Field(default=2, ge=1)
    stretch_seconds: float = Field(default=300, ge=0)  # of training, between checkpoints

    @field_validator("home", "cache_dir")
    @classmethod
    def _absolute(cls, path: Path | None) -> Path | None:
        return path and path.expanduser().absolute()

    @field_validator("device", "log_format", "log_level", mode="before")
    @classmethod
    def _in_any_case(cls, choice: Any) -> Any:
        return choice.lower() if isinstance(choice, str) else choice

    @field_validator("database_url", "broker_url")
    @classmethod
    def _keeps_its_password(cls, url: str, info: ValidationInfo) -> str:
        """The rest of a password that ends early is taken for a host or a port, which errors would quote."""
        if re.match(_BROKEN_PASSWORD[str(info.field_name)], url):
            raise ValueError("Percent-encode the password: @ is %40, / is %2F, ? is %3F and # is %23.")
        return url

    @model_validator(mode="after")
    def _chat_answerer_exists(self) -> Self:
        if self.answers_by_chat and not self.chat.model:
            raise InputError("FOILSMITH_ANSWERER is chat, so FOILSMITH_CHAT__MODEL must name a model.")
        return self

    @property
    def answers_by_chat(self) -> bool:
        return self.answerer.lower() == "chat"

    @property
    def instruct_model(self) -> str | None:
        return None if self.local_model.lower() == "off" else self.local_model

    def bases(self, family: str) -> tuple[str, ...]:
        return {"distractors": self.distractor_bases, "answerer": self.answerer_bases, "morphology": ()}[
            family
        ]

    @property
    def answerer_name(self) -> str:
        """Who answers when a job names no trained model."""
        return chat_name(self.chat.model) if self.answers_by_chat else self.answerer

    @property
    def everyday_models(self) -> list[str]:
        """Those that generating, checking and answering may load, in any language."""
        local_chat = [] if self.chat.url else filter(None, (self.chat.model, self.chat.checker))
        answerers = [] if self.answers_by_chat else [self.answerer]
        roles = [self.models, *(language.model_names(self.models) for language in language_table())]
        names = [name for each in roles for name in each.model_dump().values()]
        instruct = [self.instruct_model] if self.instruct_model and not self.chat.model else []
        return list(dict.fromkeys([*names, *answerers, *local_chat, *instruct]))

    @property
    def all_models(self) -> list[str]:
        rarer = [
            *self.distractor_bases,
            *self.answerer_bases,
            *self.translators.values(),
            self.bertscore_model,
        ]
        return list(dict.fromkeys([*self.everyday_models, *rarer]))

    @property
    def model_cache(self) -> Path:
        """Where converted models are kept."""
        return self.cache_dir or self.home / "models"
