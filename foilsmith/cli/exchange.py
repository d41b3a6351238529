"""`import` and `export`."""

from pathlib import Path

import click

from foilsmith.cli.inputs import PATH, input_format_option, read_question_file
from foilsmith.cli.options import bank_option, seed_option
from foilsmith.cli.output import Output, output_options
from foilsmith.cli.printing import note
from foilsmith.cli.services import Services, pass_services
from foilsmith.core.wording import counted
from foilsmith.storage.banks import ensure_bank
from foilsmith.storage.tables import QuestionState
from foilsmith.tasks.exchange import export_bank, import_questions


@click.command("import")
@click.argument("file", type=PATH)
@bank_option
@click.option("--approve", is_flag=True, help="Add the questions as approved, not as drafts.")
@input_format_option
@pass_services
def import_command(services: Services, file: Path, bank: str, approve: bool, format_name: str | None) -> None:
    """Add the questions in FILE to a bank, which is created if need be.

    Questions that the bank already holds are left as they are. Bad rows and questions of other types are
    reported, and the rest go in.
    """
    questions = read_question_file(file, format_name)
    with services.database.write() as session:
        bank_id = ensure_bank(session, bank).id
    imported = import_questions(services.database, bank_id, questions, approve)
    repeats = f"; {imported.repeats:,} already there" if imported.repeats else ""
    added = counted(imported.added, "approved question" if approve else "draft")
    note(f'Added {added} to "{bank}"{repeats}.')


@click.command("export")
@bank_option
@output_options
@click.option(
    "--state",
    "states",
    multiple=True,
    type=click.Choice([state.value for state in QuestionState]),
    default=[QuestionState.APPROVED.value],
    show_default=True,
    help="Which questions. Repeat it for several states.",
)
@click.option("--topic", help="Only this topic.")
@click.option(
    "--new", "only_new", is_flag=True, help="Only those approved or edited since they were last exported."
)
@seed_option
@pass_services
def export_command(
    services: Services,
    bank: str,
    out: Path | None,
    format_name: str | None,
    states: tuple[str, ...],
    topic: str | None,
    only_new: bool,
    seed: int,
) -> None:
    """Write a bank's questions, with their keys spread evenly over the positions."""
    output = Output(out, format_name)
    with output.open() as stream:
        exported = export_bank(
            services.database,
            services.bank_id(bank),
            stream,
            output.format,
            states=map(QuestionState, states),
            topic=topic,
            only_new=only_new,
            seed=seed,
        )
        output.accept(exported.result)
    exported.mark(services.database)
