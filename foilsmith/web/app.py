"""Builds the Flask application."""

from flask import Flask, Response, request

from foilsmith.core.settings import Settings
from foilsmith.storage.database import now
from foilsmith.storage.tokens import signing_key
from foilsmith.tasks.queue import JobQueue
from foilsmith.web import access, api, context, errors, metrics, pages
from foilsmith.web.settings import WebSettings

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
}


def create_app(settings: Settings, options: WebSettings | None = None) -> Flask:
    app = Flask(__package__)
    app.config["PROVIDE_AUTOMATIC_OPTIONS"] = False
    queue = app.extensions["foilsmith.queue"] = JobQueue(settings)
    app.extensions["foilsmith.options"] = options or WebSettings()
    with queue.database.write() as session:
        key = signing_key(session)
    metrics.install(app)
    access.install(app, key)
    errors.install(app)
    pages.install(app)
    app.register_blueprint(api.blueprint)
    app.add_url_rule("/healthz", view_func=health)
    app.after_request(_harden)
    return app


@access.public
def health() -> dict[str, str]:
    with context.database().read() as session:
        now(session)  # fails if the database does
    return {"status": "ok"}


def _harden(response: Response) -> Response:
    response.headers.update(_HEADERS)
    if request.endpoint != "static":
        response.headers["Cache-Control"] = "no-store"
    return response
