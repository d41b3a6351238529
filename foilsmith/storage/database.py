"""Connections, transactions and the clock."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from filelock import FileLock
from sqlalchemy import Connection, Engine, create_engine, event, make_url, text
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlmodel import Session, SQLModel

from foilsmith.core.errors import FoilsmithError
from foilsmith.core.jobs import MAX_ID
from foilsmith.core.settings import Settings
from foilsmith.storage.errors import NotFoundError

Row = TypeVar("Row", bound=SQLModel)

_MIGRATIONS = Path(__file__).parent / "migrations"
_BUSY_SECONDS = 60
_CLOCKS = {
    "sqlite": "SELECT (julianday('now') - 2440587.5) * 86400.0",
    "postgresql": "SELECT extract(epoch FROM clock_timestamp())",
}


class Database:
    """The store, brought up to date when it is opened. Rows stay readable after their transaction ends."""

    def __init__(self, settings: Settings) -> None:
        try:
            settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.engine = _create_engine(settings)
            self._writer = self.engine.execution_options(writes=True)
            with FileLock(settings.home / "migrate.lock"):
                self._migrate()
        except OSError as error:
            raise FoilsmithError(f"Cannot keep data in {settings.home}: {error.strerror}.") from error
        except (ArgumentError, ImportError) as error:
            raise FoilsmithError(f"FOILSMITH_DATABASE_URL cannot be used: {error}") from error
        except DBAPIError as error:
            raise FoilsmithError(f"Cannot open the database: {error.orig}") from error

    @contextmanager
    def read(self) -> Iterator[Session]:
        with Session(self.engine, expire_on_commit=False) as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """Commits when the block ends well. Keep it short: on SQLite it excludes all other writers."""
        with Session(self._writer, expire_on_commit=False) as session, session.begin():
            yield session

    def close(self) -> None:
        self.engine.dispose()

    def _migrate(self) -> None:
        config = migration_config()
        scripts = ScriptDirectory.from_config(config)
        with self.engine.connect() as connection:
            current = MigrationContext.configure(connection).get_current_revision()
        if current == scripts.get_current_head():
            return
        if current and current not in {script.revision for script in scripts.walk_revisions()}:
            raise FoilsmithError("The database was written by a newer Foilsmith. Upgrade this one.")
        with self._writer.begin() as connection:
            config.attributes["connection"] = connection
            command.upgrade(config, "head")


def migration_config() -> Config:
    config = Config()
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    return config


def _create_engine(settings: Settings) -> Engine:
    default = make_url("sqlite://").set(database=str(settings.home / "foilsmith.db"))
    engine = create_engine(
        settings.database_url or default,
        json_serializer=partial(json.dumps, ensure_ascii=False, separators=(",", ":")),
        max_overflow=40,
    )
    if engine.dialect.name == "sqlite":
        event.listen(engine, "connect", _prepare_sqlite)
        event.listen(engine, "begin", _begin_sqlite)
    return engine


def _prepare_sqlite(connection: sqlite3.Connection, _record: Any) -> None:
    connection.isolation_level = None  # the driver's own late BEGIN loses concurrent updates
    for pragma in (f"busy_timeout = {_BUSY_SECONDS * 1000}", "journal_mode = WAL", "foreign_keys = ON"):
        connection.execute(f"PRAGMA {pragma}")


def _begin_sqlite(connection: Connection) -> None:
    writes = connection.get_execution_options().get("writes")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")


def now(session: Session) -> float:
    """Seconds since the epoch by the database's clock, the one clock that every machine shares."""
    connection = session.connection()
    return float(connection.execute(text(_CLOCKS[connection.dialect.name])).scalar_one())


def require(session: Session, table: type[Row], row_id: int, *, lock: bool = False) -> Row:
    """The row with this id. `lock` keeps other writers off it until the transaction ends."""
    row = session.get(table, row_id, with_for_update=lock or None) if 0 < row_id <= MAX_ID else None
    if row is None:
        raise NotFoundError(f"There is no {str(table.__tablename__).replace('_', ' ')} {row_id}.")
    return row
