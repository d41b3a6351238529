"""`doctor`: whether this machine, with these settings, can do the work."""

import difflib
import os
import shutil
import tempfile
from collections.abc import Callable
from importlib.metadata import version

import click
from sqlalchemy.exc import DBAPIError

from foilsmith.cli.listening import HOST_VARIABLE, PORT_VARIABLE
from foilsmith.cli.printing import say
from foilsmith.cli.services import Services, pass_services, read_settings
from foilsmith.core.errors import FoilsmithError
from foilsmith.core.jobs import JobState, Queue
from foilsmith.core.settings import Settings
from foilsmith.core.wording import counted
from foilsmith.models.hub import is_fetched
from foilsmith.models.residency import LOADED_MODELS, MEGABYTE, default_budget
from foilsmith.models.runtime import detect_runtime
from foilsmith.storage.statistics import open_chunks
from foilsmith.storage.workers import live_workers
from foilsmith.web.settings import WebSettings

_MIN_FREE_MB = 500
_PREFIX = "FOILSMITH_"
_FIELDS = (*Settings.model_fields, *WebSettings.model_fields, "language_file")
VARIABLES = (HOST_VARIABLE, PORT_VARIABLE, *(_PREFIX + field.upper() for field in _FIELDS))


class _NoteError(Exception):
    """Worth knowing, but no fault."""


def _variables(services: Services) -> str:
    read_settings(WebSettings)
    given = sorted(name.upper() for name in os.environ if name.upper().startswith(_PREFIX))
    for name in given:
        if name.partition("__")[0] not in VARIABLES:
            nearest = difflib.get_close_matches(name, VARIABLES, n=1, cutoff=0)[0]
            raise FoilsmithError(f"{name} is no setting, and is ignored. The nearest is {nearest}.")
    return f"Foilsmith {version('foilsmith')}, with {counted(len(given), 'variable')} set"


def _home(services: Services) -> str:
    home = services.settings.home
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=home).close()
    free = shutil.disk_usage(home).free // MEGABYTE
    if free < _MIN_FREE_MB:
        raise FoilsmithError(f"{home} has only {free} MB free.")
    return f"{home}, with {free:,} MB free"


def _database(services: Services) -> str:
    engine = services.database.engine
    release = ".".join(map(str, engine.dialect.server_version_info or ()))
    place = engine.url.set(query={}).render_as_string(hide_password=True)  # a query may hold one too
    return f"{place}, version {release}"


def _broker(services: Services) -> str:
    from foilsmith.tasks.broker import create_celery

    try:
        with create_celery(services.settings).connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
            return connection.as_uri().partition("?")[0] if services.settings.broker_url else "embedded"
    except Exception as error:  # each transport raises its own
        raise FoilsmithError(f"It cannot be reached, so jobs would wait: {error}") from error


def _workers(services: Services) -> str:
    with services.database.read() as session:
        live, chunks = live_workers(session), open_chunks(session)
    serving = {queue: sum(queue in worker.queues for worker in live) for queue in Queue}
    summary = ", ".join(
        f"{queue}: {serving[queue]} alive and {counted(chunks[queue, JobState.QUEUED], 'chunk')} waiting"
        for queue in Queue
    )
    if not all(serving.values()):
        raise _NoteError(f"{summary}. Start `foilsmith worker`; without one, a command runs its own job.")
    return summary


def _device(services: Services) -> str:
    services.prepare_device()
    runtime, budget = detect_runtime(), LOADED_MODELS.budget or default_budget()
    precision = "int8" if runtime.pack_encoders else runtime.precision
    return f"{runtime.device} in {precision}, with {budget // MEGABYTE:,} MB for models"


def _models(services: Services) -> str:
    from huggingface_hub import is_offline_mode

    names = services.settings.everyday_models
    if missing := ", ".join(name for name in names if not is_fetched(name)):
        if is_offline_mode():
            raise FoilsmithError(f"Missing, and HF_HUB_OFFLINE is set: {missing}. See `foilsmith fetch`.")
        raise _NoteError(f"Downloaded at first use, or by `foilsmith fetch`: {missing}.")
    return f"all {len(names)} are on this machine"


def _author(services: Services) -> str:
    from foilsmith.worker.sample_question import sample_question

    chat = services.settings.chat
    if not chat.model:
        return "the built-in models; FOILSMITH_CHAT__MODEL would name a chat model"
    question = sample_question(chat)
    return (
        f"{chat.model} wrote, and its checker passed: {' '.join(question.stem.split())} ({question.answer})"
    )


CHECKS: dict[str, Callable[[Services], str]] = {
    "settings": _variables,
    "home": _home,
    "database": _database,
    "workers": _workers,
    "broker": _broker,
    "device": _device,
    "models": _models,
    "author": _author,
}


@click.command("doctor")
@pass_services
def doctor_command(services: Services) -> None:
    """Check the settings, disk, database, workers, broker, device and models. Exits with 1 on a fault.

    A chat model is tried on one real question, which takes about 3,000 tokens.
    """
    read_settings(Settings)  # without which nothing else can be checked
    faults = []
    for name, check in CHECKS.items():
        if name == "workers" and "database" in faults:
            continue
        try:
            verdict, finding = "ok", check(services)
        except _NoteError as remark:
            verdict, finding = "note", str(remark)
        except (FoilsmithError, OSError, DBAPIError) as error:
            faults.append(name)
            verdict, finding = "FAULT", " ".join(str(getattr(error, "orig", error)).split())
        say(f"{verdict:<6}{name:<10}{finding}")
    if faults:
        raise FoilsmithError(f"Found {counted(len(faults), 'fault')}: {', '.join(faults)}.")
