"""A model behind an OpenAI-compatible server."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, cast

import openai
from pydantic import BaseModel, Field, ValidationError

from foilsmith.core.chat import PREFIX, ChatSettings
from foilsmith.core.errors import ModelError
from foilsmith.models.chat.conversation import Reply, Turns, messages

_ABOUT_ONE_PROMPT = (400, 413, 422)  # too long for the window, say, or stopped by a content filter
_QUOTED_CHARACTERS = 200
_NAMES_SHOWN = 10


class _Message(BaseModel):
    content: str | None = None


class _Candidate(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Completion(BaseModel):
    choices: list[_Candidate] = Field(min_length=1)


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
    def __init__(self, settings: ChatSettings) -> None:
        self._settings, self._key = settings, settings.api_key.get_secret_value()
        self._client = _Client(
            base_url=settings.url,
            api_key=self._key or "none",  # or the library would look for one
            timeout=settings.timeout_seconds,
            max_retries=settings.retries,
            # Text goes to that address alone: a proxy is used only where it cannot read it.
            http_client=openai.DefaultHttpxClient(
                follow_redirects=False, trust_env=settings.url.lower().startswith("https")
            ),
        )
        with self._explaining():
            self._require_model()
            self._require_replies()

    def reply(self, conversations: Sequence[Turns], max_tokens: int) -> list[Reply]:
        # The first failure cancels the calls that have not begun.
        with self._explaining(), ThreadPoolExecutor(self._settings.concurrency) as pool:
            replies = list(pool.map(lambda turns: self._attempt(turns, max_tokens), conversations))
            if not any(replies):
                self._require_replies()
        return [reply or Reply("") for reply in replies]

    def _attempt(self, turns: Turns, max_tokens: int) -> Reply | None:
        try:
            return self._call(turns, max_tokens)
        except ValidationError:
            return None
        except openai.APIStatusError as error:
            if error.status_code in _ABOUT_ONE_PROMPT:
                return None
            raise

    def _call(self, turns: Turns, max_tokens: int) -> Reply:
        response = self._client.chat.completions.with_raw_response.create(
            model=self._settings.model,
            messages=cast(Any, messages(turns)),
            max_tokens=max_tokens,
            temperature=0,
        )
        best = _Completion.model_validate_json(response.content).choices[0]
        return Reply(best.message.content or "", best.finish_reason == "length")

    def _require_replies(self) -> None:
        """Tells a fault of one prompt from a fault of them all."""
        self._call(("Say OK.",), 16)

    def _require_model(self) -> None:
        """llama.cpp answers to any name, and provenance would then be false. Not every server has a list."""
        wanted = self._settings.model
        with suppress(openai.APIStatusError, ValidationError):
            listing = _Listing.model_validate_json(self._client.models.with_raw_response.list().content)
            names = [each.id for each in listing.data]
            if not any(f"/{name}".endswith((f"/{wanted}", f"/{wanted}:latest")) for name in names):
                raise self._error(f"has no model {wanted}. It has {', '.join(names[:_NAMES_SHOWN])}.")

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        """The causes are not chained, because a server's own words can quote the key."""
        try:
            yield
        except openai.APITimeoutError:
            seconds = self._settings.timeout_seconds
            raise self._error(f"did not reply in {seconds:g} s. Raise {PREFIX}TIMEOUT_SECONDS.") from None
        except openai.APIConnectionError as error:
            cause = self._quote(str(error.__cause__))
            raise self._error(f"cannot be reached ({cause}). Start it, or check {PREFIX}URL.") from None
        except (openai.AuthenticationError, openai.PermissionDeniedError) as error:
            raise self._error(f"refused access ({error.status_code}). Check {PREFIX}API_KEY.") from None
        except openai.APIStatusError as error:
            said = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
            hint = f" Check {PREFIX}URL and {PREFIX}MODEL." if error.status_code < 429 else ""
            raise self._error(
                f"answered {error.status_code} for the model {self._settings.model}: "
                f"“{self._quote(str(said or ''))}”.{hint}"
            ) from None
        except ValidationError:
            raise self._error(f"does not reply as an OpenAI-compatible one. Check {PREFIX}URL.") from None

    def _quote(self, text: str) -> str:
        hidden = text.replace(self._key, "***") if self._key else text
        return " ".join(hidden.split())[:_QUOTED_CHARACTERS]

    def _error(self, what: str) -> ModelError:
        return ModelError(f"The chat server at {self._settings.url} {what}")
