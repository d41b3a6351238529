"""Course material, whatever file it came from."""

import re
from collections.abc import Iterator
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

HAN = "\u3400-\u9fff"  # for a character class. Stored search indexes are split by it.
HAN_CHARACTER = re.compile(f"[{HAN}]")

BlockKind = Literal["prose", "row", "code", "formula", "table", "image"]


def count_words(text: str) -> int:
    """Chinese has no spaces, and about two characters to a word."""
    return len(text.split()) + (0 if text.isascii() else len(HAN_CHARACTER.findall(text)) // 2)


class Block(BaseModel):
    """A paragraph, list item or table row, or one of the things that follow it.

    Fields at their defaults are not stored, so an ordinary document keeps its digest.
    """

    model_config = ConfigDict(frozen=True)

    text: str  # without markup; for prose and rows, the source's own words on one line
    location: str  # what evidence cites: "Cells > Microscopy", "page 12", "slide 3"
    headings: tuple[str, ...] = ()  # the headings above it, outermost first
    emphasised: tuple[str, ...] = ()  # spans in bold or italics, which often mark the terms taught
    kind: BlockKind = Field(default="prose", exclude_if=lambda kind: kind == "prose")
    markup: str = Field(default="", exclude_if=lambda markup: not markup)  # where it differs from `text`
    # Code, displayed formulas, whole tables and images. They stay with it when a document is divided.
    following: tuple["Block", ...] = Field(default=(), exclude_if=lambda following: not following)

    @property
    def marked(self) -> str:
        """The text as `core.markup` writes it, with its formulas, code and emphasis."""
        return self.markup or self.text

    @property
    def content(self) -> Iterator["Block"]:
        """Itself and what follows it. A row is left to its table."""
        if self.kind != "row":
            yield self
        yield from self.following

    @property
    def full_text(self) -> str:
        """All of `content`, marked up. Empty for most rows: a table follows the first of its rows."""
        return "\n\n".join(block.marked for block in self.content)


class Document(BaseModel):
    """What a file teaches. Headers, contents, references and exercises are left out."""

    model_config = ConfigDict(frozen=True)

    name: str
    blocks: tuple[Block, ...]  # prose and rows: what can be cut into sentences
    warnings: tuple[str, ...] = ()  # what could not be read, such as a scanned page
    left_out: tuple[str, ...] = Field(
        default=(), exclude_if=lambda headings: not headings
    )  # sections, by heading

    @classmethod
    def of_text(cls, text: str, name: str = "passage") -> "Document":
        """A block for each paragraph."""
        paragraphs = (" ".join(part.split()) for part in re.split(r"\n\s*\n", text))
        return cls(name=name, blocks=tuple(Block(text=part, location=name) for part in paragraphs if part))

    @property
    def content(self) -> list[Block]:
        """Everything in order, for a reader who understands code, formulas and tables."""
        return [item for block in self.blocks for item in block.content]

    @property
    def word_count(self) -> int:
        return sum(count_words(block.text) for block in self.blocks)
