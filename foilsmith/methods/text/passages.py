"""Source text for a prompt: writing it out, and finding a quotation in it."""

import re
from collections.abc import Sequence
from itertools import accumulate

from foilsmith.core.documents import Block, Document, count_words
from foilsmith.core.markup import to_plain
from foilsmith.core.questions import Evidence

_SHORTEST_QUOTATION = 8  # letters and digits
_CLOSING = re.compile(r"[^\w\s]*")


def passage_text(document: Document) -> str:
    """With each heading where it begins."""
    lines: list[str] = []
    above: tuple[str, ...] = ()
    for block in document.content:
        lines += [
            f"{'#' * depth} {heading}"
            for depth, heading in enumerate(block.headings, start=1)
            if block.headings[:depth] != above[:depth]
        ]
        lines.append(block.marked)
        above = block.headings
    return "\n".join(lines)


def passage_words(document: Document) -> int:
    """Its code and formulas count too."""
    return sum(count_words(block.marked) for block in document.content)


def _letters(text: str) -> str:
    return "".join(character.lower()[0] for character in text if character.isalnum())


def find_quotation(quotation: str, documents: Sequence[Document]) -> tuple[Evidence, Block] | None:
    """The source's own span, and the block where it starts. Case, spacing and punctuation may differ."""
    wanted = _letters(quotation)
    for document in documents if len(wanted) >= _SHORTEST_QUOTATION else ():
        text = "\n".join(block.marked for block in document.content)
        if (first := _letters(text).find(wanted)) < 0:
            continue
        places = [place for place, character in enumerate(text) if character.isalnum()]
        start, stop = places[first], places[first + len(wanted) - 1] + 1
        start -= len(_CLOSING.findall(text[:start][::-1])[0].partition("。")[0])
        stop += len(_CLOSING.findall(text[stop : stop + 20])[0])
        blocks = _blocks_between(document, start, stop)
        span, whole = text[start:stop], "\n".join(block.marked for block in blocks)
        if to_plain(span, True).strip() not in to_plain(whole, True):  # it cuts a formula, say, in two
            span = whole
        return Evidence(text=span, source=document.name, location=blocks[0].location), blocks[0]
    return None


def _blocks_between(document: Document, start: int, stop: int) -> list[Block]:
    ends = accumulate(len(block.marked) + 1 for block in document.content)
    placed = zip(document.content, ends, strict=True)
    return [block for block, end in placed if start < end and end - len(block.marked) <= stop]
