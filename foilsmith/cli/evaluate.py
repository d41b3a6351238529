"""`evaluate`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from foilsmith.cli.complete import completion_fields, completion_options, store_questions
from foilsmith.cli.inputs import PATH
from foilsmith.cli.progress import run_job
from foilsmith.cli.scores import json_option, print_scores
from foilsmith.cli.services import Services, pass_services
from foilsmith.core.jobs import parse_spec


def evaluate(services: Services, fields: Mapping[str, object], as_json: bool) -> None:
    print_scores(services, run_job(services, parse_spec(fields)).id, as_json)


@click.group("evaluate")
def evaluate_command() -> None:
    """Score against a test set."""


@evaluate_command.command()
@click.argument("file", type=PATH)
@completion_options
@click.option("--no-passages", is_flag=True, help="Hide the questions' passages and evidence too.")
@click.option(
    "--predictions",
    type=PATH,
    metavar="FILE",
    help="Score these, and complete nothing: questions with the same ids, or the contrastive paper's JSON.",
)
@click.option("--paper", is_flag=True, help="Score as that paper does, counting a repeat each time.")
@json_option
@pass_services
def distractors(
    services: Services,
    /,
    file: Path,
    no_passages: bool,
    predictions: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Hide the distractors in FILE, complete its questions, and score the result against those hidden.

    Plain names, such as p_at_1 and f1_at_3, are for what passed the checks, and ungated_ for the candidates
    before them. If test questions occur in the bank or the model's training data, a warning says so and
    unseen_ leaves them out.
    """
    fields = completion_fields(services, file, **options, passages=not no_passages)
    if predictions is not None:
        fields["predictions_set_id"] = store_questions(services, predictions, None, unfinished=True)
    evaluate(services, {"type": "evaluate-distractors", **fields}, as_json)
