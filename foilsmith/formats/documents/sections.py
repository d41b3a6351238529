"""Turns a reader's headings and passages into the blocks that questions may come from."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import dropwhile

from foilsmith.core.documents import Block
from foilsmith.formats.documents.apparatus import (
    Role,
    is_item,
    is_list_like,
    mostly_exposition,
    options_after,
    role_of,
    teaches,
    without_strays,
)
from foilsmith.formats.documents.long_paragraphs import cut_long_paragraphs
from foilsmith.formats.documents.parts import Heading, Passage, Reading

_MAX_FOLLOWING_CHARACTERS = 4000


def teaching_blocks(reading: Reading, left_out: list[str]) -> list[Block]:
    """The headings of the sections that teach nothing are added to `left_out`."""
    groups: list[list[Block]] = []  # each paragraph or row, with what follows it
    leading: list[Block] = []
    for titles, passage in _teaching_passages(reading, left_out):
        location = _location(passage.place, titles, reading.paged)
        block = Block(
            text=passage.text,
            location=location,
            headings=titles,
            emphasised=passage.emphasised,
            kind=passage.kind,
            markup=passage.markup,
        )
        if passage.is_words:
            groups += ([piece] for piece in cut_long_paragraphs([block]))
        else:
            (groups[-1] if groups else leading).append(block)
    if not groups:
        if all(block.kind == "image" for block in leading):
            return []
        groups = [[_holder(leading[0])]]
    groups[0][1:1] = leading
    return [block for first, *rest in groups for block in _with_following(first, rest)]


def _holder(block: Block) -> Block:
    """Stands in for a paragraph, where code has none to follow."""
    return Block(text="", location=block.location, headings=block.headings, kind="row")


def _with_following(first: Block, rest: list[Block]) -> Iterator[Block]:
    """A long run of code is divided, since a document can be cut only between blocks."""
    own: list[Block] = []
    size = 0
    for block in rest:
        if size > _MAX_FOLLOWING_CHARACTERS:
            yield first.model_copy(update={"following": tuple(own)})
            first, own, size = _holder(block), [], 0
        own.append(block)
        size += len(block.text)
    yield first.model_copy(update={"following": tuple(own)}) if own else first


def _teaching_passages(reading: Reading, left_out: list[str]) -> Iterator[tuple[tuple[str, ...], Passage]]:
    above: list[Heading] = []
    passing: Heading | None = None  # the apparatus heading whose subsections are being passed
    for heading, content in _sections(reading):
        passages = [passage for passage in content if passage.is_words]
        opening = False
        if heading is not None:
            role = role_of(heading.text)
            may_end_it = not is_item(heading.text) or mostly_exposition(passages)
            if passing is not None and heading.level <= passing.level and may_end_it:
                passing = None
            # Levels are often careless, so real teaching is kept even under "References".
            if passing is not None and not mostly_exposition(passages):
                continue
            if role is Role.APPARATUS or (role is Role.DOUBTFUL and not teaches(passages)):
                passing = passing or heading
                left_out.append(heading.text)
                continue
            if options := options_after(Passage(heading.text), passages):
                passages = passages[options:]
            elif opening := role is Role.OPENING:
                passages = list(dropwhile(is_list_like, without_strays(passages)))
                left_out.append(heading.text)
            else:
                above = [*(outer for outer in above if outer.level < heading.level), heading]
        titles = tuple(outer.text for outer in above if outer.text)
        kept = set(map(id, without_strays(passages)))
        for passage in content:
            opening = opening and id(passage) not in kept
            if id(passage) in kept or not (passage.is_words or opening):
                yield titles, passage


def _sections(reading: Reading) -> Iterator[tuple[Heading | None, list[Passage]]]:
    heading: Heading | None = None
    passages: list[Passage] = []
    counted = 0
    for part in reading.parts:
        if isinstance(part, Heading):
            yield heading, passages
            heading, passages = part, []
        elif part.text:
            counted += part.is_words
            passages.append(part if part.place else replace(part, place=f"paragraph {counted or 1}"))
    yield heading, passages


def _location(place: str, titles: tuple[str, ...], paged: bool) -> str:
    if not titles or place.startswith("slide"):
        return place
    return f"{place}, {titles[-1]}" if paged else " > ".join(titles)
