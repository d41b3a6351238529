"""Picks the reader for a file and refuses what cannot be used."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import PurePath

from foilsmith.core.documents import Block, Document
from foilsmith.core.errors import InputError
from foilsmith.core.wording import counted
from foilsmith.formats import limits
from foilsmith.formats.documents.sizes import check_text_size

# Module names, so that a format's library is imported only when that format is read.
_TEXT_READERS = {
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".txt", ".text"), "plain"),
    **dict.fromkeys((".vtt", ".srt"), "subtitles"),
}
_READERS = {
    ".pdf": "pdf",
    ".docx": "word",
    ".pptx": "slides",
    ".epub": "epub",
    ".ipynb": "notebook",
    **_TEXT_READERS,
}
_SAVE_AS = {
    **dict.fromkeys((".doc", ".odt", ".rtf", ".pages"), "DOCX"),
    **dict.fromkeys((".ppt", ".odp", ".key"), "PPTX"),
}

DOCUMENT_SUFFIXES = tuple(_READERS)
SUPPORTED = "Foilsmith reads PDF, DOCX, PPTX, EPUB, HTML, Markdown, text, Jupyter notebooks, VTT and SRT."
_LOSS_MARK = re.compile(r"\[(image|formula|chart|object|template)(?:: [^\[\]]*)?\]")
_PLACES_NAMED = 3


def read_document(name: str, data: bytes) -> Document:
    """The teaching text of a file, whose format is told by the suffix of `name`."""
    from foilsmith.formats.documents.sections import teaching_blocks

    suffix = PurePath(name).suffix.lower()
    _check(name, suffix, data)
    reading = import_module(f"{__package__}.{_READERS[suffix or '.txt']}").read(name, data)
    left_out: list[str] = []
    blocks = tuple(teaching_blocks(reading, left_out))
    if not blocks and reading.parts:
        raise InputError(f"{name} has no teaching text, only headings, contents, exercises or references.")
    if not blocks:
        raise InputError(f"{name} has no text.")
    warnings = (*reading.warnings, *_losses(blocks))
    return Document(name=name, blocks=blocks, warnings=warnings, left_out=tuple(dict.fromkeys(left_out)))


def _losses(blocks: Sequence[Block]) -> Iterator[str]:
    places = defaultdict(list)
    for block in (item for owner in blocks for item in owner.content if item.kind != "code"):
        for kind in _LOSS_MARK.findall(block.marked):
            places[kind].append(block.location.rpartition(" > ")[2])
    for kind, found in places.items():
        named = list(dict.fromkeys(found))
        where = "; ".join(named[:_PLACES_NAMED]) + "; …" * (len(named) > _PLACES_NAMED)
        yield f"{counted(len(found), kind)} not read, and marked [{kind}] ({where})."


def _check(name: str, suffix: str, data: bytes) -> None:
    if suffix in _SAVE_AS:
        raise InputError(f"{name} cannot be read as it is. Save it as {_SAVE_AS[suffix]} or PDF.")
    if suffix and suffix not in _READERS:
        raise InputError(f"{name} is not a kind of document that can be read. {SUPPORTED}")
    if not data or data.isspace():
        raise InputError(f"{name} is empty.")
    limits.check_file_size(name, len(data))
    if not suffix or suffix in _TEXT_READERS:
        if data.startswith((b"%PDF-", b"{\\rtf")):
            raise InputError(f"{name} is not a text file: it holds PDF or RTF under another name.")
        check_text_size(name, len(data))
