"""`banks`, `sources` and `targets`."""

from pathlib import Path

import click

from foilsmith.cli.inputs import PATH, read_documents
from foilsmith.cli.options import bank_option
from foilsmith.cli.printing import note, print_table, say
from foilsmith.cli.services import Services, pass_services
from foilsmith.core.languages import resolve_language
from foilsmith.core.wording import counted
from foilsmith.storage import accounts, banks, members, sources
from foilsmith.storage.members import Right
from foilsmith.storage.tables import QuestionState

_COUNTS = (*QuestionState, "target", "missing")


def _counts(stock: banks.Stock, missing: int) -> tuple[object, ...]:
    return (*stock.counts.values(), stock.target, missing or None)


@click.group("banks", invoke_without_command=True)
@click.pass_context
def banks_command(context: click.Context) -> None:
    """List the banks, or act on one."""
    if context.invoked_subcommand is None:
        context.invoke(list_)


@banks_command.command("list")
@pass_services
def list_(services: Services) -> None:
    """List the banks with their counts."""
    with services.database.read() as session:
        statuses = [banks.bank_status(session, bank.id) for bank in banks.list_banks(session)]
    rows = [(status.bank.name, *_counts(status.overall, status.missing)) for status in statuses]
    print_table(("bank", *_COUNTS), rows, "No banks yet. `generate --bank` and `import` create one.")


@banks_command.command()
@click.argument("name")
@pass_services
def show(services: Services, name: str) -> None:
    """Count a bank's questions by topic and state."""
    with services.database.read() as session:
        status = banks.bank_status(session, banks.bank_named(session, name).id)
    rows = [(stock.topic or "(none)", *_counts(stock, stock.missing)) for stock in status.topics]
    print_table(("topic", *_COUNTS), [*rows, ("(all)", *_counts(status.overall, status.missing))], "")


@banks_command.command()
@click.argument("name")
@pass_services
def create(services: Services, name: str) -> None:
    """Create an empty bank."""
    with services.database.write() as session:
        banks.create_bank(session, name)


@banks_command.command()
@click.argument("name")
@click.argument("new_name")
@pass_services
def rename(services: Services, name: str, new_name: str) -> None:
    """Rename a bank."""
    with services.database.write() as session:
        banks.rename_bank(session, banks.bank_named(session, name).id, new_name)


@banks_command.command()
@click.argument("name")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@pass_services
def delete(services: Services, name: str, yes: bool) -> None:
    """Delete a bank with its questions, jobs, schedules and unshared sources."""
    bank_id = services.bank_id(name)
    if not yes:
        click.confirm(f'Delete "{name}" and all its questions for good?', abort=True, err=True)
    with services.database.write() as session:
        banks.delete_bank(session, bank_id)
    services.queue.delete_unused_files()


@banks_command.command("members")
@click.argument("name")
@click.option("--private/--shared", default=None, help="Keep it to its members, or open it to every account.")
@click.option(
    "--add",
    type=(str, click.Choice([right.value for right in Right])),
    multiple=True,
    metavar="USER RIGHT",
    help="Let an account view, edit or approve.",
)
@click.option("--remove", multiple=True, metavar="USER", help="Take an account off the members.")
@pass_services
def members_(
    services: Services, name: str, private: bool | None, add: list[tuple[str, str]], remove: list[str]
) -> None:
    """List or change who may work in a bank on the web."""
    with services.database.write() as session:
        bank = banks.bank_named(session, name)
        if private is not None:
            members.set_shared(session, bank.id, not private)
        for user, right in add:
            members.set_member(session, bank.id, accounts.account_named(session, user), Right(right))
        for user in remove:
            members.remove_member(session, bank.id, accounts.account_named(session, user))
        rows = [(account.name, right) for account, right in members.list_members(session, bank.id)]
    reach = "shared with every account" if bank.shared else "private to its members and administrators"
    say(f'"{bank.name}" is {reach}.')
    print_table(("member", "may"), rows, "It has no members.")


@click.group("sources")
def sources_command() -> None:
    """Manage the documents that a bank is filled from."""


@sources_command.command("list")
@bank_option
@pass_services
def list_sources(services: Services, bank: str) -> None:
    """List a bank's sources."""
    with services.database.read() as session:
        found = sources.list_sources(session, banks.bank_named(session, bank).id)
    rows = [(source.id, source.words, source.name) for source in found]
    print_table(("id", "words", "name"), rows, f'"{bank}" has no sources.')


@sources_command.command()
@click.argument("paths", nargs=-1, required=True, type=PATH, metavar="PATH...")
@bank_option
@pass_services
def add(services: Services, paths: tuple[Path, ...], bank: str) -> None:
    """Add documents to a bank, which is created if need be."""
    documents = read_documents(paths)
    resolve_language(documents, None)
    with services.database.write() as session:
        bank_id = banks.ensure_bank(session, bank).id
        for document in documents:
            sources.add_source(session, document, bank_id)
        total = len(sources.list_sources(session, bank_id))
    note(f'"{bank}" now has {counted(total, "source")}.')


@sources_command.command()
@click.argument("source_id", type=int, metavar="ID")
@bank_option
@pass_services
def remove(services: Services, source_id: int, bank: str) -> None:
    """Stop making questions from a source. Those made stay."""
    with services.database.write() as session:
        sources.detach_source(session, banks.bank_named(session, bank).id, source_id)


@click.command("targets")
@click.argument("number", type=int, required=False, metavar="[N]")
@bank_option
@click.option("--topic", help="Set this topic's target, not the overall one.")
@pass_services
def targets_command(services: Services, number: int | None, bank: str, topic: str | None) -> None:
    """Set a bank's target to N questions, and list its targets. 0 removes one.

    Drafts and approved questions count towards a target. `replenish` makes the rest.
    """
    with services.database.write() as session:
        bank_id = banks.bank_named(session, bank).id
        if number is not None:
            banks.set_target(session, bank_id, number, topic)
        status = banks.bank_status(session, bank_id)
    stocks = [stock for stock in (status.overall, *status.topics) if stock.target]
    rows = [(stock.topic or "(all)", stock.live, stock.target, stock.missing) for stock in stocks]
    print_table(("topic", "held", "target", "missing"), rows, f'"{bank}" has no targets.')
