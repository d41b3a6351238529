"""`generate` and `replenish`."""

from pathlib import Path

import click

from foilsmith.cli.inputs import PATH, read_documents
from foilsmith.cli.options import bank_option, kind_option, language_option, morphology_option, seed_option
from foilsmith.cli.output import Output, output_options
from foilsmith.cli.printing import note
from foilsmith.cli.progress import run_job
from foilsmith.cli.services import Services, pass_services
from foilsmith.core.jobs import MAX_COUNT, TrainMorphologySpec, parse_spec
from foilsmith.core.languages import resolve_language
from foilsmith.core.questions import Kind
from foilsmith.core.wording import counted
from foilsmith.formats.documents import find_documents
from foilsmith.storage import trained
from foilsmith.storage.banks import ensure_bank
from foilsmith.storage.sources import add_source
from foilsmith.tasks.exchange import export_job


@click.command("generate")
@click.argument("paths", nargs=-1, required=True, type=PATH, metavar="PATH...")
@click.option(
    "-n",
    "number",
    type=click.IntRange(1, MAX_COUNT),
    default=20,
    show_default=True,
    metavar="N",
    help="How many.",
)
@kind_option
@click.option(
    "--topic", "topics", multiple=True, metavar="WORDS", help="Ask about this only. Repeat it for several."
)
@click.option("--bank", metavar="NAME", help="Keep the questions, as drafts, and the documents in this bank.")
@language_option
@morphology_option
@seed_option
@output_options
@pass_services
def generate_command(
    services: Services,
    paths: tuple[Path, ...],
    number: int,
    kinds: tuple[str, ...],
    topics: tuple[str, ...],
    bank: str | None,
    language: str | None,
    model: str | None,
    seed: int,
    out: Path | None,
    format_name: str | None,
) -> None:
    """Write questions from documents, or folders of them.

    If the text yields fewer than N, those are written and the reason is given. With --bank, nothing that the
    bank holds, has rejected or has retired is made again.
    """
    output = Output(out, format_name, find_documents(paths))
    documents = read_documents(paths)
    # Before a bank is made for nothing.
    if model:
        from foilsmith.worker.morphology import require_documents  # slow to import

        with services.database.read() as session:
            folder = trained.resolve(session, model, TrainMorphologySpec.family).version.folder
        require_documents(services.queue.folders.open(folder), documents)
    else:
        resolve_language(documents, language, [Kind(kind) for kind in kinds])
    with services.database.write() as session:
        spec = parse_spec(
            {
                "type": "generate",
                "source_ids": [add_source(session, document).id for document in documents],
                "bank_id": None if bank is None else ensure_bank(session, bank).id,
                "count": number,
                "kinds": kinds,
                "topics": topics,
                "language": language,
                "model": model,
                "seed": seed,
            }
        )
    job = run_job(services, spec)
    title = bank or click.format_filename(paths[0].resolve().stem)
    with output.open() as stream:
        output.accept(export_job(services.database, job.id, stream, output.format, title))
    if bank is not None:
        note(f'Added {counted(job.done, "draft")} to "{bank}".')


@click.command("replenish")
@bank_option
@kind_option
@language_option
@morphology_option
@seed_option
@pass_services
def replenish_command(
    services: Services, bank: str, kinds: tuple[str, ...], language: str | None, model: str | None, seed: int
) -> None:
    """Make the drafts that a bank lacks to reach its targets.

    Drafts that await review count. The parts of the sources with the fewest questions come first.
    """
    fields = {
        "bank_id": services.bank_id(bank),
        "kinds": kinds,
        "language": language,
        "model": model,
        "seed": seed,
    }
    job = run_job(services, parse_spec({"type": "replenish", **fields}))
    note(f'Added {counted(job.done, "draft")} to "{bank}".' if job.done else f'"{bank}" lacks nothing.')
