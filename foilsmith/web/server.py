"""The HTTP server."""

import logging
import sys
from typing import Any

from pydantic import ValidationError
from waitress import create_server
from waitress.server import MultiSocketServer

from foilsmith.core.errors import FoilsmithError, InputError
from foilsmith.core.jobs import explain
from foilsmith.core.settings import Settings
from foilsmith.storage.tokens import issue_setup
from foilsmith.web import context, subprocesses
from foilsmith.web.app import create_app
from foilsmith.web.settings import WebSettings

_PAGE_THREADS = 8
_MAX_CONNECTIONS = 2000
_FILES_PER_CONNECTION = 3  # its socket, and files for a large request and a large answer


def run(settings: Settings, host: str, port: int) -> None:
    """Serves until KeyboardInterrupt or SystemExit is raised in this thread. Port 0 picks a free one."""
    try:
        options = WebSettings()
    except ValidationError as error:
        raise InputError(f"A FOILSMITH_ environment variable is wrong: {explain(error)}") from error
    app = create_app(settings, options)
    try:
        server = create_server(app, host=host, port=port, **_tuning(options))
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise FoilsmithError(f"Cannot listen on {host}, port {port}: {cause}. Choose another.") from error
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns whenever a request has to wait
    bound = server.effective_listen[0][1] if isinstance(server, MultiSocketServer) else server.effective_port
    address = f"http://{_reachable(host)}:{bound}"
    with app.app_context(), context.database().write() as session:
        secret = issue_setup(session)
    print(f"Foilsmith is at {address}", flush=True)
    if secret:
        print(
            f"Create the administrator with this link, which works once:\n{address}/setup?token={secret}",
            flush=True,
        )
    subprocesses.warm_up()
    try:
        server.run()
    finally:
        server.close()


def _reachable(host: str) -> str:
    if host in ("0.0.0.0", "::"):
        return "localhost"
    return f"[{host}]" if ":" in host else host


def _connection_limit() -> int:
    """Browsers keep idle connections open, and past this limit a new one has to wait."""
    if sys.platform == "win32":
        return 500  # it has only select(), for 512 sockets
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _MAX_CONNECTIONS * _FILES_PER_CONNECTION
    allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    if 0 <= soft < allowed:
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
    return allowed // _FILES_PER_CONNECTION


def _tuning(options: WebSettings) -> dict[str, Any]:
    tuning: dict[str, Any] = {
        "ident": "Foilsmith",
        "threads": _PAGE_THREADS + subprocesses.MAX_REQUESTS,
        "connection_limit": _connection_limit(),
        "recv_bytes": 2**20,  # each read costs a pass over all connections
        "asyncore_use_poll": True,  # select() fails past 1,024 open files
        # Above the app's own limit, so that the app, which words it better, refuses most large uploads.
        "max_request_body_size": 2 * options.max_upload_bytes,
    }
    if options.trusted_proxy:
        tuning["trusted_proxy"] = options.trusted_proxy
        tuning["trusted_proxy_headers"] = "x-forwarded-for x-forwarded-proto"
    return tuning
