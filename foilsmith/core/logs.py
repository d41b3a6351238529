"""Log lines as text or JSON. Each carries the ids of the work that it was written during."""

import logging

import structlog
from structlog.stdlib import ProcessorFormatter
from structlog.typing import Processor

from foilsmith.core.settings import Settings

# `with log_context(job_id=7):` adds that field to every line that this thread logs, a library's too.
log_context = structlog.contextvars.bound_contextvars


def start_logging(settings: Settings) -> None:
    """Logs to standard error. The level is for Foilsmith's own lines; libraries log warnings and worse."""
    form = settings.log_format
    render: list[Processor] = [structlog.processors.format_exc_info, structlog.processors.JSONRenderer()]
    if form == "text":
        # Not the rich traceback, which shows local variables and so passwords.
        plain = structlog.dev.plain_traceback
        render = [structlog.dev.ConsoleRenderer(colors=False, pad_level=False, exception_formatter=plain)]
    fields: list[Processor] = [
        structlog.processors.TimeStamper(fmt="iso" if form == "json" else "%H:%M:%S", utc=form == "json"),
        structlog.stdlib.add_log_level,
        *([structlog.stdlib.add_logger_name] if form == "json" else []),
        structlog.contextvars.merge_contextvars,
        structlog.stdlib.ExtraAdder(),
    ]
    handler = logging.StreamHandler()
    handler.setFormatter(
        ProcessorFormatter(
            foreign_pre_chain=fields, processors=[ProcessorFormatter.remove_processors_meta, *render]
        )
    )
    logging.basicConfig(handlers=[handler])
    logging.captureWarnings(True)
    logging.getLogger("foilsmith").setLevel(settings.log_level.upper())
