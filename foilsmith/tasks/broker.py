"""The Celery app and its embedded broker. A message holds a chunk's id and nothing else."""

import logging
import ssl
from collections.abc import Callable, Sequence
from queue import Empty
from typing import Any

from celery import Celery
from kombu.exceptions import KombuError
from kombu.transport import sqlalchemy as sql_transport
from sqlalchemy import make_url
from sqlalchemy.exc import DBAPIError

from foilsmith.core.extras import require_extra
from foilsmith.core.jobs import Queue
from foilsmith.core.settings import Settings
from foilsmith.storage.sqlite import keep_private

RUN_CHUNK = "foilsmith.run_chunk"
QUEUE_NAMES = {Queue.GENERAL: "foilsmith", Queue.TRAINING: "foilsmith-training"}

_REDIS_OPTIONS = {
    # With it, a worker whose acknowledgement meets an outage never takes another message.
    "ack_emulation": False,
    # Or a server that accepts connections and never answers would hold up whoever submits a job.
    "socket_connect_timeout": 5,
    "socket_timeout": 5,
    "socket_keepalive": True,
}

logger = logging.getLogger(__name__)


class _Channel(sql_transport.Channel):
    def _get(self, queue: str, timeout: float | None = None) -> Any:
        # Idle workers poll all day, and must not take the write lock for it.
        if not self._size(queue):
            raise Empty
        message = super()._get(queue)
        self._query_all(queue).filter_by(visible=False).delete()  # kombu would keep it for ever
        self.session.commit()
        return message

    def close(self) -> None:
        super().close()
        if self._session is not None:
            self._session.close()


class EmbeddedTransport(sql_transport.Transport):
    """kombu's SQL transport, on a SQLite file of its own."""

    Channel = _Channel
    polling_interval = 0.1


def create_celery(settings: Settings) -> Celery:
    app = Celery("foilsmith", set_as_current=False, fixups=[])
    url = settings.broker_url
    if not url:
        keep_private(file := settings.home / "broker.db")
        url = make_url("sqlite://").set(database=str(file)).render_as_string()
        app.conf.broker_transport = f"{__name__}:{EmbeddedTransport.__name__}"
    elif url.startswith(("redis://", "rediss://")):
        require_extra("redis")
        app.conf.broker_transport_options = _REDIS_OPTIONS
        if url.startswith("rediss://"):  # kombu's default is to trust any certificate
            app.conf.broker_use_ssl = {"ssl_cert_reqs": ssl.CERT_REQUIRED, "ssl_check_hostname": True}
    app.conf.update(
        broker_read_url=url,
        broker_write_url=url,
        broker_connection_max_retries=None,
        task_default_queue=QUEUE_NAMES[Queue.GENERAL],
        # Messages are acknowledged early and have no results: the lease in SQL recovers lost work.
        task_acks_late=False,
        task_ignore_result=True,
        task_publish_retry=False,
        worker_prefetch_multiplier=1,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        worker_redirect_stdouts=False,
    )
    return app


def top_up(app: Celery, choose: Callable[[int], Sequence[int]], queue: Queue = Queue.GENERAL) -> None:
    """Declares the queue, and publishes the chunks that `choose` picks given the messages waiting there.

    A broker that is down loses nothing: the chunks wait in SQL, and the next sweep tries again.
    """
    name = QUEUE_NAMES[queue]
    with app.connection_for_write() as connection:
        outages: tuple[type[Exception], ...] = (KombuError, DBAPIError, *connection.connection_errors)
        outages += connection.channel_errors  # Redis refuses writes while its disk or memory is full
        try:
            connection.ensure_connection(max_retries=0)
            _, waiting, _ = connection.default_channel.queue_declare(name, durable=True, auto_delete=False)
            for chunk_id in choose(waiting):
                app.send_task(RUN_CHUNK, (chunk_id,), queue=name, connection=connection)
        except outages as error:
            logger.warning("The broker cannot be reached, so jobs wait: %s", error)
