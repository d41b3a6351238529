"""`evaluate`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

import click

from foilsmith.cli.complete import completion_fields, completion_options
from foilsmith.cli.inputs import PATH, input_format_option, source_option
from foilsmith.cli.progress import run_job
from foilsmith.cli.rad import print_rad
from foilsmith.cli.scores import json_option, print_scores
from foilsmith.cli.services import Services, pass_services
from foilsmith.cli.storing import store_questions, store_sources
from foilsmith.cli.train import full_name
from foilsmith.core.answerers import RetrieverName
from foilsmith.core.jobs import parse_spec


def evaluate(services: Services, fields: Mapping[str, object], as_json: bool) -> None:
    print_scores(services, run_job(services, parse_spec(fields)).id, as_json)


@click.group("evaluate")
def evaluate_command() -> None:
    """Score questions by RAD, or models against a test set."""


_answerer_option = click.option(
    "--model", metavar="NAME", help="A trained answerer, NAME or NAME@3, in place of the one that is set."
)


@evaluate_command.command()
@click.argument("file", type=PATH, required=False)
@source_option
@click.option("--bank", metavar="NAME", help="Read its sources too and, without FILE, its questions.")
@_answerer_option
@click.option(
    "--retriever",
    type=click.Choice(get_args(RetrieverName)),
    help="The default is FOILSMITH_RETRIEVER, or else bm25.",
)
@click.option("--bare-keywords", is_flag=True, help="Search for each keyword alone, as the paper does.")
@click.option("--language", metavar="CODE", help="The sources' language. The default is to detect it.")
@input_format_option
@click.option("--verdicts", is_flag=True, help="List each question's verdict too.")
@json_option
@pass_services
def rad(
    services: Services,
    /,
    file: Path | None,
    source_paths: tuple[Path, ...],
    bank: str | None,
    format_name: str | None,
    verdicts: bool,
    as_json: bool,
    **plain: object,
) -> None:
    """Find whether the questions in FILE, or in a bank, need their source.

    An answerer takes each question without references (closed_book) and with them (open_book); rad is the
    difference. unrelated_ and matching_ are controls. A bank's drafts and approved questions keep their
    verdicts, which `review list --verdict` filters by.
    """
    if file is None and bank is None:
        raise click.UsageError("Give FILE, --bank or both.")
    fields = {
        "type": "evaluate-rad",
        "bank_id": None if bank is None else services.bank_id(bank),
        "question_set_id": None if file is None else store_questions(services, file, format_name, False),
        "source_ids": store_sources(services, source_paths),
    }
    print_rad(services, run_job(services, parse_spec(fields | plain)).id, as_json, verdicts)


@evaluate_command.command()
@click.argument("file", type=PATH)
@_answerer_option
@input_format_option
@json_option
@pass_services
def answerer(
    services: Services, file: Path, model: str | None, format_name: str | None, as_json: bool
) -> None:
    """Score how often an answerer picks the keys in FILE.

    accuracy is with each question's own passage or evidence, and closed_book without. If test questions occur
    in the model's training data, a warning says so and unseen_ leaves them out.
    """
    set_id = store_questions(services, file, format_name, unfinished=False)
    evaluate(services, {"type": "evaluate-answerer", "question_set_id": set_id, "model": model}, as_json)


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
@click.option(
    "--untuned",
    metavar="MODEL",
    help="For reading questions: let this base model write alone, as the Russian paper's baseline does.",
)
@click.option(
    "--bertscore/--no-bertscore",
    default=None,
    help="BERTScore needs a model of its own. The default is to give it for reading questions only.",
)
@json_option
@pass_services
def distractors(
    services: Services,
    /,
    file: Path,
    no_passages: bool,
    predictions: Path | None,
    untuned: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Hide the distractors in FILE, complete its questions, and score the result against those hidden.

    Plain names, such as p_at_1 and f1_at_3, are for what passed the checks, and ungated_ for the candidates
    before them. If test questions occur in the bank or the model's training data, a warning says so and
    unseen_ leaves them out. bleu, chrf, meteor, rouge_l and bertscore suit options that are sentences; floor_
    is what another question's distractors score.
    """
    untuned = full_name(services, "distractors", untuned)
    fields = completion_fields(services, file, **options, passages=not no_passages, untuned=untuned)
    if predictions is not None:
        fields["predictions_set_id"] = store_questions(services, predictions, None, unfinished=True)
    evaluate(services, {"type": "evaluate-distractors", **fields}, as_json)
