"""Chat models, on a server or on this machine, in the roles that an administrator gives them."""

from foilsmith.models.chat.assignment import chat_answerer, chat_suggester, with_chat

__all__ = ["chat_answerer", "chat_suggester", "with_chat"]
