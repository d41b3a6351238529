"""What is particular to PostgreSQL."""

from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event
from sqlalchemy.exc import DBAPIError, OperationalError

from foilsmith.core.extras import require_extra

CLOCK = "SELECT extract(epoch FROM clock_timestamp())"
TOO_LONG = "54000"  # the SQLSTATE for a value that no index can hold

# The URL may override these. With them, a server that has vanished is given up on within a minute.
_CONNECTION = {
    "application_name": "foilsmith",
    "client_encoding": "utf8",
    "connect_timeout": "10",
    "keepalives_idle": "30",
    "keepalives_interval": "10",
    "tcp_user_timeout": "60000",
}
# SQLSTATE classes: connection, deadlock, no disk or memory or connections, shutdown, I/O. Then a standby.
_OUTAGES = ("08", "40", "53", "57", "58", "25006")


def storable(text: str) -> str:
    """A text column cannot hold NUL. A JSON column can, so a question's content keeps it."""
    return text.replace("\0", "\N{REPLACEMENT CHARACTER}")


def indexable(text: str) -> str:
    """An index entry holds about 2,700 bytes. Both databases index this much, and a question keeps it all."""
    return text[:400]


def make_engine(url: URL, lease_seconds: float, **options: Any) -> Engine:
    require_extra("postgresql")
    from psycopg.types.string import StrDumperUnknown

    class TextDumper(StrDumperUnknown):
        def dump(self, obj: str) -> Any:
            return super().dump(storable(obj))

    def begin(connection: Connection) -> None:
        # Or a worker that froze inside a transaction would keep its job locked, past any lease.
        if connection.get_execution_options().get("writes"):
            limit = round(lease_seconds * 1000)
            connection.exec_driver_sql(f"SET LOCAL idle_in_transaction_session_timeout = {limit}")

    engine = create_engine(
        url.set(drivername="postgresql+psycopg", query=_CONNECTION | dict(url.query)),
        pool_pre_ping=True,
        # A prepared statement keeps the plan that suited its table when that was small.
        connect_args={"prepare_threshold": None},
        **options,
    )
    event.listen(engine, "connect", lambda driver, _: driver.adapters.register_dumper(str, TextDumper))
    event.listen(engine, "begin", begin)
    return engine


def sqlstate(error: DBAPIError) -> str:
    return getattr(error.orig, "sqlstate", None) or ""


def is_outage(error: DBAPIError) -> bool:
    unanswered = isinstance(error, OperationalError) and not sqlstate(error)
    return unanswered or error.connection_invalidated or sqlstate(error).startswith(_OUTAGES)
