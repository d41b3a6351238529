"""`complete`."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, get_args

import click

from foilsmith.cli.inputs import PATH, source_option
from foilsmith.cli.options import seed_option
from foilsmith.cli.output import Output, output_options
from foilsmith.cli.printing import note
from foilsmith.cli.progress import run_job
from foilsmith.cli.services import Services, pass_services
from foilsmith.cli.storing import store_questions, store_sources, store_text
from foilsmith.core.completion import Method
from foilsmith.core.errors import FoilsmithError
from foilsmith.core.jobs import MAX_DISTRACTORS, parse_spec
from foilsmith.core.morphology import Baseline
from foilsmith.formats.documents import find_documents
from foilsmith.tasks.exchange import export_job

_RULES_NAMED = 5


def completion_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Where distractors come from. The command passes these on to `completion_fields`."""
    options = (
        click.option(
            "--bank", metavar="NAME", help="Learn from this bank's approved questions, changing none."
        ),
        click.option(
            "--model",
            metavar="NAME",
            help="A trained generator or morphology model: NAME, or NAME@3 for that version.",
        ),
        source_option,
        click.option(
            "--method",
            type=click.Choice(get_args(Method)),
            default="ranked",
            help="One source of candidates alone. The default ranks them all together.",
        ),
        click.option(
            "--baseline",
            type=click.Choice(get_args(Baseline)),
            help="With a morphology model: one of its paper's baselines, unchecked, for comparison.",
        ),
        click.option(
            "--tags",
            type=PATH,
            metavar="FILE",
            help="For the part-of-speech baseline: CoNLL-U, or a word and its tag on each line.",
        ),
        seed_option,
    )
    for option in reversed(options):
        command = option(command)
    return command


def completion_fields(
    services: Services,
    file: Path,
    bank: str | None,
    source_paths: Sequence[Path],
    tags: Path | None,
    **plain: object,
) -> dict[str, object]:
    """Stores the files that a command names, and returns the fields of its `CompletionSpec`."""
    bank_id = None if bank is None else services.bank_id(bank)
    set_id = store_questions(services, file, None, unfinished=True)
    return {
        "question_set_id": set_id,
        "bank_id": bank_id,
        "source_ids": store_sources(services, source_paths),
        "tags_id": None if tags is None else store_text(services, tags),
        **plain,
    }


@click.command("complete")
@click.argument("file", type=PATH)
@click.option(
    "-n",
    "--distractors",
    "count",
    type=click.IntRange(1, MAX_DISTRACTORS),
    default=3,
    show_default=True,
    metavar="N",
    help="How many distractors each question should end with.",
)
@completion_options
@output_options
@pass_services
def complete_command(
    services: Services, /, file: Path, out: Path | None, format_name: str | None, **options: Any
) -> None:
    """Add distractors to the questions in FILE, which may have none or too few.

    A question with a passage may ask for its best title, or for the true or the false statement. Its
    distractors are then sentences, checked against the passage.

    Ids, order, existing distractors and all other fields are kept. A question that gets fewer than N is
    written with those that passed the checks, and is named on standard error.
    """
    paths = options["source_paths"]
    output = Output(out, format_name, [file, *(find_documents(paths) if paths else ())])
    job = run_job(services, parse_spec({"type": "complete", **completion_fields(services, file, **options)}))
    if rules := list(services.queue.status(job.id).rejections.items()):
        tally = ", ".join(f"{rule} {number:,}" for rule, number in rules[:_RULES_NAMED])
        more = f"; `foilsmith jobs show {job.id}` has the rest" if len(rules) > _RULES_NAMED else ""
        note(f"Candidates turned down: {tally}{more}.")
    if job.plan["short"] and not job.plan["added"]:
        raise FoilsmithError("No distractor could be added, so nothing was written.")
    with output.open() as stream:
        title = click.format_filename(file.stem)
        output.accept(export_job(services.database, job.id, stream, output.format, title))
