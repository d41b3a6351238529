"""Tokenising that both back ends of the generating models share, so that they see the same input."""

from typing import Any

MAX_PROMPT_TOKENS = 384
NO_REPEAT_NGRAM = 3  # a small model otherwise continues a sentence by repeating it


def prompt_ids(tokenizer: Any, text: str) -> list[int]:
    return list(tokenizer(text, truncation=True, max_length=MAX_PROMPT_TOKENS)["input_ids"])


def opening_ids(tokenizer: Any, text: str) -> list[int]:
    return list(tokenizer(text, add_special_tokens=False)["input_ids"])


def causal_ids(tokenizer: Any, text: str) -> list[int]:
    """Starts with the document separator, so that the first word is scored too."""
    return [tokenizer.eos_token_id, *opening_ids(tokenizer, text)[:MAX_PROMPT_TOKENS]]
