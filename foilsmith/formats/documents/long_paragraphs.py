"""Cuts up over-long paragraphs, since work is shared out and evidence is looked up by the paragraph."""

import re
from collections.abc import Iterable, Iterator

from foilsmith.core.documents import Block
from foilsmith.core.markup import to_plain

MAX_PARAGRAPH_CHARS = 5000  # about two pages
# Each matches up to the last place of its kind: the end of a sentence, of a word, or any character.
_CUTS = tuple(
    re.compile(rf".{{{MAX_PARAGRAPH_CHARS // 2},{MAX_PARAGRAPH_CHARS - 2}}}(?:{end})", re.DOTALL)
    for end in (r"(?<=\w{4})[.!?।؟]\s|[。！？]", r"\s", r".")
)


def cut_long_paragraphs(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        if len(block.text) <= MAX_PARAGRAPH_CHARS:
            yield block
            continue
        for piece in _pieces(block.marked):
            text = to_plain(piece, bool(block.markup))
            emphasised = tuple(span for span in block.emphasised if span in text)
            markup = "" if piece == text else piece
            yield block.model_copy(update={"text": text, "markup": markup, "emphasised": emphasised})


def _pieces(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > MAX_PARAGRAPH_CHARS:
        piece = next(found for cut in _CUTS if (found := cut.match(text, start)))
        yield piece[0].strip()
        start = piece.end()
    yield text[start:].strip()
