"""Checkpoints and trained models: the only stored things that live outside the database.

A folder is written once, by one attempt at one chunk, and is named after it. It lasts while that attempt
runs, and afterwards only if the chunk's transaction recorded its name in a job or in a model's version.
"""

import shutil
from pathlib import Path

from sqlmodel import Session, col, select, update

from foilsmith.core.errors import ModelError
from foilsmith.core.jobs import JobState
from foilsmith.core.settings import Settings
from foilsmith.storage.database import Database, now
from foilsmith.storage.tables import Chunk, Job, ModelVersion, StoreIdentity

_RETRY_SECONDS = 3 * 86400  # how long a failed job keeps its checkpoint


def folder_name(chunk_id: int, attempt: int) -> str:
    return f"chunk-{chunk_id}-attempt-{attempt}"


def store_identity(session: Session) -> str:
    return session.exec(select(StoreIdentity.id)).one()


class Folders:
    def __init__(self, settings: Settings, database: Database) -> None:
        self._database = database
        with database.read() as session:
            self._root = settings.home / "trained" / store_identity(session)

    def new(self, name: str) -> Path:
        """Where to write a folder. It does not exist yet."""
        return self._root / name

    def open(self, name: str) -> Path:
        """Where to read a folder that was recorded."""
        if not (self._root / name).is_dir():
            raise ModelError(
                "The files of a trained model or checkpoint are missing from this worker's FOILSMITH_HOME "
                f"(trained/{self._root.name}/{name})."
            )
        return self._root / name

    def delete_unused(self) -> None:
        """Anyone may, at any time: a name that is unused once is unused for good."""
        # Listed first, then looked for in the order in which a folder changes hands, so that none is missed.
        unused = {path.name for path in self._root.glob("chunk-*")}
        if not unused:
            return
        with self._database.read() as session:
            running = select(Chunk.id, Chunk.attempt).where(Chunk.state == JobState.RUNNING)
            unused -= {folder_name(*attempt) for attempt in session.exec(running)}
            unused.difference_update(session.exec(select(Job.folder).where(col(Job.folder).is_not(None))))
            unused.difference_update(session.exec(select(ModelVersion.folder)))
            abandoned = (col(Job.folder).is_not(None), col(Job.finished_at) < now(session) - _RETRY_SECONDS)
            any_abandoned = session.exec(select(Job.id).where(*abandoned)).first()
        if any_abandoned:
            with self._database.write() as session:
                session.exec(update(Job).where(*abandoned).values(folder=None))
        for name in unused:
            shutil.rmtree(self._root / name, ignore_errors=True)  # another sweeper may be at it too
