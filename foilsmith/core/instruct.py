"""What the methods need of the small local instruct model."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from foilsmith.core.protocols import Vectors

DEFAULT_LOCAL_MODEL, DEFAULT_SIZE = "HuggingFaceTB/SmolLM3-3B", "6.2 GB"


class Dialogue(NamedTuple):
    instructions: str
    turns: tuple[str, ...]  # the user's and the model's by turns, ending with the user's
    opening: str = ""  # how the reply starts


class Continuation(NamedTuple):
    text: str  # what follows the opening, up to the stop
    ended: bool  # false if it was cut off at the limit


class Verdict(NamedTuple):
    odds: float  # the log-odds that the reply is Yes rather than No
    state: Vectors  # the hidden state at the last token, a little past the middle layer


class InstructModel(Protocol):
    """Dialogues that begin alike cost little more than one, and one that was asked before costs nothing."""

    @property
    def name(self) -> str: ...

    @property
    def architecture(self) -> str:
        """As transformers names it, such as "smollm3"."""

    def write(self, dialogues: Sequence[Dialogue], max_tokens: int, stop: str) -> list[Continuation]:
        """The likeliest reply to each, up to the first match of the regular expression `stop`."""

    def judge(self, dialogues: Sequence[Dialogue]) -> list[Verdict]: ...
