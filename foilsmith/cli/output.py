"""Writing questions to OUT or standard output: whole, or not at all."""

import shutil
import sys
import tempfile
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import click

from foilsmith.cli.printing import note
from foilsmith.core.errors import InputError
from foilsmith.core.wording import counted
from foilsmith.formats.questions import FORMATS, WriteResult, format_for

Command = TypeVar("Command", bound=Callable[..., Any])


def output_options(command: Command) -> Command:
    out = click.option(
        "-o",
        "--out",
        type=click.Path(path_type=Path, readable=False, allow_dash=True),
        metavar="OUT",
        help="The file to write. Its extension picks the format. Without it, questions are printed.",
    )
    format_name = click.option(
        "--format",
        "format_name",
        type=click.Choice(list(FORMATS)),
        help="The format, whatever OUT's extension.",
    )
    return out(format_name(command))


class Output:
    """Made before any work is done, so that a bad OUT wastes none."""

    def __init__(self, path: Path | None, format_name: str | None, inputs: Sequence[Path] = ()) -> None:
        self.path = None if path == Path("-") else path
        self._written = 0
        if self.path is not None:
            with self._reporting_failure():
                _require_writable(self.path, inputs)
        self.format = format_name or ("text" if self.path is None else format_for(self.path.name))

    @contextmanager
    def _reporting_failure(self) -> Iterator[None]:
        try:
            yield
        except BrokenPipeError:
            raise
        except OSError as error:
            raise InputError(f"Cannot write {self.path or 'the output'}: {error.strerror}.") from error

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """Write to the stream, then call `accept`. OUT is replaced only if the block ends well."""
        with self._reporting_failure(), _staged(self.path) as stream:
            yield stream
        if self.path is not None:
            note(f"Wrote {counted(self._written, 'question')} to {self.path}.")

    def accept(self, result: WriteResult) -> None:
        for refusal in result.refused:
            note(f"Left out {refusal}")
        if not result.written:
            raise InputError(f"{FORMATS[self.format].label} can hold none of the questions.")
        for remark in result.notes:
            note(remark)
        self._written = result.written


def _is_stream(path: Path) -> bool:
    return path.exists() and not path.is_file()


def _require_writable(path: Path, inputs: Sequence[Path]) -> None:
    if path.is_dir():
        raise InputError(f"Cannot write {path}: it is a folder.")
    if _is_stream(path):
        return
    if path.exists():
        if any(each.exists() and path.samefile(each) for each in inputs):
            raise InputError(f"Cannot write {path}: it is one of the files being read.")
        path.open("r+b").close()
    tempfile.TemporaryFile(dir=path.resolve().parent).close()


@contextmanager
def _staged(path: Path | None) -> Iterator[BinaryIO]:
    if path is None or _is_stream(path):
        with tempfile.TemporaryFile() as buffer:
            yield buffer
            buffer.seek(0)
            with nullcontext(sys.stdout.buffer) if path is None else path.open("wb") as stream:
                shutil.copyfileobj(buffer, stream)
                stream.flush()
        return
    path = path.resolve()
    draft = path.with_name(f".foilsmith-{uuid.uuid4().hex}")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
