"""Course material, whatever file it came from."""

import re

from pydantic import BaseModel, ConfigDict

_HAN = re.compile(r"[\u3400-\u9fff]")


def count_words(text: str) -> int:
    """Chinese has no spaces, and about two characters to a word."""
    return len(text.split()) + (0 if text.isascii() else len(_HAN.findall(text)) // 2)


class Block(BaseModel):
    """A paragraph, list item or table row: the source's own words on one line, without markup."""

    model_config = ConfigDict(frozen=True)

    text: str
    location: str  # what evidence cites: "Cells > Microscopy", "page 12", "slide 3"
    headings: tuple[str, ...] = ()  # the headings above it, outermost first
    emphasised: tuple[str, ...] = ()  # spans in bold or italics, which often mark the terms taught


class Document(BaseModel):
    """What a file teaches. Headers, contents, references and exercises are left out."""

    model_config = ConfigDict(frozen=True)

    name: str
    blocks: tuple[Block, ...]
    warnings: tuple[str, ...] = ()  # what could not be read, such as a scanned page

    @property
    def word_count(self) -> int:
        return sum(count_words(block.text) for block in self.blocks)
