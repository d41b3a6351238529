"""Corpora, and lists of words with their parts of speech: plain text, which may be compressed."""

import gzip
import io
import lzma
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import PurePath

from foilsmith.core.errors import InputError
from foilsmith.formats import limits
from foilsmith.formats.decoding import decode, lines
from foilsmith.formats.documents import DOCUMENT_SUFFIXES, read_document

_PACKED: dict[str, Callable[[io.BytesIO], io.BufferedIOBase]] = {
    ".xz": lzma.LZMAFile,
    ".gz": lambda file: gzip.GzipFile(fileobj=file),
}
_PLAIN = ("", ".txt", ".text")
_TAGGED = (".conllu", ".tsv")

CORPUS_SUFFIXES = (*DOCUMENT_SUFFIXES, *_PACKED)
TAG_SUFFIXES = (*_TAGGED, ".txt")
MAX_TEXT_BYTES = 300 * limits.MEGABYTE

_PARAGRAPH_BREAK = re.compile(r"\n[^\S\n]*\n")
_PIECE = re.compile(
    r"\S.{0,100000}(?!\S)|\S{1,100000}", re.DOTALL
)  # so that no endless line is split at once
_LONGEST_WRAPPED_PARAGRAPH = 50  # lines, on average
_CONLLU_COLUMNS = 10
_WORD_AND_TAG = re.compile(r'"?(\S{1,100}?)"?[\s,;]{1,100}"?([^\s,;"]{1,100})"?')


def read_text(name: str, data: bytes) -> str:
    """A plain file's text as it is, or a document's with a blank line after each paragraph."""
    suffix = PurePath(name).suffix.lower()
    inner = name
    if suffix in _PACKED:
        data, inner = _unpack(name, suffix, data), name[: -len(suffix)]
        suffix = PurePath(inner).suffix.lower()
        if suffix == ".tar":
            raise InputError(f"{name} is an archive of several files. Unpack it first.")
        suffix = suffix if suffix in DOCUMENT_SUFFIXES else ""  # as in "news.2024.gz"
    if suffix not in (*_PLAIN, *_TAGGED):
        return "".join(f"{block.text}\n\n" for block in read_document(inner, data).blocks)
    limits.check_file_size(name, len(data), MAX_TEXT_BYTES)
    text = decode(name, data).replace("\r\n", "\n").replace("\r", "\n")
    if not text or text.isspace():
        raise InputError(f"{name} is empty.")
    return text


def _unpack(name: str, suffix: str, data: bytes) -> bytes:
    try:
        with _PACKED[suffix](io.BytesIO(data)) as packed:
            unpacked = packed.read(MAX_TEXT_BYTES + 1)
    except (EOFError, lzma.LZMAError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"{name} is damaged, or is not a {suffix} file.") from error
    limits.check_unpacked_size(name, len(unpacked), MAX_TEXT_BYTES)
    return unpacked


def paragraphs(text: str) -> Iterator[str]:
    """Parted by blank lines where the text has them throughout, and otherwise a line each."""
    breaks = sum(1 for _ in _PARAGRAPH_BREAK.finditer(text.strip()))
    wrapped = breaks * _LONGEST_WRAPPED_PARAGRAPH >= text.count("\n")
    start = 0
    for end in re.finditer(rf"{_PARAGRAPH_BREAK.pattern}|\Z" if wrapped else r"\n|\Z", text):
        for piece in _PIECE.finditer(text, start, end.start()):
            yield " ".join(piece[0].split())
        start = end.end()


def count_words(text: str) -> int:
    return sum(paragraph.count(" ") + 1 for paragraph in paragraphs(text))


def read_tags(text: str) -> dict[str, str]:
    """Each word's commonest tag, from CoNLL-U or from lines of a word and its tag."""
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    for number, line in enumerate(lines(text), 1):
        if not line.strip() or line.startswith("#"):
            continue
        columns = line.split("\t")
        if len(columns) == _CONLLU_COLUMNS:
            word, tag = columns[1], columns[3]
        elif pair := _WORD_AND_TAG.fullmatch(line.strip()):
            word, tag = pair.groups()
        else:
            raise InputError(f"Line {number} of the tags is neither CoNLL-U nor a word and its tag.")
        if tag != "_":
            seen[word][tag.upper()] += 1
    if not seen:
        raise InputError("The file of tags has no tagged word.")
    return {word: tags.most_common(1)[0][0] for word, tags in seen.items()}
