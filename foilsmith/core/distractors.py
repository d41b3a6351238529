"""The generator of distractors: what it reads, how it is trained and what it answers."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

from pydantic import Field

from foilsmith.core.training import Recipe

# Commas and semicolons occur inside options.
SEPARATOR = "|"
# A model uses the first that its tokenizer can write. Inside an option, the other mark stands for it.
SEPARATORS = {SEPARATOR: "/", ";": ","}
_BASE_LANGUAGES = {"ai-forever/ruT5-base": "ru", "ai-forever/rugpt3small_based_on_gpt2": "ru"}


def default_base(listed: Sequence[str], language: str) -> str:
    """The first that was made for the language, or else the first."""
    return next((base for base in listed if _BASE_LANGUAGES.get(base) == language), next(iter(listed), ""))


class Cue(NamedTuple):
    """A generator's input. Only its passage is shortened to fit the model's window."""

    prompt: str
    sentences: tuple[
        tuple[int, str], ...
    ] = ()  # the passage's, with their places; the last are dropped first


class Example(NamedTuple):
    cue: Cue
    distractors: tuple[str, ...]


class DistractorRecipe(Recipe):
    template: Literal["auto", "stem-and-key", "reading"] = Field(
        default="auto", description="`reading` shows the passage too. `auto` takes it for reading questions."
    )
    contrastive_epochs: int = Field(
        default=1, ge=0, le=100, description="The last epochs, which add the contrastive loss."
    )
    loss: Literal["infonce", "triplet"] = "infonce"
    distance: Literal["euclidean", "cosine"] = Field(default="euclidean", description="Of the triplet loss.")
    pooling: Literal["mean", "max"] = "mean"
    contrastive_weight: float = Field(default=0.5, ge=0, lt=1)
    temperature: float = Field(default=0.1, gt=0, le=10)
    margin: float = Field(default=0.01, ge=0, le=10)
    dropout: bool = Field(default=False, description="The model's own dropout, which is slow on a CPU.")
    max_input_tokens: int = Field(default=384, ge=16, le=4096)


class Proposer(Protocol):
    def propose(self, cues: Sequence[Cue], beams: int) -> list[list[str]]:
        """The likeliest single distractors for each cue, best first."""

    def write_sets(self, cues: Sequence[Cue], beams: int) -> list[list[str]]:
        """The likeliest whole set of distractors for each cue, in the model's order."""

    def likelihoods(self, cues: Sequence[Cue], options: Sequence[Sequence[str]]) -> list[list[float]]:
        """The log-likelihood of each of a cue's options as its first distractor."""
