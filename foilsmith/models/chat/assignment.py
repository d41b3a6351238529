"""Gives the chat model its roles."""

from dataclasses import replace
from functools import lru_cache
from typing import Any, Literal

from foilsmith.core.answering import Answerer
from foilsmith.core.chat import ChatRole, ChatSettings, Suggester
from foilsmith.core.protocols import Models
from foilsmith.models.chat.answering import ChatAnswerer
from foilsmith.models.chat.conversation import Chat
from foilsmith.models.chat.suggesting import ChatSuggester
from foilsmith.models.chat.verifying import ChatEntailer, for_checking, for_completing, for_generating
from foilsmith.models.chat.writing import ChatContinuer, ChatFiller, ChatWriter

Work = Literal["generate", "complete", "check"]
_COMBINE = {"generate": for_generating, "complete": for_completing, "check": for_checking}

# All roles share one connection pool, or one copy of the weights.
_chat = lru_cache(maxsize=1)(Chat)


def with_chat(models: Models, settings: ChatSettings, work: Work = "generate") -> Models:
    """Outside "generate" only verification applies: completing ranks by the local models' probabilities.

    A role's name lists both models, since the local one keeps a part of every role.
    """
    chat, combine = _chat(settings), _COMBINE[work]
    roles = settings.roles if work == "generate" else settings.roles & {ChatRole.VERIFICATION}
    swaps: dict[ChatRole, dict[str, Any]] = {
        ChatRole.ELONGATION: {"continuer": ChatContinuer(chat, models.continuer)},
        ChatRole.FILLING: {"filler": ChatFiller(chat, models.filler)},
        ChatRole.STEMS: {"writer": ChatWriter(chat, models.writer)},
        ChatRole.VERIFICATION: {
            "entailer": ChatEntailer(chat, models.entailer, combine),
            "multilingual_entailer": ChatEntailer(chat, models.multilingual_entailer, combine),
        },
    }
    chosen = {field: model for role in roles for field, model in swaps.get(role, {}).items()}
    names = {field: f"{getattr(models.names, field)} + {settings.name}" for field in chosen}
    return replace(models, names=models.names.model_copy(update=names), **chosen)


def chat_answerer(settings: ChatSettings) -> Answerer | None:
    return ChatAnswerer(_chat(settings)) if ChatRole.ANSWERING in settings.roles else None


def chat_suggester(settings: ChatSettings) -> Suggester | None:
    return ChatSuggester(_chat(settings), settings.name) if ChatRole.DISTRACTORS in settings.roles else None
