"""Tokenising for the generator of distractors, the same in training and in use."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel

from foilsmith.core.distractors import SEPARATORS, Cue

_FILE = "generator.json"
# An untuned model knows of no separator, and writes a list or running text.
_LIST_BREAK = re.compile(r"[|;\n]|(?<=\w\w[.!?]) |(?<=[。！？])")


class Limits(BaseModel):
    """Lengths in tokens, kept beside a trained model's weights. The defaults are for an untuned model."""

    input: int = 384
    option: int = 32

    @staticmethod
    def exist(folder: Path) -> bool:
        return (folder / _FILE).exists()

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls.model_validate_json((folder / _FILE).read_bytes()) if cls.exist(folder) else cls()

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_text(self.model_dump_json(), encoding="utf-8")


class CueTokens:
    def __init__(self, tokenizer: Any, causal: bool, max_input: int, tuned: bool = True) -> None:
        self.tokenizer, self.causal, self._max_input, self._tuned = tokenizer, causal, max_input, tuned
        self.end: int = tokenizer.eos_token_id
        self.mark = next(filter(self.can_write, SEPARATORS), next(iter(SEPARATORS)))
        self.separator = self._plain(f" {self.mark}")
        self._unwritten = re.compile("|".join(map(re.escape, ("\ufffd", *tokenizer.all_special_tokens))))

    def can_write(self, mark: str) -> bool:
        return bool(self.tokenizer.decode(self._plain(f" {mark}")).strip() == mark)

    def _plain(self, text: str) -> list[int]:
        """A user's "</s>" must end nothing, and T5 has no way to spell it as text."""
        ids = self.tokenizer(text, add_special_tokens=False, split_special_tokens=True)["input_ids"]
        return [each for each in ids if each != self.end]

    def cue(self, cue: Cue) -> list[int]:
        # The key and the template's markers come last, so an overlong prompt loses its start.
        prompt = self._plain(f" {cue.prompt}")[-(self._max_input - 1) :]
        ids = self._passage(cue, self._max_input - 1 - len(prompt)) + prompt
        return [self.end, *ids] if self.causal else [*ids, self.end]

    def _passage(self, cue: Cue, room: int) -> list[int]:
        """Whole sentences while they fit. Only the first is cut, if it alone is too long."""
        kept: dict[int, list[int]] = {}
        for place, sentence in cue.sentences:
            ids = self._plain(f" {sentence}")
            if kept and len(ids) > room:
                break
            kept[place] = ids[:room]
            room -= len(kept[place])
        return [token for place in sorted(kept) for token in kept[place]]

    def option(self, text: str) -> list[int]:
        """Every option ends with the separator, so the first one's likelihood does not depend on the rest."""
        return self._plain(f" {text.replace(self.mark, SEPARATORS[self.mark])}") + self.separator

    def options(self, ids: Sequence[int]) -> list[str]:
        """The finished options in a model's output. One with a character that it cannot write is dropped."""
        text = self.tokenizer.decode([each for each in ids if each != self.end])
        parts = text.split(self.mark) if self._tuned else _LIST_BREAK.split(text)
        finished = [part.strip() for part in parts[: None if self.end in ids else -1]]
        return [part for part in finished if part and not self._unwritten.search(part)]
