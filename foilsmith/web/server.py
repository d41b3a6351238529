"""The HTTP server."""

import logging
from typing import Any

from pydantic import ValidationError
from waitress import create_server
from waitress.server import MultiSocketServer

from foilsmith.core.errors import FoilsmithError, InputError
from foilsmith.core.jobs import explain
from foilsmith.core.settings import Settings
from foilsmith.storage.tokens import issue_setup
from foilsmith.web import context
from foilsmith.web.app import create_app
from foilsmith.web.settings import WebSettings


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
    try:
        server.run()
    finally:
        server.close()


def _reachable(host: str) -> str:
    if host in ("0.0.0.0", "::"):
        return "localhost"
    return f"[{host}]" if ":" in host else host


def _tuning(options: WebSettings) -> dict[str, Any]:
    tuning: dict[str, Any] = {
        "ident": "Foilsmith",
        "threads": 8,
        "connection_limit": 400,
        # Above the app's own limit, so that the app, which words it better, refuses most large uploads.
        "max_request_body_size": 2 * options.max_upload_bytes,
    }
    if options.trusted_proxy:
        tuning["trusted_proxy"] = options.trusted_proxy
        tuning["trusted_proxy_headers"] = "x-forwarded-for x-forwarded-proto"
    return tuning
