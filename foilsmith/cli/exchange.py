"""`import`, `export` and `exports`."""

import shutil
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import click

from foilsmith.cli.filters import narrowing_options
from foilsmith.cli.inputs import PATH, input_format_option, read_question_result
from foilsmith.cli.options import bank_option, seed_option
from foilsmith.cli.output import Output, output_options
from foilsmith.cli.printing import clock, note, print_table
from foilsmith.cli.services import Services, pass_services
from foilsmith.core.errors import InputError
from foilsmith.core.wording import counted
from foilsmith.formats.questions import FORMATS, WriteResult
from foilsmith.storage import exports
from foilsmith.storage.banks import ensure_bank
from foilsmith.storage.tables import QuestionState
from foilsmith.tasks.exchange import BankExport, import_questions, write_bank


@click.command("import")
@click.argument("file", type=PATH)
@bank_option
@click.option("--approve", is_flag=True, help="Add the questions as approved, not as drafts.")
@input_format_option
@pass_services
def import_command(services: Services, file: Path, bank: str, approve: bool, format_name: str | None) -> None:
    """Add the questions in FILE to a bank, which is created if need be.

    Questions that the bank already holds are left as they are. A row with a question's id, and its stem or
    most of its options, is its new version. Bad rows and other types are reported, and the rest go in.
    """
    read = read_question_result(file, format_name)
    with services.database.write() as session:
        bank_id = ensure_bank(session, bank).id
    imported = import_questions(
        services.database, bank_id, read.questions, approve, services.author, read.made_up_ids
    )
    repeats = f"; {imported.repeats:,} already there" if imported.repeats else ""
    added = counted(imported.added, "approved question" if approve else "draft")
    note(f'Added {added} to "{bank}"{repeats}.')
    if revised := imported.revised:
        note(f"Corrected {counted(len(revised), 'question')}, each as a new version: {', '.join(revised)}.")
    if imported.reopened:
        note(f"Drafts again, until someone approves the change: {', '.join(imported.reopened)}.")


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
@click.option("--topic", "topics", multiple=True, help="Only this topic. Repeat it for several.")
@narrowing_options
@click.option(
    "--new", "only_new", is_flag=True, help="Only those not exported in this format since their last edit."
)
@seed_option
@pass_services
def export_command(
    services: Services,
    bank: str,
    out: Path | None,
    format_name: str | None,
    states: tuple[str, ...],
    topics: tuple[str, ...],
    narrowing: dict[str, Any],
    only_new: bool,
    seed: int,
) -> None:
    """Write a bank's questions, with their keys spread evenly over the positions.

    The store keeps a copy, which `exports` can write again. Text that is only printed is not kept.
    """
    output = Output(out, format_name)
    wanted = BankExport(
        services.bank_id(bank),
        output.format,
        [*map(QuestionState, states)],
        topics,
        only_new,
        narrowing,
        seed,
    )
    with TemporaryFile() as file:
        written = write_bank(services.database, wanted, file)
        with output.open() as stream:
            output.accept(written.result)
            file.seek(0)
            shutil.copyfileobj(file, stream)
        if output.path or output.format != "text":
            written.store(services.database, file, services.author)


@click.group("exports")
def exports_command() -> None:
    """List, write again and delete a bank's earlier exports."""


@exports_command.command("list")
@bank_option
@pass_services
def list_(services: Services, bank: str) -> None:
    """List a bank's exports, the newest first."""
    bank_id = services.bank_id(bank)
    with services.database.read() as session:
        found = exports.list_exports(session, bank_id, limit=exports.MAX_KEPT).items
    rows = [(e.id, clock(e.created_at), e.format, e.written, e.selection, e.author) for e in found]
    print_table(("id", "made", "format", "questions", "which", "by"), rows, "No exports yet.")


@exports_command.command()
@click.argument("export_id", metavar="ID", type=int)
@bank_option
@click.option("-o", "--out", type=PATH, metavar="OUT", help="The file to write. Without it, it is printed.")
@pass_services
def get(services: Services, export_id: int, bank: str, out: Path | None) -> None:
    """Write an export again, exactly as it was made."""
    bank_id = services.bank_id(bank)
    with services.database.read() as session:
        export = exports.get_export(session, bank_id, export_id)
    output, format = Output(out, export.format), FORMATS[export.format]
    if output.path and output.path.suffix.lower() not in ("", format.suffix):
        raise InputError(f"Export {export_id} is {format.label}, so end its name in {format.suffix}.")
    with output.open() as stream:
        exports.copy_export(services.database, bank_id, export_id, stream)
        output.accept(WriteResult(written=export.written, notes=export.notes))


@exports_command.command()
@click.argument("export_id", metavar="ID", type=int)
@bank_option
@pass_services
def delete(services: Services, export_id: int, bank: str) -> None:
    """Delete an export. Its questions still count as exported."""
    bank_id = services.bank_id(bank)
    with services.database.write() as session:
        exports.delete_export(session, bank_id, export_id)
