"""What the methods need of the small local instruct model."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

DEFAULT_LOCAL_MODEL, DEFAULT_SIZE = "HuggingFaceTB/SmolLM3-3B", "6.2 GB"


class Dialogue(NamedTuple):
    instructions: str
    turns: tuple[str, ...]  # the user's and the model's by turns, ending with the user's
    opening: str = ""  # how the reply starts


class Continuation(NamedTuple):
    text: str  # what follows the opening, up to the stop
    confidence: float  # the mean log-probability of its tokens
    ended: bool  # false if it was cut off at the limit


class InstructModel(Protocol):
    """Dialogues that begin alike cost little more than one, and one that was asked before costs nothing."""

    @property
    def name(self) -> str: ...

    def write(self, dialogues: Sequence[Dialogue], max_tokens: int, stop: str) -> list[Continuation]:
        """The likeliest reply to each."""

    def agree(self, dialogues: Sequence[Dialogue]) -> list[float]:
        """For each, the log-odds that the reply is Yes rather than No."""
