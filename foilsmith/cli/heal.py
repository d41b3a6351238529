"""`heal`."""

from collections.abc import Sequence

import click

from foilsmith.cli.options import bank_option
from foilsmith.cli.printing import note, print_table, say
from foilsmith.cli.progress import run_job
from foilsmith.cli.services import Services, pass_services
from foilsmith.core.estimates import Estimate
from foilsmith.core.healing import Remedy
from foilsmith.core.jobs import HealSpec
from foilsmith.core.wording import counted
from foilsmith.storage import banks
from foilsmith.storage.proposals import ProposalState
from foilsmith.tasks import healing
from foilsmith.tasks.authors import MIN_STUDENTS, compare_authors
from foilsmith.tasks.healing import ProposedChange

_ids_argument = click.argument("ids", type=int, nargs=-1, required=True, metavar="ID...")


@click.group("heal", invoke_without_command=True, no_args_is_help=True)
@click.option("--bank", metavar="NAME", help="The bank to heal.")
@click.pass_context
def heal_command(context: click.Context, bank: str | None) -> None:
    """Propose a change for each question that students' results flag, and list the proposals.

    No question changes until its proposal is accepted.
    """
    if context.invoked_subcommand:
        if bank is not None:
            raise click.UsageError(f"Leave --bank out, or give it after `{context.invoked_subcommand}`.")
        return
    assert bank is not None
    services = context.ensure_object(Services)
    run_job(services, HealSpec(bank_id=services.bank_id(bank)))
    context.invoke(list_, bank=bank)


@heal_command.command("list")
@bank_option
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each.")
@pass_services
def list_(services: Services, bank: str, as_json: bool) -> None:
    """List the proposals that await a decision, with their evidence."""
    bank_id, shown = services.bank_id(bank), 0
    after: int | None = 0
    while after is not None:
        with services.database.read() as session:
            changes, after = healing.list_proposals(session, bank_id, after, 500)
        shown += len(changes)
        for change in changes:
            click.echo(change.model_dump_json()) if as_json else _print(change)
    advice = " Decide with `foilsmith heal accept ID`, `dismiss ID` or `retire ID`." if shown else ""
    note(f"{counted(shown, 'proposal')} waiting.{advice}")


def _print(change: ProposedChange) -> None:
    old, new = change.question, change.proposed
    say(f"Proposal {change.id}, for {old.id}: {old.stem}")
    for flag in change.flags:
        say(f"    {flag.rule}: {flag.message}")
    say(f"    {change.summary}{':' if new else '.'}")
    if new and change.remedy == Remedy.QUESTION:
        say(f"      {new.stem}")
    for option in new.options if new else ():
        is_new = change.remedy == Remedy.DISTRACTORS and option not in old.options
        say(f"      {'*' if new and option == new.answer else '-'} {option}{' (new)' if is_new else ''}")
    say()


def _decide(services: Services, ids: Sequence[int], decision: ProposalState, done: str) -> None:
    """All of them, or none."""
    with services.database.write() as session:
        bank_ids = {healing.decide(session, each, decision, services.author).bank_id for each in ids}
        statuses = [banks.bank_status(session, bank_id) for bank_id in sorted(bank_ids)]
    note(done.format(counted(len(set(ids)), "question")))
    for status in statuses:
        if status.missing:
            note(f'"{status.bank.name}" is {status.missing:,} short of its targets; see `replenish`.')


@heal_command.command()
@_ids_argument
@pass_services
def accept(services: Services, ids: tuple[int, ...]) -> None:
    """Make the proposed changes."""
    _decide(services, ids, ProposalState.ACCEPTED, "Changed {}.")


@heal_command.command()
@_ids_argument
@pass_services
def dismiss(services: Services, ids: tuple[int, ...]) -> None:
    """Keep the questions as they are. The same flags lead to no further proposal."""
    _decide(services, ids, ProposalState.DISMISSED, "Kept {}.")


@heal_command.command()
@_ids_argument
@pass_services
def retire(services: Services, ids: tuple[int, ...]) -> None:
    """Retire the questions instead, and leave their places to `replenish`."""
    _decide(services, ids, ProposalState.RETIRED, "Retired {}.")


def _figure(estimate: Estimate | None, style: str) -> str:
    return f"{estimate.value:{style}} ({estimate.low:{style}} to {estimate.high:{style}})" if estimate else ""


@heal_command.command()
@bank_option
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@pass_services
def compare(services: Services, bank: str, as_json: bool) -> None:
    """Compare generated with imported questions, and one author with another, by students' results."""
    found = compare_authors(services.database, services.bank_id(bank))
    if as_json:
        click.echo(found.model_dump_json())
        return
    rows = [
        (
            f"{prefix}{group.name}",
            group.questions,
            _figure(group.discrimination, "z.2f"),
            _figure(group.working_distractors, ".0%"),
            group.flagged,
            ", ".join(f"{verdict} {count}" for verdict, count in sorted(group.rad.items())),
        )
        for prefix, groups in (("", found.origins), ("By ", found.authors), ("RAD: ", found.verdicts))
        for group in groups
    ]
    headings = ("group", "questions", "discrimination", "working distractors", "flagged", "RAD")
    print_table(headings, rows, f"No question has been answered by {MIN_STUDENTS} students yet.")
