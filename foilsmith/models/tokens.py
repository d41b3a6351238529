"""Tokenising that both back ends of the continuer share, so that they see the same input."""

from typing import Any

MAX_PROMPT_TOKENS = 384
NO_REPEAT_NGRAM = 3  # a small model otherwise continues a sentence by repeating it


def causal_ids(tokenizer: Any, text: str) -> list[int]:
    """Starts with the document separator, so that the first word is scored too."""
    return [
        tokenizer.eos_token_id,
        *tokenizer(text, add_special_tokens=False)["input_ids"][:MAX_PROMPT_TOKENS],
    ]
