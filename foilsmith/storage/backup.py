"""Backing up a store while it is in use, and restoring one on either database."""

import shutil
import tempfile
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import IO

import sqlalchemy as sa
from alembic import command
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy.exc import DataError, IntegrityError
from sqlmodel import SQLModel

from foilsmith.core.errors import InputError
from foilsmith.core.settings import Settings
from foilsmith.storage.archive import Archive, Manifest, write_archive
from foilsmith.storage.database import Database, migration_config
from foilsmith.storage.errors import ConflictError
from foilsmith.storage.migrations.drafting import OPTIONS, import_tables

# A store has its own. With its own identity, nothing that workers cached can pass for a restored row.
_NOT_COPIED = {"alembic_version", "store_identity", "signing_key", "worker", "sign_in_attempt"}
_SETUP_LINKS = "token"  # all that it can hold while there is no account


def store_tables() -> list[sa.Table]:
    """Each after those that it refers to."""
    import_tables()
    return [table for table in SQLModel.metadata.sorted_tables if table.name not in _NOT_COPIED]


def reflected_tables(connection: sa.Connection) -> list[sa.Table]:
    """The same, of a store at any revision."""
    metadata = sa.MetaData()
    metadata.reflect(connection, only=lambda name, _: OPTIONS["include_name"](name, "table", {}))
    return [table for table in metadata.sorted_tables if table.name not in _NOT_COPIED]


def back_up(database: Database, file: IO[bytes]) -> Manifest:
    """The store as it was at one moment. Writers are not held up."""
    with database.engine.connect() as connection:
        if connection.dialect.name == "postgresql":
            connection.execution_options(isolation_level="REPEATABLE READ")  # as SQLite always is
            _lift_time_limits(connection)
        return write_snapshot(connection, store_tables(), file)


def write_snapshot(connection: sa.Connection, tables: Sequence[sa.Table], file: IO[bytes]) -> Manifest:
    revision = MigrationContext.configure(connection).get_current_revision()
    assert revision is not None
    return write_archive(connection, tables, revision, _last_ids(connection, tables), file)


def restore(database: Database, file: IO[bytes], scratch: Path) -> Manifest:
    """Fills a store that holds no data, wholly or not at all. `scratch` is for upgrading an older backup."""
    archive, scripts = Archive(file), ScriptDirectory.from_config(migration_config())
    if archive.manifest.revision not in {script.revision for script in scripts.walk_revisions()}:
        raise InputError("The backup was written by a newer Foilsmith. Upgrade this one.")
    tables = store_tables()
    if archive.manifest.revision != scripts.get_current_head():
        with database.engine.connect() as connection:
            _require_empty(connection, tables)
        with tempfile.TemporaryDirectory(dir=scratch) as folder, tempfile.TemporaryFile(dir=scratch) as newer:
            _upgrade(archive, Path(folder), newer)
            return restore(database, newer, scratch)
    with database.write() as session:
        connection = session.connection()
        if connection.dialect.name == "postgresql":
            _lift_time_limits(connection)
            names = ", ".join(map(connection.dialect.identifier_preparer.format_table, tables))
            connection.exec_driver_sql(f"LOCK TABLE {names} IN EXCLUSIVE MODE")
        _require_empty(connection, tables)
        connection.execute(SQLModel.metadata.tables[_SETUP_LINKS].delete())
        _fill(connection, tables, archive)
    return archive.manifest


def _lift_time_limits(connection: sa.Connection) -> None:
    for limit in ("statement_timeout", "idle_in_transaction_session_timeout"):
        connection.exec_driver_sql(f"SET LOCAL {limit} = 0")


def _require_empty(connection: sa.Connection, tables: Sequence[sa.Table]) -> None:
    for table in tables:
        if table.name != _SETUP_LINKS and connection.scalar(sa.select(sa.exists().select_from(table))):
            raise ConflictError(
                f"This store already holds data (in the table {table.name}), so nothing was restored. "
                "Point FOILSMITH_HOME at a new folder, or FOILSMITH_DATABASE_URL at a new database."
            )


def _upgrade(archive: Archive, folder: Path, out: IO[bytes]) -> None:
    """Migrates a copy, so that no table of the real store is ever dropped."""
    url = sa.make_url("sqlite://").set(database=str(folder / "foilsmith.db"))
    config = migration_config()
    with sa.create_engine(url, poolclass=sa.NullPool).begin() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, archive.manifest.revision)
        _fill(connection, reflected_tables(connection), archive)
    with closing(Database(Settings(home=folder, database_url=""))) as upgraded:
        back_up(upgraded, out)


def _fill(connection: sa.Connection, tables: Sequence[sa.Table], archive: Archive) -> None:
    archive.require_tables(tables)
    path = connection.engine.url.database
    if connection.dialect.name == "sqlite" and path and archive.unpacked_bytes > shutil.disk_usage(path).free:
        raise InputError(
            f"The backup unpacks to {archive.unpacked_bytes // 2**20:,} MB; the disk has less free."
        )
    for table in tables:
        columns = [
            sa.column(each.name, sa.JSON(none_as_null=True) if isinstance(each.type, sa.JSON) else each.type)
            for each in table.c
        ]
        try:
            for batch in archive.batches(table):
                connection.execute(sa.table(table.name, *columns).insert(), batch)
            _continue_ids(connection, table, archive.manifest.tables[table.name].last_id)
        except (IntegrityError, DataError, OverflowError) as error:
            # Only the first line: the others quote the row.
            cause = str(getattr(error, "orig", error)).partition("\n")[0]
            raise InputError(
                f"The backup's table {table.name} does not fit this database ({cause}). Nothing was restored."
            ) from None


def _sequence(table: sa.Table) -> sa.ColumnElement[str]:
    assert table.autoincrement_column is not None
    return sa.func.pg_get_serial_sequence(table.name, table.autoincrement_column.name)


def _last_ids(connection: sa.Connection, tables: Sequence[sa.Table]) -> dict[str, int]:
    if connection.dialect.name == "sqlite":
        return dict(connection.exec_driver_sql("SELECT name, seq FROM sqlite_sequence").tuples().all())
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
        connection.execute(sa.select(sa.func.setval(_sequence(table), last)))
