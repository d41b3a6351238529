"""`backup` and `restore`."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import click

from foilsmith.cli.printing import note
from foilsmith.cli.services import Services, pass_services
from foilsmith.core.errors import FoilsmithError, InputError
from foilsmith.core.wording import counted
from foilsmith.storage.archive import Manifest
from foilsmith.storage.backup import back_up, restore

_STREAM = Path("-")
_SHOWN = {
    "bank": "bank",
    "question": "question",
    "job": "job",
    "model_version": "model version",
    "account": "account",
}


def _contents(manifest: Manifest) -> str:
    return ", ".join(counted(manifest.tables[table].rows, noun) for table, noun in _SHOWN.items())


@contextmanager
def _new_file(path: Path) -> Iterator[IO[bytes]]:
    """It gets its name only once it is whole and on the disk, and only its owner can read it."""
    if os.path.lexists(path):
        raise InputError(f"{path} exists already. Choose another name, so that no backup is lost.")
    handle, draft = tempfile.mkstemp(prefix=".foilsmith-", dir=path.parent)
    try:
        with os.fdopen(handle, "w+b") as file:
            yield file
            file.flush()
            os.fsync(handle)
        Path(draft).rename(path)
    finally:
        Path(draft).unlink(missing_ok=True)


@click.command("backup")
@click.argument("file", type=click.Path(path_type=Path, dir_okay=False, readable=False, allow_dash=True))
@pass_services
def backup_command(services: Services, file: Path) -> None:
    """Write the whole store to the new zip FILE, or with - to standard output. The service may keep running.

    It holds banks, sources, jobs, schedules, trained models, and accounts with their password hashes.
    All of it is read back before success is reported.
    """
    try:
        if file != _STREAM:
            with _new_file(file) as stream:
                manifest = back_up(services.database, services.queue.folders, stream)
        elif sys.stdout.isatty():
            raise InputError("A backup is not text. Redirect it to a file; with Docker Compose, add -T.")
        else:
            database = services.database
            with tempfile.TemporaryFile(dir=services.settings.home) as stream:  # a pipe cannot be read back
                manifest = back_up(database, services.queue.folders, stream)
                stream.seek(0)
                shutil.copyfileobj(stream, sys.stdout.buffer)
            sys.stdout.buffer.flush()
    except OSError as error:
        raise InputError(f"Cannot write {file}: {error.strerror}.") from error
    note(f"Backed up {_contents(manifest)}.")


@click.command("restore")
@click.argument("file", type=click.File("rb"))
@pass_services
def restore_command(services: Services, file: IO[bytes]) -> None:
    """Fill an empty store from the backup FILE, or with - from standard input.

    The backup may be of the other kind of database, or of an earlier release. A store with data is refused.
    """
    database, home = services.database, services.settings.home
    try:
        with tempfile.TemporaryFile(dir=home) as copy:
            if not file.seekable():
                shutil.copyfileobj(file, copy)
            manifest = restore(database, services.queue.folders, file if file.seekable() else copy, home)
    except OSError as error:
        raise InputError(f"Nothing was restored: {error.strerror}.") from error
    except FoilsmithError as error:
        raise InputError(f"Nothing was restored. {error}") from error
    note(f"Restored {_contents(manifest)}.")
