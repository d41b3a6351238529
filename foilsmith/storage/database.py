"""Connections, transactions, locks and the clock. They mean the same on SQLite and on PostgreSQL."""

import copy
import errno
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from filelock import FileLock
from pydantic_core import to_json
from sqlalchemy import URL, func, inspect, make_url, text
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlmodel import Session, SQLModel, select

from foilsmith.core.errors import FoilsmithError, InputError
from foilsmith.core.jobs import MAX_ID
from foilsmith.core.settings import Settings
from foilsmith.storage import postgresql, sqlite
from foilsmith.storage.errors import NotFoundError

if TYPE_CHECKING:
    from alembic.config import Config

Row = TypeVar("Row", bound=SQLModel)

# FOR NO KEY UPDATE: it keeps out other writers of the row, but not rows that refer to it.
ROW_LOCK: dict[str, Any] = {"key_share": True}

_MIGRATIONS = Path(__file__).parent / "migrations"
_CLOCKS = {"sqlite": text(sqlite.CLOCK), "postgresql": text(postgresql.CLOCK)}
_ADVISORY_LOCK = int.from_bytes(b"foil")
_LOG_WAIT_SECONDS = 1
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_URL_ADVICE = "FOILSMITH_DATABASE_URL must be like postgresql://USER:PASSWORD@HOST/NAME or sqlite:///FILE."


class Database:
    """The store, brought up to date when it is opened. Rows stay readable after their transaction ends."""

    def __init__(self, settings: Settings) -> None:
        url = _url(settings)
        # Where a SQLite file lies. Whoever can open the file shares that disk.
        self.directory: Path | None = None
        self._info: dict[str, Any] = {}
        options = {"json_serializer": _to_json, "max_overflow": 40}
        try:
            settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            if url.get_backend_name() == "sqlite":
                self.directory = Path(str(url.database)).absolute().parent
                self._reader = self.engine = sqlite.make_engine(url, **options)
            else:
                self.engine = postgresql.make_engine(url, settings.lease_seconds, **options)
                self._reader = self.engine.execution_options(isolation_level="REPEATABLE READ")
            self._writer = self.engine.execution_options(writes=True)
            with FileLock(self.directory / "migrate.lock") if self.directory else nullcontext():
                self._migrate()
        except OSError as error:
            place = self.directory or settings.home
            raise FoilsmithError(f"Cannot keep data in {place}: {error.strerror}.") from error
        except (ArgumentError, ImportError) as error:
            raise FoilsmithError(f"FOILSMITH_DATABASE_URL cannot be used: {error}") from error
        except DBAPIError as error:
            raise FoilsmithError(f"Cannot open the database: {error.orig}") from error

    def with_info(self, **info: Any) -> Self:
        """The same store and connections, with this in each of its sessions' `info`."""
        twin = copy.copy(self)
        twin._info = info
        return twin

    @contextmanager
    def read(self) -> Iterator[Session]:
        """One snapshot, however many queries it takes."""
        with Session(self._reader, expire_on_commit=False, info=self._info | {"reads": True}) as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """Commits when the block ends well. Keep it short: on SQLite it excludes all other writers.

        On PostgreSQL it does not, so lock what a change depends on: schedule, then job, then bank.
        """
        try:
            with Session(self._writer, expire_on_commit=False, info=self._info) as session, session.begin():
                yield session
        except DBAPIError as error:
            if postgresql.sqlstate(error) == postgresql.TOO_LONG:
                raise InputError(
                    "An id or a topic is too long to store. Keep each under 2,600 bytes."
                ) from error
            raise
        if session.info.get("erased"):
            self.empty_log(_LOG_WAIT_SECONDS)

    def empty_log(self, wait_seconds: float = 0) -> None:
        """SQLite's write-ahead log holds old pages. If a reader keeps it in use, the next sweep does this."""
        if self.directory:
            sqlite.empty_log(self.engine, wait_seconds)

    def close(self) -> None:
        self.engine.dispose()

    def _migrate(self) -> None:
        known = revisions()
        with self.engine.connect() as connection:
            versioned = inspect(connection).has_table("alembic_version")
            current = versioned and connection.scalar(text("SELECT version_num FROM alembic_version"))
        if current == known[-1]:
            return
        from alembic import command  # slow to import, and seldom needed

        config = migration_config()
        if current and current not in known:
            raise FoilsmithError("The database was written by a newer Foilsmith. Upgrade this one.")
        with self.write() as session:
            advisory_lock(session)  # whoever comes second finds nothing left to do
            connection = config.attributes["connection"] = session.connection()
            if not self.directory and connection.scalar(text("SHOW server_encoding")) != "UTF8":
                raise FoilsmithError("The database must be in UTF-8. Create it with ENCODING 'UTF8'.")
            command.upgrade(config, "head")


def revisions() -> list[str]:
    """Of the schema, the oldest first. A migration's file name begins with its revision."""
    return sorted(file.name.partition("_")[0] for file in _MIGRATIONS.glob("versions/[0-9]*.py"))


def migration_config() -> "Config":
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    return config


def _url(settings: Settings) -> URL:
    if not settings.database_url:
        return URL.create("sqlite", database=str(settings.home / "foilsmith.db"))
    try:
        url = make_url(settings.database_url)
    except (ArgumentError, ValueError):
        raise FoilsmithError(_URL_ADVICE) from None  # the cause may quote the password
    a_file = url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:")
    if not a_file and url.get_backend_name() not in ("postgresql", "postgres"):
        raise FoilsmithError(_URL_ADVICE)
    return url


def _to_json(value: object) -> str:
    return to_json(value, inf_nan_mode="null").decode()  # PostgreSQL holds to JSON, which has no NaN


def outage(error: BaseException) -> str | None:
    """What went wrong, if the fault lies with the database or the disk, and so may pass."""
    if isinstance(error, OSError) and error.errno in _NO_ROOM:
        return f"The disk is full ({error.strerror})."
    if isinstance(error, DBAPIError):
        cause = error.orig
        if sqlite.is_outage(cause) if isinstance(cause, sqlite3.Error) else postgresql.is_outage(error):
            first_line, _, _ = str(cause).partition("\n")
            return f"The database failed ({first_line})."
    return None


def now(session: Session) -> float:
    """Seconds since the epoch by the database's clock, the one clock that every machine shares."""
    connection = session.connection()
    return float(connection.execute(_CLOCKS[connection.dialect.name]).scalar_one())


def advisory_lock(session: Session) -> None:
    """For a row that is looked for and then made: others that do so wait until this transaction ends.

    It is one lock for all such rows, so that they can be made in any order. Take it before a bank's.
    """
    if session.get_bind().dialect.name == "postgresql":
        session.exec(select(func.pg_advisory_xact_lock(_ADVISORY_LOCK)))


def mark_erased(session: Session, *, questions: bool = False) -> None:
    """For a transaction that deletes people's text: no old copy of it stays in SQLite's files.

    Call it after deleting `questions`, to take their words out of the search index too.
    """
    session.info["erased"] = True
    if questions and session.get_bind().dialect.name == "sqlite":
        session.connection().exec_driver_sql(sqlite.MERGE_INDEX)


def missing(table_name: str, row_id: int) -> NotFoundError:
    return NotFoundError(f"There is no {table_name.replace('_', ' ')} {row_id}.")


def require(session: Session, table: type[Row], row_id: int, *, lock: bool = False) -> Row:
    """The row with this id. `lock` reads it afresh, and keeps other writers off it until the commit."""
    row = find(session, table, row_id, lock=lock)
    if row is None:
        raise missing(str(table.__tablename__), row_id)
    return row


def find(session: Session, table: type[Row], row_id: int, *, lock: bool = False) -> Row | None:
    if not 0 < row_id <= MAX_ID:
        return None
    return session.get(table, row_id, with_for_update=ROW_LOCK if lock else None, populate_existing=lock)
