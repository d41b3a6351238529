"""How much a document may hold, so that a larger one is refused before any time is spent on it."""

import re
from zipfile import ZipFile

from foilsmith.core.errors import InputError
from foilsmith.formats import limits

MAX_TEXT_BYTES = 20 * limits.MEGABYTE
MAX_XML_BYTES = 100 * limits.MEGABYTE  # parsed XML takes about ten times its size in memory
MAX_XML_ELEMENTS = 2_000_000

_PIECE = re.compile(rb"<(?:\w++:)?(?:p|sp|pic|tc|td|th|li|div|h\d|oMath|math)[\s/>]")
_XML_START = re.compile(rb"[\xef\xbb\xbf\xff\xfe\s\0]*(?:<|$)")


def check_text_size(name: str, size: int) -> None:
    if size > MAX_TEXT_BYTES:
        limit = MAX_TEXT_BYTES // limits.MEGABYTE
        raise InputError(f"{name} is larger than the limit of {limit} MB for text. Split it by chapter.")


def check_xml_size(name: str, archive: ZipFile, max_pieces: int) -> None:
    """`max_pieces` counts paragraphs, cells, shapes and formulas, on each of which a reader spends time."""
    size = elements = pieces = 0
    for member in archive.infolist():
        with archive.open(member) as stream:
            if member.filename.endswith(".svg") or not _XML_START.match(start := stream.read(100)):
                continue
            limits.check_unpacked_size(name, size := size + member.file_size, MAX_XML_BYTES)
            xml = (start + stream.read()).replace(b"\0", b"")  # as in UTF-16
        if (elements := elements + xml.count(b"<") - xml.count(b"</")) > MAX_XML_ELEMENTS:
            raise InputError(
                f"{name} holds more than the limit of {MAX_XML_ELEMENTS:,} XML elements. Split it."
            )
        if (pieces := pieces + len(_PIECE.findall(xml))) > max_pieces:
            raise InputError(
                f"{name} holds more than the limit of {max_pieces:,} paragraphs, cells and shapes. "
                "Split it, or remove the empty ones."
            )
