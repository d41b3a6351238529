"""Tokenising for the generator of distractors, the same in training and in use."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel

from foilsmith.core.distractors import SEPARATOR, Cue

_FILE = "generator.json"


class Limits(BaseModel):
    """Lengths in tokens, kept beside a trained model's weights. The defaults are for an untuned model."""

    input: int = 384
    option: int = 32

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls.model_validate_json((folder / _FILE).read_bytes()) if (folder / _FILE).exists() else cls()

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_text(self.model_dump_json(), encoding="utf-8")


class CueTokens:
    def __init__(self, tokenizer: Any, causal: bool, max_input: int) -> None:
        self.tokenizer, self.causal, self._max_input = tokenizer, causal, max_input
        self.end: int = tokenizer.eos_token_id
        self.separator = self._plain(f" {SEPARATOR}")

    def _plain(self, text: str) -> list[int]:
        """A user's "</s>" must end nothing, and T5 has no way to spell it as text."""
        ids = self.tokenizer(text, add_special_tokens=False, split_special_tokens=True)["input_ids"]
        return [each for each in ids if each != self.end]

    def cue(self, cue: Cue) -> list[int]:
        # The key and the template's markers come last, so an overlong prompt loses its start.
        prompt = self._plain(f" {cue.prompt}")[-(self._max_input - 1) :]
        ids = self._plain(cue.context)[: self._max_input - 1 - len(prompt)] + prompt
        return [self.end, *ids] if self.causal else [*ids, self.end]

    def option(self, text: str) -> list[int]:
        """Every option ends with the separator, so the first one's likelihood does not depend on the rest."""
        return self._plain(f" {text.replace(SEPARATOR, '/')}") + self.separator

    def options(self, ids: Sequence[int]) -> list[str]:
        """The finished options in a model's output. One with a character that it cannot write is dropped."""
        text = self.tokenizer.decode([each for each in ids if each != self.end])
        finished = [part.strip() for part in text.split(SEPARATOR)[: None if self.end in ids else -1]]
        marks = ("\ufffd", *self.tokenizer.all_special_tokens)
        return [part for part in finished if part and not any(mark in part for mark in marks)]
