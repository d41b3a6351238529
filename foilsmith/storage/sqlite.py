"""What is particular to SQLite."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event

CLOCK = "SELECT (julianday('now') - 2440587.5) * 86400.0"
# FTS5 only notes that a row is deleted, and keeps its words until its segments are merged.
MERGE_INDEX = "INSERT INTO question_search (question_search) VALUES ('optimize')"

_BUSY_SECONDS = 60
_PRAGMAS = (
    f"busy_timeout = {_BUSY_SECONDS * 1000}",
    "journal_mode = WAL",
    "foreign_keys = ON",
    "secure_delete = ON",  # or deleted text stays in the file's free pages
)
_OUTAGES = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)


def keep_private(file: Path) -> None:
    """Creates a database file for its owner alone. SQLite gives its logs the same permissions."""
    if not file.exists():  # closing a file that this process has open would drop SQLite's locks on it
        with suppress(FileExistsError):
            file.touch(0o600, exist_ok=False)


def make_engine(url: URL, **options: Any) -> Engine:
    keep_private(Path(str(url.database)))
    engine = create_engine(url, **options)
    event.listen(engine, "connect", _prepare)
    event.listen(engine, "begin", _begin)
    return engine


def _prepare(connection: sqlite3.Connection, _record: Any) -> None:
    connection.isolation_level = None  # the driver's own late BEGIN loses concurrent updates
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


def _begin(connection: Connection) -> None:
    writes = connection.get_execution_options().get("writes")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")


def empty_log(engine: Engine, wait_seconds: float) -> None:
    """Writers are held up while it waits for readers, so it has a connection with its own short limit."""
    file = str(engine.url.database)
    with suppress(FileNotFoundError, sqlite3.OperationalError):
        if Path(f"{file}-wal").stat().st_size:
            with closing(sqlite3.connect(file, timeout=wait_seconds)) as connection:
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def is_outage(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in _OUTAGES
