"""Picks the reader for a file and refuses what cannot be used."""

from importlib import import_module
from pathlib import PurePath

from foilsmith.core.documents import Document
from foilsmith.core.errors import InputError
from foilsmith.formats import limits
from foilsmith.formats.documents.parts import Reading
from foilsmith.formats.documents.sections import teaching_blocks

# Module names, so that a format's library is imported only when that format is read.
_TEXT_READERS = {
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".txt", ".text"), "plain"),
}
_READERS = {".pdf": "pdf", ".docx": "word", ".pptx": "slides", **_TEXT_READERS}
_SAVE_AS = {
    **dict.fromkeys((".doc", ".odt", ".rtf", ".pages"), "DOCX"),
    **dict.fromkeys((".ppt", ".odp", ".key"), "PPTX"),
}

DOCUMENT_SUFFIXES = tuple(_READERS)
SUPPORTED = "Foilsmith reads PDF, DOCX, PPTX, HTML, Markdown (.md) and text (.txt)."
MAX_TEXT_BYTES = 20 * limits.MEGABYTE


def read_document(name: str, data: bytes) -> Document:
    """The teaching text of a file, whose format is told by the suffix of `name`."""
    suffix = PurePath(name).suffix.lower()
    _check(name, suffix, data)
    reading: Reading = import_module(f"{__package__}.{_READERS[suffix or '.txt']}").read(name, data)
    blocks = tuple(teaching_blocks(reading))
    if not blocks and reading.parts:
        raise InputError(f"{name} has no teaching text, only headings, contents, exercises or references.")
    if not blocks:
        raise InputError(f"{name} has no text.")
    return Document(name=name, blocks=blocks, warnings=tuple(reading.warnings))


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
        if len(data) > MAX_TEXT_BYTES:
            limit = MAX_TEXT_BYTES // limits.MEGABYTE
            raise InputError(f"{name} is larger than the limit of {limit} MB for text. Split it by chapter.")
