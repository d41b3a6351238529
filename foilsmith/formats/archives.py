"""Compressed files, read in memory and within limits. Nothing is ever unpacked to disk."""

import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from foilsmith.core.errors import InputError
from foilsmith.formats import limits

_DAMAGE = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, lzma.LZMAError, EOFError)
_GZIP, _XZ = b"\x1f\x8b", b"\xfd7zXZ\x00"
_ENCRYPTED = 0x1
_USUAL_RATIO = 100  # real XML packs about 5 to 30 times smaller
MAX_REPEATED_TAGS = 1_000_000


def is_zip(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def is_compressed(data: bytes) -> bool:
    return data.startswith((_GZIP, _XZ))


@contextmanager
def open_zip(name: str, data: bytes) -> Iterator[zipfile.ZipFile]:
    """A zip (or DOCX, PPTX, XLSX) that is within the limits. Damage met inside the block is an InputError.

    The sizes that the archive declares can be trusted, because zipfile reads no further than them.
    """
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check(name, archive.infolist())
            _check_repetition(name, archive)
            yield archive
    except (*_DAMAGE, NotImplementedError, UnicodeDecodeError) as error:
        raise InputError(
            f"{name} is damaged, or is not the kind of file that its name says ({error})."
        ) from error


def _check(name: str, members: list[zipfile.ZipInfo]) -> None:
    if len(members) > limits.MAX_ARCHIVE_MEMBERS:
        raise InputError(f"{name} holds more than the limit of {limits.MAX_ARCHIVE_MEMBERS:,} files.")
    limits.check_unpacked_size(name, sum(member.file_size for member in members))
    for member in members:
        if member.header_offset < 0:
            raise zipfile.BadZipFile("part of it is missing")
        if member.flag_bits & _ENCRYPTED:
            raise InputError(f"{name} is protected by a password. Save a copy without one.")
        # zipfile unpacks the other methods without any bound on one step's output.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(f"{name} uses an unusual compression method. Zip it again with the default one.")


def _check_repetition(name: str, archive: zipfile.ZipFile) -> None:
    """XML costs time by its tags. Millions fit in a small file only if they are all alike."""
    tags = 0
    for member in archive.infolist():
        if member.file_size > _USUAL_RATIO * member.compress_size:
            with archive.open(member) as stream:
                while chunk := stream.read(limits.MEGABYTE):
                    if (tags := tags + chunk.count(b"<")) > MAX_REPEATED_TAGS:
                        raise InputError(
                            f"{name} repeats empty or identical paragraphs or cells past the limit of "
                            f"{MAX_REPEATED_TAGS:,} XML tags. Copy its content into a new file."
                        )


def decompress(name: str, data: bytes) -> bytes:
    """The content of a gzip or xz file, which is held to the size limit of a question file."""
    opener = gzip.open if data.startswith(_GZIP) else lzma.open
    content = io.BytesIO()
    try:
        with opener(io.BytesIO(data)) as stream:
            while chunk := stream.read(limits.MEGABYTE):
                content.write(chunk)
                limits.check_unpacked_size(name, content.tell(), limits.MAX_QUESTION_FILE_BYTES)
    except _DAMAGE as error:
        raise InputError(f"{name} is damaged or cut short ({error}).") from error
    return content.getvalue()
