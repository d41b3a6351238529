"""Who is alive. A busy worker answers no ping, so liveness is a heartbeat in SQL."""

import os
import socket
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from sqlmodel import Session, col, delete, select, update

from foilsmith.core.chat import ChatSettings
from foilsmith.core.jobs import JobState, Queue
from foilsmith.storage.database import now
from foilsmith.storage.tables import Chunk, Worker


def record_heartbeat(
    session: Session,
    worker_id: str,
    only_job_id: int | None,
    lease_seconds: float,
    queues: Collection[Queue] = tuple(Queue),
    chat: ChatSettings | None = None,
) -> None:
    time = now(session)
    signs: dict[str, Any] = {"seen_at": time, "alive_until": time + lease_seconds}
    signs["queues"] = [] if only_job_id else list(queues)
    if not session.exec(update(Worker).where(col(Worker.id) == worker_id).values(**signs)).rowcount:
        place: dict[str, Any] = {"host": socket.gethostname(), "pid": os.getpid()}
        place |= {"chat_model": chat.model, "chat_url": chat.url} if chat else {}
        session.add(Worker(id=worker_id, only_job_id=only_job_id, started_at=time, **place, **signs))


def remove_worker(session: Session, worker_id: str) -> None:
    """Forgets a worker that is known to be gone, and ends any lease it held."""
    session.exec(delete(Worker).where(col(Worker.id) == worker_id))
    held = update(Chunk).where(col(Chunk.worker) == worker_id, col(Chunk.state) == JobState.RUNNING)
    session.exec(held.values(lease_until=0))


def live_workers(session: Session) -> Sequence[Worker]:
    query = select(Worker).where(Worker.alive_until >= now(session))
    return session.exec(query.order_by(col(Worker.started_at))).all()


class Author(NamedTuple):
    model: str  # empty for the built-in models
    url: str  # where the text is sent; empty if it stays on the worker


def authors(session: Session, own: ChatSettings) -> list[Author]:
    """Who may write the next job's questions: the live workers' chat models or, with no worker, `own`."""
    serving = [worker for worker in live_workers(session) if Queue.GENERAL in worker.queues]
    return sorted(
        {Author(each.chat_model, each.chat_url) for each in serving} or {Author(own.model, own.url)}
    )


def silent_workers(session: Session) -> Sequence[str]:
    return session.exec(select(Worker.id).where(Worker.alive_until < now(session))).all()


def forget_if_silent(session: Session, worker_id: str) -> None:
    """Its lease is left to run out, since it may only be slow."""
    session.exec(delete(Worker).where(col(Worker.id) == worker_id, col(Worker.alive_until) < now(session)))


def current_jobs(session: Session) -> dict[str | None, int]:
    """The job that each busy worker is on, by worker id."""
    return dict(session.exec(select(Chunk.worker, Chunk.job_id).where(Chunk.state == JobState.RUNNING)).all())


def idle_workers(session: Session) -> list[Worker]:
    busy = current_jobs(session)
    return [worker for worker in live_workers(session) if worker.id not in busy]
