"""Splitting sources into parts that the generator can hold at once."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from foilsmith.core.documents import Block, Document, count_words
from foilsmith.core.questions import Evidence

PART_WORDS = 25_000
_LONGEST_WORD = 12  # characters on average; text with fewer spaces is measured by its length


class Span(NamedTuple):
    """The blocks `start:stop` of a source."""

    source_id: int
    start: int
    stop: int


Part = list[Span]


def split_sources(documents: Mapping[int, Document], limit: int = PART_WORDS) -> list[Part]:
    """Parts of even size, in reading order, cut at the largest divisions that fit."""
    pieces = [
        (Span(source_id, start, stop), _words(document.blocks[start:stop]))
        for source_id, document in documents.items()
        for start, stop in _divide(document.blocks, 0, len(document.blocks), 0, limit)
    ]
    parts: list[Part] = []
    left = sum(words for _, words in pieces)
    size = aim = 0.0
    for span, words in pieces:
        if not parts or size + words > limit or size + words / 2 > aim:
            # Even sizes, because a small last part would have few terms to draw distractors from.
            size, aim = 0, left / max(1, math.ceil(left / limit))
            parts.append([])
        part = parts[-1]
        if part and part[-1].source_id == span.source_id:
            part[-1] = part[-1]._replace(stop=span.stop)
        else:
            part.append(span)
        size, left = size + words, left - words
    return parts


def _words(blocks: Sequence[Block]) -> int:
    texts = (block.full_text for block in blocks)
    return sum(max(count_words(text), len(text) // _LONGEST_WORD) for text in texts)


def _divide(
    blocks: Sequence[Block], start: int, stop: int, depth: int, limit: int
) -> Iterator[tuple[int, int]]:
    """Cuts by ever deeper headings, then by page, then by block, until each run fits."""
    if stop - start <= 1 or _words(blocks[start:stop]) <= limit:
        yield start, stop
        return

    def division(index: int) -> object:
        levels = (*blocks[index].headings, blocks[index].location)
        return levels[depth] if depth < len(levels) else index

    for _, run in groupby(range(start, stop), division):
        indexes = list(run)
        yield from _divide(blocks, indexes[0], indexes[-1] + 1, depth + 1, limit)


def part_documents(part: Part, documents: Mapping[int, Document]) -> list[Document]:
    return [
        Document(name=documents[source_id].name, blocks=documents[source_id].blocks[start:stop])
        for source_id, start, stop in part
    ]


def locate(evidence: Evidence | None, part: Part, documents: Mapping[int, Document]) -> tuple[int, int]:
    """The source and block of a part that fit the evidence best."""

    def fit(place: tuple[int, int]) -> tuple[bool, ...]:
        document = documents[place[0]]
        block = document.blocks[place[1]]
        if evidence is None:
            return ()
        opening = evidence.text.partition("\n")[0]
        return (
            evidence.text in block.text or opening in block.full_text,
            evidence.source == document.name,
            evidence.location == block.location,
        )

    return max(
        ((source_id, block) for source_id, start, stop in part for block in range(start, stop)), key=fit
    )
