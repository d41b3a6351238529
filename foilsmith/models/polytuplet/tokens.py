"""Tokenising for a trained answerer, the same in training and in use."""

from typing import Any, NamedTuple

from foilsmith.core.answering import Choice


class Row(NamedTuple):
    """One input of an encoder. Its states are pooled from `start` to its end."""

    ids: tuple[int, ...]
    segments: tuple[int, ...]  # empty for an encoder without token types
    start: int


class Encoded(NamedTuple):
    passage: Row
    options: tuple[Row, ...]  # each with the passage and the stem before it


class ChoiceTokens:
    def __init__(self, tokenizer: Any, config: Any, passage_tokens: int) -> None:
        self.tokenizer, self._passage_tokens = tokenizer, passage_tokens
        # RoBERTa's first two positions are not for text.
        self._window = min(tokenizer.model_max_length, getattr(config, "max_position_embeddings", 514) - 2)

    def encode(self, choice: Choice) -> Encoded:
        """The passage gives way first, then the stem. An option is cut only if it alone fills the window."""
        room = self._window - self.tokenizer.num_special_tokens_to_add(pair=True)
        room -= max(self._start(option, room)[1] for option in choice.options)
        stem, used = self._start(choice.stem, room)
        passage, _ = self._start(" ".join(choice.references), min(self._passage_tokens, room - used))
        lead = f"{passage} {stem}".strip()
        return Encoded(self._row(passage), tuple(self._row(lead, option) for option in choice.options))

    def _tokenise(self, *texts: str, **options: Any) -> Any:
        # A user's "[SEP]" is text.
        return self.tokenizer(*texts, truncation=True, split_special_tokens=True, **options)

    def _start(self, text: str, limit: int) -> tuple[str, int]:
        """As much of the text as fits, and its length in tokens."""
        if limit <= 0:
            return "", 0
        encoded = self._tokenise(
            text, max_length=limit, add_special_tokens=False, return_offsets_mapping=True
        )
        offsets = encoded["offset_mapping"]
        return (text[: offsets[-1][1]] if offsets else ""), len(offsets)

    def _row(self, *texts: str) -> Row:
        encoded = self._tokenise(*texts, max_length=self._window)
        parts = encoded.sequence_ids()
        start = parts.index(1) if 1 in parts else 0
        return Row(tuple(encoded["input_ids"]), tuple(encoded.get("token_type_ids", ())), start)
