"""How much a file may hold. Each limit is well above what a course or a question bank needs."""

from foilsmith.core.errors import InputError
from foilsmith.core.options import MAX_OPTIONS as MAX_OPTIONS

MEGABYTE = 1_000_000

MAX_FILE_BYTES = 500 * MEGABYTE
MAX_UNPACKED_BYTES = 1_000 * MEGABYTE  # all of a zip's members together
MAX_ARCHIVE_MEMBERS = 250_000  # QTI 2.1 has one file a question
MAX_NESTING = 100  # XML or HTML elements inside one another
# An import holds a file and its questions in memory. These three keep that to about 1 GB.
MAX_QUESTIONS = 120_000  # in one file, counting those that are skipped or refused
MAX_QUESTION_FILE_BYTES = 250 * MEGABYTE
MAX_QUESTION_TEXT = 100 * MEGABYTE  # bytes of a plain-text format; characters of any file's questions
MAX_LINES = 10_000_000
MAX_QUESTION_ELEMENTS = 100_000  # XML elements in one question
MAX_QUESTION_CHARS = 1_000_000  # one question with its passage
MAX_IMAGE_BYTES = 2 * MEGABYTE
MAX_QUESTION_IMAGE_BYTES = 5 * MEGABYTE
MAX_IMAGE_PIXELS = 50_000_000


def check_file_size(name: str, size: int, limit: int | None = None) -> None:
    limit = limit or MAX_FILE_BYTES
    if size > limit:
        raise InputError(
            f"{name} is larger than the limit of {limit // MEGABYTE:,} MB. Split it into smaller files."
        )


def check_unpacked_size(name: str, size: int, limit: int | None = None) -> None:
    limit = limit or MAX_UNPACKED_BYTES
    if size > limit:
        raise InputError(
            f"{name} unpacks to more than the limit of {limit // MEGABYTE:,} MB. Split it into smaller files."
        )
