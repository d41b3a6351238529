"""`generate` and `replenish`."""

import re
from pathlib import Path
from typing import BinaryIO

import click

from foilsmith.cli.inputs import PATH, read_documents
from foilsmith.cli.options import (
    bank_option,
    kind_option,
    language_option,
    level_option,
    morphology_option,
    seed_option,
)
from foilsmith.cli.output import Output, output_options
from foilsmith.cli.printing import note
from foilsmith.cli.progress import run_job
from foilsmith.cli.services import Services, pass_services
from foilsmith.cli.storing import store_generation
from foilsmith.core.errors import InputError
from foilsmith.core.jobs import MAX_COUNT, TrainMorphologySpec, parse_spec
from foilsmith.core.jobs.questions import MAX_OBJECTIVES, MAX_SENTENCE_LENGTH
from foilsmith.core.wording import counted
from foilsmith.formats.decoding import decode
from foilsmith.formats.documents import find_documents
from foilsmith.storage import trained
from foilsmith.tasks.exchange import export_job

_MAX_OBJECTIVES_BYTES = 2**20


def _read_objectives(file: BinaryIO) -> list[str]:
    name = click.format_filename(file.name)
    lines = decode(name, file.read(_MAX_OBJECTIVES_BYTES)).splitlines()
    objectives = list(filter(None, (re.sub(r"^\s*[-*•]\s+", "", line).strip() for line in lines)))
    if not 0 < len(objectives) <= MAX_OBJECTIVES or max(map(len, objectives)) > MAX_SENTENCE_LENGTH:
        raise InputError(
            f"{name} should be plain text with one objective a line: 1 to {MAX_OBJECTIVES} of them, each of "
            f"at most {MAX_SENTENCE_LENGTH} characters."
        )
    return objectives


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
@level_option
@click.option(
    "--topic", "topics", multiple=True, metavar="WORDS", help="Ask about this only. Repeat it for several."
)
@click.option(
    "--objectives",
    type=click.File("rb"),
    metavar="FILE",
    help="Test these learning objectives, one a line. It needs a chat model.",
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
    levels: tuple[str, ...],
    topics: tuple[str, ...],
    objectives: BinaryIO | None,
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
    output = Output(
        out, format_name, [*find_documents(paths), *([Path(objectives.name)] if objectives else [])]
    )
    documents = read_documents(paths)
    aims = _read_objectives(objectives) if objectives else []
    if model:
        from foilsmith.worker.jobs.morphology import require_documents  # slow to import

        with services.database.read() as session:
            folder = trained.resolve(session, model, TrainMorphologySpec.family).version.folder
        require_documents(services.queue.folders.open(folder), documents)
    spec = store_generation(
        services,
        documents,
        bank,
        count=number,
        kinds=kinds,
        levels=levels,
        topics=topics,
        objectives=aims,
        language=language,
        model=model,
        seed=seed,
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
@level_option
@language_option
@morphology_option
@seed_option
@pass_services
def replenish_command(
    services: Services,
    bank: str,
    kinds: tuple[str, ...],
    levels: tuple[str, ...],
    language: str | None,
    model: str | None,
    seed: int,
) -> None:
    """Make the drafts that a bank lacks to reach its targets.

    Drafts that await review count. The parts of the sources with the fewest questions come first.
    """
    fields = {
        "bank_id": services.bank_id(bank),
        "kinds": kinds,
        "levels": levels,
        "language": language,
        "model": model,
        "seed": seed,
    }
    job = run_job(services, parse_spec({"type": "replenish", **fields}))
    note(f'Added {counted(job.done, "draft")} to "{bank}".' if job.done else f'"{bank}" lacks nothing.')
