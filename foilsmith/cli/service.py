"""The commands that keep running: `serve`, and its parts `web`, `sweeper` and `worker`."""

import logging
import re
import signal
import threading
from contextlib import suppress

import click

from foilsmith.cli.health import sweeper_file
from foilsmith.cli.listening import host_option, port_option
from foilsmith.cli.services import Services, pass_services
from foilsmith.core.jobs import Queue
from foilsmith.core.logs import start_logging
from foilsmith.core.settings import DEVICES
from foilsmith.worker.service import run_worker
from foilsmith.worker.supervisor import end_with_supervisor, supervise

logger = logging.getLogger(__name__)


@click.command("serve")
@port_option
@host_option
@click.option(
    "--workers",
    type=click.IntRange(0, 64),
    default=1,
    show_default=True,
    metavar="N",
    help="How many workers to run. Each loads its own copy of the models.",
)
@pass_services
def serve_command(services: Services, port: int, host: str, workers: int) -> None:
    """Run the web app, supervised workers and the sweeper. Ctrl-C stops them all."""
    from foilsmith.web.server import run  # a worker needs none of the web app

    start_logging(services.settings)
    queue, stop = services.queue, threading.Event()
    command = (*services.program, "worker", "--supervised")
    threads = [threading.Thread(target=supervise, args=(command, stop)) for _ in range(workers)]
    threads.append(threading.Thread(target=queue.sweep_until, args=(stop,)))
    try:
        for thread in threads:
            thread.start()
        run(queue.settings, host, port)
    except KeyboardInterrupt:
        pass
    finally:
        stop.set()
        # A second Ctrl-C ends this process at once; the workers still stop, when their pipes close.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        for thread in threads:
            if thread.is_alive():
                thread.join()


@click.command("web")
@port_option
@host_option
@pass_services
def web_command(services: Services, port: int, host: str) -> None:
    """Run the web app alone. Its jobs wait for `foilsmith worker`."""
    from foilsmith.web.server import run

    start_logging(services.settings)
    with suppress(KeyboardInterrupt):
        run(services.settings, host, port)


@click.command("sweeper")
@pass_services
def sweeper_command(services: Services) -> None:
    """Recover dead workers' chunks, fire schedules and publish waiting work, until stopped."""
    start_logging(services.settings)
    queue = services.queue
    with suppress(KeyboardInterrupt):
        logger.info("The sweeper is ready.")
        queue.sweep_until(threading.Event(), sweeper_file(services.settings).touch)


@click.command("worker")
@click.option(
    "--queue",
    "queues",
    multiple=True,
    type=click.Choice([queue.value for queue in Queue]),
    default=[queue.value for queue in Queue],
    help="Serve only this queue. The default is both, with training giving way to general work.",
)
@click.option(
    "--device",
    type=str.lower,
    metavar="DEVICE",
    help="auto, cpu, cuda or cuda:N. The default is FOILSMITH_DEVICE, or else auto: the first GPU, if any.",
)
@click.option("--supervised", is_flag=True, hidden=True)
@pass_services
def worker_command(services: Services, queues: tuple[str, ...], device: str | None, supervised: bool) -> None:
    """Run jobs until stopped. Ctrl-C or SIGTERM hands the work in hand back to the queue."""
    if device is not None:
        if not re.fullmatch(DEVICES, device):
            raise click.BadParameter("Choose auto, cpu, cuda or cuda:N.", param_hint="--device")
        services.settings = services.settings.model_copy(update={"device": device})
    start_logging(services.settings)
    if supervised:
        end_with_supervisor()
    run_worker(services.queue, services.pipelines, [queue for queue in Queue if queue in queues])
