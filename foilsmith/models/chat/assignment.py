"""Gives the chat model its roles."""

from dataclasses import replace
from functools import lru_cache
from typing import Any, Literal

from foilsmith.core.answering import Answerer
from foilsmith.core.chat import ChatRole, ChatSettings, Suggester
from foilsmith.core.languages import Language
from foilsmith.core.protocols import Models
from foilsmith.models.chat.answering import ChatAnswerer
from foilsmith.models.chat.conversation import Chat
from foilsmith.models.chat.suggesting import ChatSuggester
from foilsmith.models.chat.verifying import ChatEntailer, for_checking, for_completing, for_generating
from foilsmith.models.chat.writing import ChatContinuer, ChatFiller, ChatWriter

Work = Literal["generate", "complete", "check"]
_VERIFYING = frozenset({ChatRole.VERIFICATION})
_COMBINE = {"generate": for_generating, "complete": for_completing, "check": for_checking}

# All roles share one connection pool, or one copy of the weights.
_chat = lru_cache(maxsize=1)(Chat)


def with_chat(models: Models, settings: ChatSettings, work: Work = "generate") -> Models:
    """Outside "generate" only verification applies: completing ranks by the local models' probabilities.

    A role's name lists both models, since the local one keeps a part of every role.
    """
    roles = settings.roles if work == "generate" else settings.roles & _VERIFYING
    return _assign(models, settings, work, roles)


def _assign(models: Models, settings: ChatSettings, work: Work, roles: frozenset[ChatRole]) -> Models:
    if not roles:
        return models
    chat, combine = _chat(settings), _COMBINE[work]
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

    def of(language: Language) -> Models:
        # The other roles' prompts are in English, and would be answered in it.
        kept = roles if language.is_english else roles & _VERIFYING
        return _assign(models.of(language), settings, work, kept)

    return replace(models, names=models.names.model_copy(update=names), of=of, **chosen)


def chat_answerer(settings: ChatSettings) -> Answerer | None:
    return ChatAnswerer(_chat(settings)) if ChatRole.ANSWERING in settings.roles else None


def chat_suggester(settings: ChatSettings) -> Suggester | None:
    return ChatSuggester(_chat(settings), settings.name) if ChatRole.DISTRACTORS in settings.roles else None
