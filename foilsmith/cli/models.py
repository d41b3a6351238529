"""`models`."""

from collections.abc import Mapping

import click

from foilsmith.cli.printing import clock, note, print_table, say
from foilsmith.cli.services import Services, pass_services
from foilsmith.core.scores import score_label, score_text
from foilsmith.storage import trained
from foilsmith.storage.tables import ModelVersion

_HASH_SHOWN = 12


def _scores(version: ModelVersion) -> str:
    return ", ".join(f"{score_label(name)} {score_text(name, s.value)}" for name, s in version.scores.items())


def _facts(version: ModelVersion, current: int) -> Mapping[str, object]:
    return {
        "current": "yes" if version.number == current else "",
        **{
            score_label(
                name
            ): f"{score_text(name, s.value)} ({score_text(name, s.low)} to {score_text(name, s.high)})"
            for name, s in version.scores.items()
        },
        "trained": clock(version.created_at),
        "job": version.job_id,
        "examples": version.examples,
        "data": version.data_hash[:_HASH_SHOWN],
        "base": version.base,
        "template": version.template,
        **version.recipe,
    }


@click.group("models", invoke_without_command=True)
@click.pass_context
def models_command(context: click.Context) -> None:
    """List the trained models with their current versions, or act on one."""
    if context.invoked_subcommand is None:
        context.invoke(list_)


@models_command.command("list")
@pass_services
def list_(services: Services) -> None:
    """List the trained models with their current versions."""
    with services.database.read() as session:
        found = trained.list_models(session)
    rows = [(m.name, m.family, v.number, clock(v.created_at), v.base, _scores(v)) for m, v in found]
    headings = ("model", "family", "version", "trained", "base", "held-out scores")
    print_table(headings, rows, "No trained models yet. `foilsmith train` makes one.")


@models_command.command()
@click.argument("name")
@click.option(
    "--limit",
    type=click.IntRange(1),
    default=4,
    show_default=True,
    metavar="N",
    help="How many of the newest.",
)
@pass_services
def show(services: Services, name: str, limit: int) -> None:
    """Compare a model's versions side by side."""
    with services.database.read() as session:
        model = trained.model_named(session, name)
        versions = trained.list_versions(session, model.id)
    shown = [each for place, each in enumerate(versions) if place < limit or each.number == model.current]
    columns = [_facts(version, model.current) for version in shown]
    names = dict.fromkeys(name for column in columns for name in column)
    rows = [(name, *(column.get(name) for column in columns)) for name in names]
    print_table(("version", *(str(version.number) for version in shown)), rows, "")
    say()
    for version in shown:
        say(f"{version.number}: {version.reason}")
    if len(shown) < len(versions):
        note(f"There are {len(versions):,} versions; --limit shows more.")


@models_command.command()
@click.argument("name")
@pass_services
def history(services: Services, name: str) -> None:
    """List when each version became the current one, how and by whom."""
    with services.database.read() as session:
        switches = trained.list_switches(session, trained.model_named(session, name).id)
    rows = [
        (each.number, each.kind, each.created_at and clock(each.created_at), each.author) for each in switches
    ]
    print_table(("version", "how", "when", "by"), rows, "")


@models_command.command()
@click.argument("name")
@pass_services
def rollback(services: Services, name: str) -> None:
    """Go back to the version that was in use before the current one."""
    with services.database.write() as session:
        model = trained.roll_back(session, trained.model_named(session, name).id, services.author)
    note(f'"{model.name}" now stands for version {model.current}.')


@models_command.command()
@click.argument("reference", metavar="NAME@N")
@pass_services
def use(services: Services, reference: str) -> None:
    """Make version N the current one, whatever its scores."""
    with services.database.write() as session:
        model, version = trained.resolve(session, reference)
        trained.make_current(session, model.id, version.number, services.author)
    note(f'"{model.name}" now stands for version {version.number}.')


@models_command.command()
@click.argument("reference", metavar="NAME[@N]")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@pass_services
def delete(services: Services, reference: str, yes: bool) -> None:
    """Delete version N with its files, or a whole model."""
    with services.database.read() as session:
        found = trained.resolve(session, reference)
    whole = "@" not in reference
    if not yes:
        what = f'"{found.model.name}" and all its versions' if whole else found.label
        click.confirm(f"Delete {what} for good?", abort=True, err=True)
    with services.database.write() as session:
        if whole:
            trained.delete_model(session, found.model.id)
        else:
            trained.delete_version(session, found.model.id, found.version.number)
    services.queue.folders.delete_unused()
