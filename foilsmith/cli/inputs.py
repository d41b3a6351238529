"""Reading the files that a command names."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click

from foilsmith.cli.printing import note
from foilsmith.core.documents import Document
from foilsmith.core.errors import InputError
from foilsmith.core.questions import Question
from foilsmith.core.wording import counted
from foilsmith.formats.corpora import count_words, read_text
from foilsmith.formats.documents import find_documents, read_document
from foilsmith.formats.limits import check_file_size
from foilsmith.formats.questions import FORMATS, ReadResult, read_questions
from foilsmith.storage.texts import NewText

# Nothing is checked here: a missing file gets one line, not a usage message.
PATH = click.Path(path_type=Path, readable=False)
input_format_option = click.option(
    "--format",
    "format_name",
    type=click.Choice([name for name, format in FORMATS.items() if format.readable]),
    help="FILE's format, if it is not recognised.",
)
source_option = click.option(
    "--source",
    "source_paths",
    multiple=True,
    type=PATH,
    help="A document or folder that the questions are about. Repeat it for several.",
)

_FAULTS_LISTED = 50


def _read(path: Path) -> bytes:
    try:
        check_file_size(path.name, path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def _name(path: Path, with_folder: bool = False) -> str:
    name = f"{path.parent.name}/{path.name}" if with_folder else path.name
    return click.format_filename(name)


def read_file(path: Path) -> tuple[str, bytes]:
    """Its name and content."""
    return _name(path), _read(path)


def read_documents(paths: Sequence[Path]) -> list[Document]:
    """A file that was named must be readable. One found in a folder is reported and passed over."""
    found = find_documents(paths)
    names = Counter(path.name for path in found)
    documents, faults = [], []
    for path in found:
        try:
            documents.append(read_document(_name(path, names[path.name] > 1), _read(path)))
        except InputError as error:
            if path in paths:
                raise
            faults.append(error)
    if faults and not documents:
        raise faults[0]
    for fault in faults:
        note(f"Left out: {fault}")
    for document in documents:
        for warning in document.warnings:
            note(warning if document.name in warning else f"{document.name}: {warning}")
    return documents


def read_text_file(path: Path) -> NewText:
    text = read_text(*read_file(path))
    return NewText(text, count_words(text))


def read_question_file(
    path: Path, format_name: str | None, unfinished: bool = False, several_keys: bool = False
) -> list[Question]:
    return read_question_result(path, format_name, unfinished, several_keys).questions


def read_question_result(
    path: Path, format_name: str | None, unfinished: bool = False, several_keys: bool = False
) -> ReadResult:
    name = _name(path)
    result = read_questions(name, _read(path), format_name, unfinished, several_keys)
    remarks = [fault for fault in result.skipped if fault.question_kept]
    skipped = [fault for fault in result.skipped if not fault.question_kept]
    for verb, faults in (("Note:", remarks), ("Skipped", skipped), ("Refused", result.errors)):
        for fault in faults[:_FAULTS_LISTED]:
            note(f"{verb} {fault}")
        if len(faults) > _FAULTS_LISTED:
            note(f"{verb} {len(faults) - _FAULTS_LISTED:,} more.")
    left_out = f"{len(skipped):,} skipped, {len(result.errors):,} refused"
    if not result.questions:
        raise InputError(f"{name} has no single-answer multiple-choice questions ({left_out}).")
    if result.skipped or result.errors:
        note(f"{name}: {counted(len(result.questions), 'question')} read, {left_out}.")
    return result
