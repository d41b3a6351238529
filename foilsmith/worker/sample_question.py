"""Tries the chat model on one real question, outside any job."""

from foilsmith.core.chat import ChatSettings
from foilsmith.core.documents import Document
from foilsmith.core.errors import ModelError
from foilsmith.core.generation import Request, Style
from foilsmith.core.questions import Kind, Level, Question
from foilsmith.methods.gate.solver import chat_gate
from foilsmith.methods.generate import generate
from foilsmith.methods.sources.author import Author
from foilsmith.models.chat.client import Journal, chat_clients

_TEXT = (
    "A lever balances when the turning effects on its two sides are equal. The turning effect of a force is "
    "its size multiplied by its distance from the pivot. So a small force far from the pivot can balance a "
    "large force close to it."
)


def sample_question(settings: ChatSettings) -> Question:
    """Raises `ModelError` unless one is written and passes the gate. It waits for no outage."""
    author, checker = chat_clients(settings.model_copy(update={"outage_seconds": 0}), Journal())
    request = Request({Kind.QUESTION: 1}, substitutes=(Kind.QUESTION,), levels={Level.APPLY: 1})
    batch = generate(Author(author, Style()), chat_gate(checker), [Document.of_text(_TEXT)], request)
    if not batch.questions:
        why = batch.rejections[-1].flag.message if batch.rejections else "It wrote none."
        raise ModelError(f"{settings.model} replies, but no question of its own passed the checks. {why}")
    return batch.questions[0]
