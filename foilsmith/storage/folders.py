"""Checkpoints and trained models.

A folder is written once, by one attempt at one chunk, and is named after it. It lasts while that attempt
runs, and afterwards only if the chunk's transaction recorded its name in a job or in a model's version.

With SQLite, folders lie beside the database file, and there is no other copy. With PostgreSQL they are
stored in the database, and each home keeps copies of those that it uses.
"""

import os
import re
import shutil
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from pathlib import Path

from filelock import FileLock
from sqlmodel import Session, col, select, update

from foilsmith.core.errors import ModelError
from foilsmith.core.jobs import JobState
from foilsmith.core.settings import Settings
from foilsmith.storage import pieces
from foilsmith.storage.database import Database, advisory_lock, now
from foilsmith.storage.tables import Chunk, Job, ModelVersion, StoreIdentity

CACHE_SECONDS = 7 * 86400  # how long a home keeps what it does not use and can get again

_RETRY_SECONDS = 3 * 86400  # how long a failed job keeps its checkpoint
_NAME = re.compile(r"chunk-\d+-attempt-\d+")


def folder_name(chunk_id: int, attempt: int) -> str:
    return f"chunk-{chunk_id}-attempt-{attempt}"


def store_identity(session: Session) -> str:
    return session.exec(select(StoreIdentity.id)).one()


def recorded_folders(session: Session) -> set[str]:
    """Jobs' checkpoints and models' versions."""
    checkpoints = session.exec(select(Job.folder).where(col(Job.folder).is_not(None))).all()
    return {*filter(None, checkpoints), *session.exec(select(ModelVersion.folder))}


def is_stale(path: Path) -> bool:
    with suppress(FileNotFoundError):
        return path.stat().st_mtime < time.time() - CACHE_SECONDS
    return False


class Folders:
    def __init__(self, settings: Settings, database: Database) -> None:
        self._database, self._in_database = database, database.directory is None
        with database.read() as session:
            self._root = (database.directory or settings.home) / "trained" / store_identity(session)

    def new(self, name: str) -> Path:
        """Where to write a folder. It does not exist yet."""
        if not _NAME.fullmatch(name):
            raise ModelError(f'"{name}" is not the name of a stored folder.')
        return self._root / name

    def save(
        self, name: str, session: Session | None = None, between: Callable[[], None] = lambda: None
    ) -> None:
        """Makes a new folder safe to record: any worker can open it, even after a power cut.

        Without a `session`, each piece has a transaction of its own. `between` them may raise.
        """
        if self._in_database:
            pieces.upload(
                lambda: nullcontext(session) if session else self._database.write(), self.new(name), between
            )
        else:
            _flush(self.new(name))

    def open(self, name: str) -> Path:
        """Where to read a folder that was recorded."""
        path = self.new(name)
        if self._in_database:
            self._fetch(path)
        elif not path.is_dir():
            raise ModelError(
                "The files of a trained model or checkpoint are missing from beside the database "
                f"(trained/{self._root.name}/{name})."
            )
        return path

    def _fetch(self, path: Path) -> None:
        """Two workers in one home fetch it once, and a killed one leaves nothing that looks whole."""
        with suppress(FileNotFoundError):
            return os.utime(path)  # marks the copy as used
        self._root.mkdir(parents=True, exist_ok=True)
        with FileLock(self._root.with_suffix(".lock")):
            if path.is_dir():
                return None
            arriving = path.with_suffix(".partial")
            shutil.rmtree(arriving, ignore_errors=True)
            try:
                if not pieces.download(self._database, path.name, arriving):
                    raise ModelError(f"A trained model or checkpoint is not in the database ({path.name}).")
                _flush(arriving)
                arriving.rename(path)
            finally:
                shutil.rmtree(arriving, ignore_errors=True)

    def delete_unused(self) -> None:
        """Anyone may, at any time: a name that is unused once is unused for good."""
        # Listed first, then looked for in the order in which a folder changes hands, so that none is missed.
        local = list(self._root.glob("chunk-*"))
        if not local and not self._in_database:
            return
        with self._database.read() as session:
            uploaded = set(pieces.uploaded(session))
            if not (present := uploaded | {path.stem for path in local}):
                return
            unused = present - _used(session)
            abandoned = (col(Job.folder).is_not(None), col(Job.finished_at) < now(session) - _RETRY_SECONDS)
            any_abandoned = session.exec(select(Job.id).where(*abandoned)).first()
        if unused:
            with self._database.write() as session:
                advisory_lock(session)  # waits for a restore, whose folders come before its rows
                unused -= _used(session)
        for path in local:
            if path.stem in unused or path.suffix == ".old":
                shutil.rmtree(path, ignore_errors=True)  # another sweeper may be at it too
            elif path.name in uploaded and is_stale(path):
                with suppress(OSError):
                    shutil.rmtree(path.rename(path.with_suffix(".old")))  # so that no half of it is read
        if any_abandoned or unused & uploaded:
            with self._database.write() as session:
                session.exec(update(Job).where(*abandoned).values(folder=None))
                pieces.delete_uploaded(session, unused)


def _used(session: Session) -> set[str]:
    running = session.exec(select(Chunk.id, Chunk.attempt).where(Chunk.state == JobState.RUNNING))
    return {folder_name(*attempt) for attempt in running} | recorded_folders(session)


def _flush(folder: Path) -> None:
    for path in filter(Path.is_file, folder.rglob("*")):
        with path.open("rb+") as file:
            os.fsync(file.fileno())
