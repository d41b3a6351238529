"""Course material, whatever file it came from."""

from pydantic import BaseModel, ConfigDict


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
        return sum(len(block.text.split()) for block in self.blocks)
