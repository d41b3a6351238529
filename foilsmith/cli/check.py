"""`check`."""

import json
from collections import Counter
from pathlib import Path

import click

from foilsmith.cli.inputs import PATH, input_format_option, read_documents, read_question_file, source_option
from foilsmith.cli.printing import note, say
from foilsmith.cli.progress import run_job
from foilsmith.cli.services import Services, pass_services
from foilsmith.core.jobs import CheckSpec
from foilsmith.core.wording import counted
from foilsmith.storage.chunks import check_verdicts
from foilsmith.storage.jobs import list_scores
from foilsmith.storage.sources import add_question_set, add_source


@click.command("check")
@click.argument("file", type=PATH, required=False)
@click.option("--bank", metavar="NAME", help="Check this bank instead, and keep the flags for review.")
@source_option
@input_format_option
@click.option("--json", "as_json", is_flag=True, help="Print a line of JSON for each question.")
@pass_services
def check_command(
    services: Services,
    file: Path | None,
    bank: str | None,
    source_paths: tuple[Path, ...],
    format_name: str | None,
    as_json: bool,
) -> None:
    """Judge the questions in FILE, changing nothing.

    Flags distractors that are also right, repeats and the usual item-writing flaws, then says how well
    guessing would score.
    """
    if (file is None) == (bank is None):
        raise click.UsageError("Give either FILE or --bank.")
    questions = [] if file is None else read_question_file(file, format_name)
    documents = read_documents(source_paths) if source_paths else []
    bank_id = None if bank is None else services.bank_id(bank)
    with services.database.write() as session:
        spec = CheckSpec(
            bank_id=bank_id,
            question_set_id=None
            if file is None
            else add_question_set(session, click.format_filename(file.name), questions),
            source_ids=tuple(add_source(session, document).id for document in documents),
        )
    print_verdicts(services, run_job(services, spec).id, as_json)


def print_verdicts(services: Services, job_id: int, as_json: bool) -> None:
    with services.database.read() as session:
        verdicts, scores = check_verdicts(session, job_id), list_scores(session, job_id)
    for verdict in verdicts:
        if as_json:
            click.echo(json.dumps({"id": verdict["id"], "flags": verdict["flags"]}))
        elif verdict["flags"]:
            say(f"{verdict['id']}: {verdict['stem']}")
            for flag in verdict["flags"]:
                option = "" if flag["option"] is None else f' "{flag["option"]}"'
                say(f"    {flag['rule']}{option}: {flag['message']}")
            say()
    rules = Counter(
        rule for each in verdicts for rule in dict.fromkeys(flag["rule"] for flag in each["flags"])
    )
    tally = ", ".join(f"{rule} {number:,}" for rule, number in rules.most_common())
    flagged = sum(bool(verdict["flags"]) for verdict in verdicts)
    summarise = note if as_json else say
    summarise(f"Flagged {flagged:,} of {counted(len(verdicts), 'question')}{f': {tally}' if tally else ''}.")
    summarise(f"Guessing would score: {', '.join(f'{score.name} {score.value:.0%}' for score in scores)}.")
