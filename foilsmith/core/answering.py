"""What answering a question and looking up its references ask of a model or an index."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from foilsmith.core.errors import ModelError


class UnreadableError(ModelError):
    """A question that this answerer cannot read, for its language or its length. Others may be fine."""


class Choice(NamedTuple):
    """A question as an answerer sees it. Without references it is closed book."""

    stem: str
    options: tuple[str, ...]
    references: tuple[str, ...] = ()


class Answerer(Protocol):
    def answer(self, choices: Sequence[Choice]) -> list[list[float]]:
        """For each choice, a probability for each option, which does not depend on their order."""
        ...


class Retriever(Protocol):
    """An index of a fixed list of sentences."""

    def search(self, queries: Sequence[str], limit: int) -> list[list[int]]:
        """For each query, the positions of at most `limit` sentences that match it, best first."""
        ...
