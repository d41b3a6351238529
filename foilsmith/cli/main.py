"""The `foilsmith` command."""

import atexit
import gc
import signal
from importlib import import_module
from typing import Any

import click

from foilsmith.core.errors import FoilsmithError

# name: (module, summary). A module is imported only when its command is used, so `--help` is quick.
COMMANDS = {
    "generate": ("generate", "Write questions from course material."),
    "complete": ("complete", "Add distractors to your own stems and keys."),
    "check": ("check", "Find second keys, repeats and item-writing flaws."),
    "read": ("read", "Print what is understood of a document."),
    "import": ("exchange", "Add a file's questions to a bank."),
    "export": ("exchange", "Write a bank's questions to a file."),
    "exports": ("exchange", "List, write again and delete a bank's earlier exports."),
    "banks": ("banks", "List, create, rename and delete banks, and choose their members."),
    "sources": ("banks", "Manage the documents that a bank is filled from."),
    "targets": ("banks", "Set how many questions a bank should hold."),
    "review": ("review", "List, approve, reject, retire and edit questions."),
    "replenish": ("generate", "Fill a bank to its targets."),
    "exams": ("exams", "Draw exams from a bank, and write their forms."),
    "responses": ("responses", "Import students' answers, and report on the questions."),
    "heal": ("heal", "Propose fixes for the questions that results flag."),
    "dataset": ("dataset", "Pick, translate and convert reading questions."),
    "train": ("train", "Train a model on your own questions or text."),
    "models": ("models", "List, compare, roll back and delete trained models."),
    "evaluate": ("evaluate", "Score questions by RAD, or models against a test set."),
    "schedules": ("schedules", "Replenish and heal banks, and retrain models, on a schedule."),
    "jobs": ("jobs", "List, watch, cancel, retry and delete jobs."),
    "documents": ("documents", "List and delete stored documents and question files."),
    "users": ("users", "Add accounts, reset passwords and make API tokens."),
    "serve": ("service", "Run the web app, a worker and the sweeper."),
    "worker": ("service", "Run one more worker."),
    "web": ("service", "Run the web app alone."),
    "sweeper": ("service", "Run the sweeper alone."),
    "health": ("health", "Say whether a service on this machine is working."),
    "doctor": ("doctor", "Check the settings, database, broker, device and models."),
    "fetch": ("fetch", "Download models for offline use."),
    "backup": ("backup", "Write the whole store to one file."),
    "restore": ("backup", "Fill an empty store from a backup."),
}
INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = import_module(f"foilsmith.cli.{COMMANDS[cmd_name][0]}")
        command: click.Command = getattr(module, f"{cmd_name}_command")
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        from sqlalchemy.exc import OperationalError

        try:
            return super().invoke(ctx)
        except FoilsmithError as error:
            # An error's notes are advice for the command line, which pages leave out.
            lines = [*str(error).splitlines(), *getattr(error, "__notes__", ())]
            raise click.ClickException(" ".join(lines)) from error
        except OperationalError as error:
            raise click.ClickException(f"The database failed: {error.orig}") from error
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)


# Letter case does not matter in a command, an option's name or a choice such as `--format Moodle`.
_SETTINGS = {"help_option_names": ["-h", "--help"], "token_normalize_func": str.lower}


@click.group("foilsmith", cls=_Commands, context_settings=_SETTINGS)
@click.version_option(package_name="foilsmith", prog_name="foilsmith")
def cli() -> None:
    """Multiple-choice questions from course material, with checked distractors.

    Results go to standard output, and progress to standard error. State lives in FOILSMITH_HOME.
    """


def main(services: object = None) -> None:
    """`services` is a `foilsmith.cli.services.Services`, for a program that brings its own pipelines."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    # Imports make a great many objects and no garbage. Looking through them again and again, and once more
    # on the way out, would take a quarter of a short command's time.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    cli(prog_name="foilsmith", obj=services)
