"""What a chat model must do, wherever it runs."""

import json
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple, Protocol

from foilsmith.core.chat import ChatRequest, ChatSettings
from foilsmith.core.errors import ModelError
from foilsmith.models.residency import resident

Schema = dict[str, Any]


class RawReply(NamedTuple):
    text: str  # without the model's thoughts; empty if there was none
    tokens: int  # read and written


class OutageError(ModelError):
    """The server cannot reply now, and may later."""

    def __init__(self, cause: str, *, overloaded: bool = False, retry_after: float = 0) -> None:
        super().__init__(cause)
        self.overloaded, self.retry_after = overloaded, retry_after


class ContextFullError(OutageError):
    """The calls in flight do not fit the server's context together."""


class Backend(Protocol):
    @property
    def has_answered(self) -> bool:
        """Until it has, a lost connection is as likely a wrong address as a restart."""

    def expect_change(self) -> None:
        """The server may have been restarted with another model."""

    def reply(self, request: ChatRequest, schema: Schema, checkpoint: Callable[[], None]) -> RawReply: ...


@lru_cache(maxsize=2)  # an author and a checker
def backend_for(settings: ChatSettings, model: str) -> Backend:
    """Nothing is loaded or contacted until the first request."""
    if settings.url:
        from foilsmith.models.chat.server import ServerModel

        return ServerModel(settings, model)
    from foilsmith.models.chat.local import LocalChat, LocalModel

    return LocalChat(resident(lambda: LocalModel(model)))


def messages(request: ChatRequest, schema: Schema | None = None) -> list[dict[str, str]]:
    """Give `schema` if the model cannot be held to it in another way."""
    shape = f"\n\nReply with JSON alone, in this schema: {json.dumps(schema)}" if schema else ""
    return [
        {"role": "system", "content": request.instructions + shape},
        {"role": "user", "content": request.data},
    ]


def without_thoughts(text: str) -> str:
    """Some servers leave a thinking model's thoughts before its reply."""
    if not text.lstrip().startswith("{"):
        _, closed, rest = text.partition("</think>")
        text = rest if closed else text.partition("<think>")[0]
    return text.strip()
