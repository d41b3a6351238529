"""Asks a chat model, wherever it runs, and keeps the replies that can be read."""

import logging
import re
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple, Protocol, TypeVar

from foilsmith.core.chat import PREFIX, ChatSettings
from foilsmith.core.errors import ModelError
from foilsmith.models.residency import resident

Value = TypeVar("Value")
Turns = tuple[str, ...]  # the user's and the assistant's in turn; the user's is first and last

MAX_MALFORMED_IN_A_ROW = 50
_THINKING = re.compile(r"\A.*</think>|<think>.*", re.DOTALL)
_log = logging.getLogger(__name__)


class Reply(NamedTuple):
    text: str  # empty if there was none
    cut_off: bool = False


class Backend(Protocol):
    def reply(self, conversations: Sequence[Turns], max_tokens: int) -> list[Reply]: ...


def messages(turns: Turns) -> list[dict[str, str]]:
    return [{"role": ("user", "assistant")[place % 2], "content": text} for place, text in enumerate(turns)]


class Chat:
    """Nothing is imported, loaded or contacted until the first question."""

    def __init__(self, settings: ChatSettings) -> None:
        self._settings = settings
        self._malformed = 0

    @cached_property
    def _backend(self) -> Backend:
        if self._settings.url:
            from foilsmith.models.chat.server import ServerModel

            return ServerModel(self._settings)
        from foilsmith.models.chat.local import LocalModel

        return resident(lambda: LocalModel(self._settings.model))

    def ask(
        self, conversations: Sequence[Turns], max_tokens: int, read: Callable[[int, Reply], Value | None]
    ) -> list[Value | None]:
        """`read` is given a conversation's position and its reply. None stands for a malformed one."""
        if not conversations:
            return []
        values = []
        replies = self._backend.reply(conversations, max_tokens + self._settings.thinking_tokens)
        for place, reply in enumerate(replies):
            text = _THINKING.sub("", reply.text).strip()
            values.append(read(place, reply._replace(text=text)) if text else None)
        self._count_malformed([value is None for value in values])
        return values

    def _count_malformed(self, malformed: list[bool]) -> None:
        model = self._settings.model
        if any(malformed):
            _log.warning("%d of %d replies from %s were malformed.", sum(malformed), len(malformed), model)
        self._malformed = self._malformed + len(malformed) if all(malformed) else 0
        if self._malformed >= MAX_MALFORMED_IN_A_ROW:
            count, self._malformed = self._malformed, 0
            raise ModelError(
                f"The chat model {model} gave {count} unusable replies in a row. Choose a stronger one or, "
                f"if it thinks before it replies, set {PREFIX}THINKING_TOKENS."
            )
