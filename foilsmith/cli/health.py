"""`health`, for a container's health check."""

import socket
import time
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from pathlib import Path

import click

from foilsmith.cli.listening import host_option, port_option
from foilsmith.cli.services import Services, pass_services
from foilsmith.core.errors import FoilsmithError
from foilsmith.core.settings import Settings
from foilsmith.storage.workers import live_workers

_PATIENCE_SECONDS = 10
_LOOPBACK = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def sweeper_file(settings: Settings) -> Path:
    """`foilsmith sweeper` touches it after each sweep that works."""
    return settings.home / "swept"


@click.group("health")
def health_command() -> None:
    """Exit with 0 if a service on this machine is working, and otherwise with 1 and the reason."""


@health_command.command("web")
@port_option
@host_option
def web(port: int, host: str) -> None:
    """The web app answers, and reaches its database."""
    try:
        with closing(HTTPConnection(_LOOPBACK.get(host, host), port, timeout=_PATIENCE_SECONDS)) as server:
            server.request("GET", "/healthz")
            status = server.getresponse().status
    except (OSError, HTTPException) as error:
        raise FoilsmithError(f"The web app does not answer on port {port}: {error}") from error
    if status != 200:
        raise FoilsmithError(f"The web app answers /healthz with {status}.")


@health_command.command("worker")
@pass_services
def worker(services: Services) -> None:
    """A worker's heartbeat is reaching the database."""
    with services.database.read() as session:
        if not any(each.host == socket.gethostname() and each.queues for each in live_workers(session)):
            raise FoilsmithError("No worker is alive on this machine.")


@health_command.command("sweeper")
@pass_services
def sweeper(services: Services) -> None:
    """The sweeper of this home has swept lately."""
    settings = services.settings
    file, seconds = sweeper_file(settings), settings.sweep_seconds + settings.lease_seconds
    if not file.exists() or time.time() - file.stat().st_mtime > seconds:
        raise FoilsmithError(f"No sweep has worked in the last {seconds:.0f} seconds.")
