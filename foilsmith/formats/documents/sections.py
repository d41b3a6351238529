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
from foilsmith.formats.documents.parts import Heading, Passage, Reading


def teaching_blocks(reading: Reading) -> Iterator[Block]:
    above: list[Heading] = []
    left_out: Heading | None = None  # the apparatus heading whose subsections are being passed
    for heading, passages in _sections(reading):
        if heading is not None:
            role = role_of(heading.text)
            may_end_it = not is_item(heading.text) or mostly_exposition(passages)
            if left_out is not None and heading.level <= left_out.level and may_end_it:
                left_out = None
            # Levels are often careless, so real teaching is kept even under "References".
            if left_out is not None and not mostly_exposition(passages):
                continue
            if role is Role.APPARATUS or (role is Role.DOUBTFUL and not teaches(passages)):
                left_out = left_out or heading
                continue
            if options := options_after(Passage(heading.text), passages):
                passages = passages[options:]
            elif role is Role.OPENING:
                passages = list(dropwhile(is_list_like, without_strays(passages)))
            else:
                above = [*(outer for outer in above if outer.level < heading.level), heading]
        titles = tuple(outer.text for outer in above if outer.text)
        for passage in without_strays(passages):
            location = _location(passage.place, titles, reading.paged)
            yield Block(text=passage.text, location=location, headings=titles, emphasised=passage.emphasised)


def _sections(reading: Reading) -> Iterator[tuple[Heading | None, list[Passage]]]:
    heading: Heading | None = None
    passages: list[Passage] = []
    counted = 0
    for part in reading.parts:
        if isinstance(part, Heading):
            yield heading, passages
            heading, passages = part, []
        elif part.text:
            counted += 1
            passages.append(part if part.place else replace(part, place=f"paragraph {counted}"))
    yield heading, passages


def _location(place: str, titles: tuple[str, ...], paged: bool) -> str:
    if not titles or place.startswith("slide"):
        return place
    return f"{place}, {titles[-1]}" if paged else " > ".join(titles)
