"""Expands folders into the documents they hold."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NoReturn

from foilsmith.core.errors import InputError
from foilsmith.formats.documents.reading import DOCUMENT_SUFFIXES, SUPPORTED

_NOT_DOCUMENTS = (".", "~$", "__MACOSX")  # hidden files, Office's lock files, Finder's leavings


def find_documents(paths: Sequence[Path], suffixes: Sequence[str] = DOCUMENT_SUFFIXES) -> list[Path]:
    """Each file once, in the order given; a folder's files in natural order (2 before 10)."""
    found: dict[Path, Path] = {}
    for path in paths:
        if path.is_dir():
            files = sorted(_walk(path, suffixes), key=_natural_order)
            if not files:
                raise InputError(f"{path} holds no documents. {SUPPORTED}")
        elif path.exists():
            files = [path]
        else:
            raise InputError(f"{path} does not exist.")
        for file in files:
            found.setdefault(file.resolve(), file)
    return list(found.values())


def _walk(folder: Path, suffixes: Sequence[str]) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder, onerror=_refuse):
        folders[:] = [name for name in folders if not name.startswith(_NOT_DOCUMENTS)]
        for path in (Path(parent, name) for name in names if not name.startswith(_NOT_DOCUMENTS)):
            if path.suffix.lower() in suffixes and path.is_file():
                yield path


def _refuse(error: OSError) -> NoReturn:
    raise InputError(f"{error.filename} cannot be read: {error.strerror}.") from error


def _natural_order(path: Path) -> list[str]:
    return [re.sub(r"\d+", lambda number: number.group().zfill(20), part.casefold()) for part in path.parts]
