"""Backing up a store while it is in use, and restoring one on either database."""

import shutil
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO

import sqlalchemy as sa
from alembic import command
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy.exc import DataError, IntegrityError
from sqlmodel import Session, SQLModel, col, select, update

from foilsmith.core.errors import FoilsmithError, InputError, ModelError
from foilsmith.storage import pieces
from foilsmith.storage.archive import Archive, ArchiveWriter, Manifest, writing_archive
from foilsmith.storage.database import Database, advisory_lock, migration_config
from foilsmith.storage.errors import ConflictError
from foilsmith.storage.folders import Folders, recorded_folders
from foilsmith.storage.migrations.drafting import OPTIONS, import_tables
from foilsmith.storage.tables import Job, ModelVersion

# A store has its own. With its own identity, nothing that workers cached can pass for a restored row.
_OWN = ("alembic_version", "store_identity", "signing_key", "worker", "sign_in_attempt")
_NOT_COPIED = {*_OWN, *pieces.TABLES}  # folders are copied as files
_CONVERTED = "converted"  # a worker's cache inside a trained model's folder
_SETUP_LINKS = "token"  # all that it can hold while there is no account


def store_tables() -> list[sa.Table]:
    """Each after those that it refers to."""
    import_tables()
    return [table for table in SQLModel.metadata.sorted_tables if table.name not in _NOT_COPIED]


def _reflected_tables(connection: sa.Connection) -> list[sa.Table]:
    """The same, of a store at any revision."""
    metadata = sa.MetaData()
    metadata.reflect(connection, only=lambda name, _: OPTIONS["include_name"](name, "table", {}))
    return [table for table in metadata.sorted_tables if table.name not in _NOT_COPIED]


def back_up(database: Database, folders: Folders, file: IO[bytes]) -> Manifest:
    """The store as it was at one moment. Writers are not held up. `file` is then read back."""
    with database.read() as session:
        connection = session.connection()
        _lift_time_limits(connection)
        with writing_archive(file, _revision(connection)) as writer:
            # Folders first, and checkpoints first of those, since training soon replaces them.
            versions = set(session.exec(select(ModelVersion.folder)))
            for name in sorted(recorded_folders(session), key=lambda name: (name in versions, name)):
                if not _add_folder(writer, database, folders, name) and name in versions:
                    raise FoilsmithError(
                        f"The files of a trained model ({name}) are missing. If it was deleted just now, "
                        "back up again. Otherwise put them back, or delete that version."
                    )
            _add_tables(writer, connection, store_tables())
    try:
        Archive(file).read_through(store_tables())
    except InputError as error:
        raise FoilsmithError(f"The backup could not be read back, so it is not kept. {error}") from None
    return writer.manifest


def write_rows(connection: sa.Connection, file: IO[bytes]) -> None:
    """A backup without folders, of a SQLite store at any revision."""
    with writing_archive(file, _revision(connection)) as writer:
        _add_tables(writer, connection, _reflected_tables(connection))


def _revision(connection: sa.Connection) -> str:
    return str(MigrationContext.configure(connection).get_current_revision())


def _add_tables(writer: ArchiveWriter, connection: sa.Connection, tables: Sequence[sa.Table]) -> None:
    last_ids = _last_ids(connection, tables)
    for table in tables:
        writer.add_table(connection, table, last_ids.get(table.name, 0))


def _add_folder(writer: ArchiveWriter, database: Database, folders: Folders, name: str) -> bool:
    """False if it has gone. Only a folder that no row names is deleted, so one still named was read whole."""
    try:
        folder = folders.open(name)
        files = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
        writer.add_folder(name, folder, [file.as_posix() for file in files if file.parts[0] != _CONVERTED])
    except (ModelError, FileNotFoundError):
        return False
    with database.read() as session:
        if name not in recorded_folders(session):
            del writer.manifest.folders[name]
    return name in writer.manifest.folders


def restore(database: Database, folders: Folders, file: IO[bytes], scratch: Path) -> Manifest:
    """Fills a store that holds no data, wholly or not at all. `scratch` is for upgrading an older backup."""
    archive, scripts = Archive(file), ScriptDirectory.from_config(migration_config())
    if archive.manifest.revision not in {script.revision for script in scripts.walk_revisions()}:
        raise InputError("The backup was written by a newer Foilsmith. Upgrade this one.")
    if archive.unpacked_bytes > shutil.disk_usage(place := database.directory or scratch).free:
        raise InputError(
            f"The backup unpacks to {archive.unpacked_bytes // 2**20:,} MB, too much for {place}."
        )
    tables = store_tables()
    with database.write() as session, ExitStack() as stack:
        advisory_lock(session)  # so that no sweeper deletes a folder before its row is committed
        connection = session.connection()
        _lift_time_limits(connection)
        if connection.dialect.name == "postgresql":
            names = ", ".join(map(connection.dialect.identifier_preparer.format_table, tables))
            connection.exec_driver_sql(f"LOCK TABLE {names} IN EXCLUSIVE MODE")
        _require_empty(connection, tables)
        connection.execute(SQLModel.metadata.tables[_SETUP_LINKS].delete())
        rows = archive
        if archive.manifest.revision != scripts.get_current_head():
            rows = _upgraded(archive, scratch, stack.enter_context(tempfile.TemporaryFile(dir=scratch)))
        _fill(connection, tables, rows)
        _restore_folders(session, folders, archive)
    return rows.manifest


def _restore_folders(session: Session, folders: Folders, archive: Archive) -> None:
    held = archive.manifest.folders.keys()
    if lost := set(session.exec(select(ModelVersion.folder))) - held:
        raise InputError(f"The backup lacks {len(lost)} of its trained models.")
    # A job whose checkpoint was replaced during the backup trains again from the start.
    session.exec(update(Job).where(col(Job.folder).not_in(held)).values(folder=None))
    with ExitStack() as undo:
        for name in sorted(recorded_folders(session)):
            shutil.rmtree(folder := folders.new(name), ignore_errors=True)  # from a restore that was killed
            undo.callback(shutil.rmtree, folder, ignore_errors=True)
            archive.unpack(name, folder)
            folders.save(name, session)
        undo.pop_all()


def _lift_time_limits(connection: sa.Connection) -> None:
    if connection.dialect.name == "postgresql":
        for limit in ("statement_timeout", "idle_in_transaction_session_timeout"):
            connection.exec_driver_sql(f"SET LOCAL {limit} = 0")


def _require_empty(connection: sa.Connection, tables: Sequence[sa.Table]) -> None:
    for table in tables:
        if table.name != _SETUP_LINKS and connection.scalar(sa.select(sa.exists().select_from(table))):
            raise ConflictError(
                f"This store already holds data (in the table {table.name}). "
                "Point FOILSMITH_HOME at a new folder, or FOILSMITH_DATABASE_URL at a new database."
            )


def _upgraded(archive: Archive, scratch: Path, out: IO[bytes]) -> Archive:
    """Migrates the rows in a store of their own, so that no table of the real one is ever dropped."""
    config = migration_config()
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        url = sa.URL.create("sqlite", database=str(Path(folder, "upgrade.db")))
        with sa.create_engine(url, poolclass=sa.NullPool).begin() as connection:
            config.attributes["connection"] = connection
            command.upgrade(config, archive.manifest.revision)
            _fill(connection, _reflected_tables(connection), archive)
            command.upgrade(config, "head")
            write_rows(connection, out)
    return Archive(out)


def _fill(connection: sa.Connection, tables: Sequence[sa.Table], archive: Archive) -> None:
    archive.require_tables(tables)
    for table in tables:
        columns = [
            sa.column(each.name, sa.JSON(none_as_null=True) if isinstance(each.type, sa.JSON) else each.type)
            for each in table.c
        ]
        insert = sa.table(table.name, *columns).insert()
        try:
            for batch in archive.batches(table):
                connection.execute(insert, batch)
            _continue_ids(connection, table, archive.manifest.tables[table.name].last_id)
        except (IntegrityError, DataError, OverflowError) as error:
            # Only the first line: the others quote the row.
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            raise InputError(
                f"The backup's table {table.name} does not fit this database ({cause})."
            ) from None


def _sequence(table: sa.Table) -> sa.ColumnElement[str]:
    assert table.autoincrement_column is not None
    return sa.func.pg_get_serial_sequence(table.name, table.autoincrement_column.name)


def _last_ids(connection: sa.Connection, tables: Sequence[sa.Table]) -> dict[str, int]:
    if connection.dialect.name == "sqlite":
        return {row.name: row.seq for row in connection.exec_driver_sql("SELECT * FROM sqlite_sequence")}
    return {
        table.name: connection.scalar(sa.select(sa.func.pg_sequence_last_value(_sequence(table)))) or 0
        for table in tables
        if table.autoincrement_column is not None
    }


def _continue_ids(connection: sa.Connection, table: sa.Table, last_id: int) -> None:
    """So that no id is given out again, not even a deleted row's: job specs and links still name those."""
    if table.autoincrement_column is None:
        return
    last = max(last_id, connection.scalar(sa.select(sa.func.max(table.autoincrement_column))) or 0)
    if last and connection.dialect.name == "sqlite":
        connection.exec_driver_sql("DELETE FROM sqlite_sequence WHERE name = ?", (table.name,))
        connection.exec_driver_sql("INSERT INTO sqlite_sequence VALUES (?, ?)", (table.name, last))
    elif last:
        sequence = connection.scalar(sa.select(_sequence(table)))
        connection.exec_driver_sql(
            f"ALTER SEQUENCE {sequence} RESTART"
        )  # or a rollback would not undo setval
        connection.execute(sa.select(sa.func.setval(sequence, last)))
