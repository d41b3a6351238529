"""A Celery worker process."""

import logging
import signal
import threading
from collections.abc import Collection

from celery.worker import state

from foilsmith.core.jobs import Queue
from foilsmith.tasks.broker import QUEUE_NAMES, RUN_CHUNK, top_up
from foilsmith.tasks.queue import JobQueue
from foilsmith.worker.handler import Pipelines
from foilsmith.worker.runner import Runner

logger = logging.getLogger(__name__)


def run_worker(queue: JobQueue, pipelines: Pipelines, queues: Collection[Queue]) -> None:
    """Serves the queues until SIGINT or SIGTERM, then hands its chunk back. A second Ctrl-C kills it."""
    app, runner, stopped = queue.celery, Runner(queue, pipelines, queues=queues), threading.Event()

    def run_chunk(chunk_id: int) -> None:
        runner.serve(chunk_id)

    def stop(_number: int, _frame: object) -> None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        runner.stopping = True
        state.should_stop = 0  # the exit status

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    app.task(run_chunk, name=RUN_CHUNK, shared=False)
    app.set_current()
    for each in queues:
        top_up(app, lambda _waiting: (), each)
    # Solo, because a forked child hangs once its parent has used torch, and CUDA refuses to fork.
    controller = app.WorkController(
        queues=[QUEUE_NAMES[each] for each in queues],
        pool="solo",
        concurrency=1,
        without_mingle=True,
        without_gossip=True,
        without_heartbeat=True,
    )
    with runner.alive():
        sweeper = threading.Thread(target=queue.sweep_until, args=(stopped,), daemon=True)
        sweeper.start()
        logger.info("Worker %s is ready.", runner.id)
        try:
            controller.start()
        finally:
            stopped.set()
            sweeper.join()
