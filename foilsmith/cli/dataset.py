"""`dataset`."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import click

from foilsmith.cli.inputs import PATH, read_question_file
from foilsmith.cli.output import Output, output_options
from foilsmith.cli.printing import note
from foilsmith.cli.progress import run_job
from foilsmith.cli.services import Services, pass_services
from foilsmith.core.errors import FoilsmithError, InputError
from foilsmith.core.jobs import parse_spec
from foilsmith.core.questions import READING_KINDS, Question
from foilsmith.formats.documents import find_documents
from foilsmith.storage.sources import add_question_set
from foilsmith.tasks.exchange import export_job

_SUFFIXES = (".txt", ".json", ".jsonl", ".xz", ".gz", ".csv", ".xlsx", ".xml", ".gift")
_SET_QUESTIONS = 2000  # RACE is 28,000 small files

_paths_argument = click.argument("paths", nargs=-1, required=True, type=PATH, metavar="PATH...")


def _store(services: Services, files: Sequence[Path], named: Sequence[Path], several_keys: bool) -> list[int]:
    """A file that was named must be readable. One found in a folder is reported and passed over."""
    set_ids: list[int] = []
    held: list[Question] = []
    for file in files:
        try:
            held += read_question_file(file, None, several_keys=several_keys)
        except InputError as error:
            if file in named:
                raise
            note(f"Left out: {error}")
        if held and (len(held) >= _SET_QUESTIONS or file == files[-1]):
            with services.database.write() as session:
                set_ids.append(add_question_set(session, click.format_filename(file.name), held))
            held = []
    if not set_ids:
        raise InputError("None of the files holds questions.")
    return set_ids


def _run(
    services: Services,
    paths: Sequence[Path],
    out: Path | None,
    format_name: str | None,
    fields: Mapping[str, object],
) -> None:
    files = find_documents(paths, _SUFFIXES)
    output = Output(out, format_name, files)
    set_ids = _store(services, files, paths, several_keys=fields["type"] == "convert-exam")
    job = run_job(services, parse_spec({**fields, "question_set_ids": set_ids}))
    if job.rejections:
        note(f"The page of job {job.id} lists each dropped question with its cause.")
    if not job.plan["kept"]:
        raise FoilsmithError("No question was kept, so nothing was written.")
    with output.open() as stream:
        title = click.format_filename(paths[0].stem)
        output.accept(export_job(services.database, job.id, stream, output.format, title))


@click.group("dataset")
def dataset_command() -> None:
    """Pick, translate and convert reading questions."""


@dataset_command.command()
@_paths_argument
@click.option(
    "--kind",
    "kinds",
    multiple=True,
    type=click.Choice([kind.value for kind in READING_KINDS]),
    help="Repeat it for several. The default is all three.",
)
@click.option("--language", metavar="CODE", help="Translate into this language, such as ru.")
@output_options
@pass_services
def pick(
    services: Services,
    /,
    paths: tuple[Path, ...],
    out: Path | None,
    format_name: str | None,
    **fields: object,
) -> None:
    """Pick the title and true/false questions out of RACE, or any English set.

    PATH is a question file, or a folder of them as RACE is published. Standard error says what was dropped.
    """
    _run(services, paths, out, format_name, {"type": "pick-questions", **fields})


@dataset_command.command()
@_paths_argument
@output_options
@pass_services
def convert(services: Services, paths: tuple[Path, ...], out: Path | None, format_name: str | None) -> None:
    """Give each exam item with several keys a single one.

    A true/false item with more keys than distractors has its stem flipped. Any other keeps its first key.
    PATH is a spreadsheet, JSON Lines, Moodle XML or GIFT, or a folder of them.
    """
    _run(services, paths, out, format_name, {"type": "convert-exam"})
