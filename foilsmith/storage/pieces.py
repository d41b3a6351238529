"""Folders of files as rows, so that they can reach another machine. One piece is in memory at a time."""

from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path, PureWindowsPath

from sqlalchemy import insert
from sqlmodel import Session, col, delete, select

from foilsmith.storage.database import Database
from foilsmith.storage.tables import FolderPiece, StoredFolder

PIECE_BYTES = 4 * 2**20
TABLES = ("stored_folder", "folder_piece")


def stays_inside(relative: str) -> bool:
    """Whether a stored path can be joined to a folder. Rows may come from someone's backup."""
    path = PureWindowsPath(relative)  # it knows both separators, and drives
    return bool(path.parts) and not path.anchor and ".." not in path.parts


def upload(
    transaction: Callable[[], AbstractContextManager[Session]], folder: Path, between: Callable[[], None]
) -> None:
    """Stores a folder under its name."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    sizes = {path.relative_to(folder).as_posix(): path.stat().st_size for path in files}
    with transaction() as session:
        session.connection().execute(insert(StoredFolder), {"name": folder.name, "sizes": sizes})
    for relative in sizes:
        with (folder / relative).open("rb") as file:
            for number, data in enumerate(iter(partial(file.read, PIECE_BYTES), b"")):
                between()
                piece = {"folder": folder.name, "path": relative, "number": number, "data": data}
                with transaction() as session:
                    session.connection().execute(insert(FolderPiece), piece)


def download(database: Database, name: str, into: Path) -> bool:
    """False if the folder is not there whole, as when it is deleted meanwhile."""
    with database.read() as session:
        stored = session.get(StoredFolder, name)
    if stored is None or not all(map(stays_inside, stored.sizes)):
        return False
    into.mkdir()
    for relative, size in stored.sizes.items():
        pieces = select(FolderPiece.data).where(FolderPiece.folder == name, FolderPiece.path == relative)
        (into / relative).parent.mkdir(parents=True, exist_ok=True)
        with (into / relative).open("wb") as file:
            number = 0
            while file.tell() < size:
                with database.read() as session:
                    data = session.exec(pieces.where(FolderPiece.number == number)).first()
                if data is None:
                    return False
                file.write(data)
                number += 1
    return True


def uploaded(session: Session) -> Sequence[str]:
    return session.exec(select(StoredFolder.name)).all()


def delete_uploaded(session: Session, names: Collection[str]) -> None:
    """It passes over those that another sweeper is deleting."""
    free = (
        select(StoredFolder.name).where(col(StoredFolder.name).in_(names)).with_for_update(skip_locked=True)
    )
    session.exec(delete(StoredFolder).where(col(StoredFolder.name).in_(free)))
