"""What Word and PowerPoint files have in common: a zip of XML parts."""

from collections.abc import Iterator
from contextlib import contextmanager

from lxml import etree

from foilsmith.core.errors import InputError
from foilsmith.formats import limits
from foilsmith.formats.archives import open_zip

MAX_XML_BYTES = 100 * limits.MEGABYTE  # parsed XML takes about ten times its size in memory

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # the wrapper of encrypted files and of the formats before 2007


@contextmanager
def checked_package(name: str, data: bytes, kind: str) -> Iterator[None]:
    """Holds the file to the limits, and words the errors of the library that reads it inside the block."""
    if data.startswith(_COMPOUND_FILE):
        raise InputError(
            f"{name} is protected by a password, or is in the old Office format. "
            f"Save it as {kind} without a password."
        )
    try:
        with open_zip(name, data) as archive:
            parts = (member for member in archive.infolist() if member.filename.endswith((".xml", ".rels")))
            limits.check_unpacked_size(name, sum(part.file_size for part in parts), MAX_XML_BYTES)
            yield
    # The libraries have no error class for a missing or malformed part.
    except (KeyError, ValueError, AttributeError, TypeError, etree.LxmlError) as error:
        raise InputError(f"{name} is damaged, or is not a {kind} file.") from error
