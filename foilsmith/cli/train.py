"""`train`."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, get_args

import click
from click.core import ParameterSource
from pydantic import BaseModel

from foilsmith.cli.inputs import PATH, input_format_option
from foilsmith.cli.progress import run_job
from foilsmith.cli.scores import print_scores
from foilsmith.cli.services import Services, pass_services
from foilsmith.cli.storing import store_corpus, store_questions
from foilsmith.core.answerers import AnswererRecipe
from foilsmith.core.distractors import DistractorRecipe
from foilsmith.core.jobs import parse_spec
from foilsmith.core.morphology import MorphologyRecipe

name_option = click.option("--name", required=True, metavar="NAME", help="The model to train a version of.")
base_option = click.option(
    "--base",
    metavar="MODEL",
    help="The model to start from: a Hugging Face name, a folder, or the last part of a listed name. "
    "The default is the current version's, or else the first that the settings list for the language.",
)


def recipe_options(recipe: type[BaseModel]) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """An option for each of a recipe's fields. The recipe itself checks their ranges."""

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for name, field in reversed(recipe.model_fields.items()):
            flag, choices = name.replace("_", "-"), get_args(field.annotation)
            command = click.option(
                f"--{flag}/--no-{flag}" if field.annotation is bool else f"--{flag}",
                type=click.Choice(choices) if choices else field.annotation,
                default=field.default,
                show_default=True,
                help=field.description,
            )(command)
        return command

    return decorate


def full_name(services: Services, family: str, base: str | None) -> str | None:
    if base and Path(base).expanduser().is_dir():
        return str(Path(base).expanduser().resolve())  # a worker may run in another folder
    return next(
        (each for each in services.queue.settings.bases(family) if each.rpartition("/")[2] == base), base
    )


def train(
    services: Services,
    family: str,
    base: str | None,
    recipe: Mapping[str, object],
    fields: Mapping[str, object],
) -> None:
    """A setting that the command line leaves out is not sent, so an existing name keeps its own."""
    source = click.get_current_context().get_parameter_source
    chosen = {name: value for name, value in recipe.items() if source(name) is not ParameterSource.DEFAULT}
    base = full_name(services, family, base)
    spec = parse_spec({"type": f"train-{family}", "base": base, "recipe": chosen, **fields})
    print_scores(services, run_job(services, spec).id)


def question_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """What a family that learns from questions takes. The command passes these on to `train_on_questions`."""
    options = (
        click.argument("paths", nargs=-1, type=PATH, metavar="[PATH]..."),
        name_option,
        click.option("--bank", metavar="NAME", help="Learn from this bank's approved questions."),
        base_option,
        input_format_option,
    )
    for option in reversed(options):
        command = option(command)
    return command


def train_on_questions(
    services: Services,
    family: str,
    paths: tuple[Path, ...],
    name: str,
    bank: str | None,
    base: str | None,
    format_name: str | None,
    **recipe: object,
) -> None:
    if not paths and bank is None:
        raise click.UsageError("Give question files, or --bank.")
    fields = {
        "name": name,
        "bank_id": None if bank is None else services.bank_id(bank),
        "question_set_ids": [
            store_questions(services, path, format_name, unfinished=False) for path in paths
        ],
    }
    train(services, family, base, recipe, fields)


@click.group("train")
def train_command() -> None:
    """Train a model on your own questions or text.

    The defaults shown are for a new name. An existing one keeps its current version's settings.
    """


@train_command.command()
@question_options
@recipe_options(DistractorRecipe)
@pass_services
def distractors(services: Services, /, **options: Any) -> None:
    """Fine-tune a generator of distractors on question files, a bank, or both.

    The result is the next version of NAME. It becomes the current one, which `--model NAME` uses, if it is
    the first or is no worse on the questions held out from the first. Its scores on those are printed.
    """
    train_on_questions(services, "distractors", **options)


@train_command.command()
@question_options
@recipe_options(AnswererRecipe)
@pass_services
def answerer(services: Services, /, **options: Any) -> None:
    """Fine-tune an encoder to pick the key, on question files, a bank, or both.

    The result is the next version of NAME, for `evaluate answerer` and `evaluate rad`. It becomes the current
    one if it is the first or is no worse on the questions held out from the first.
    """
    train_on_questions(services, "answerer", **options)


@train_command.command()
@click.argument("paths", nargs=-1, type=PATH, metavar="[CORPUS]...")
@name_option
@click.option("--bank", metavar="NAME", help="Learn from this bank's sources.")
@recipe_options(MorphologyRecipe)
@pass_services
def morphology(
    services: Services, /, paths: tuple[Path, ...], name: str, bank: str | None, **recipe: object
) -> None:
    """Learn the word forms of a language that inflects by suffixes.

    CORPUS is plain text, which may be .xz or .gz, any other document, or a folder of them. `complete` and
    `generate` then make grammar exercises with `--model NAME`.
    """
    if not paths and bank is None:
        raise click.UsageError("Give a corpus, or --bank.")
    bank_id = None if bank is None else services.bank_id(bank)
    fields = {"name": name, "bank_id": bank_id, "text_ids": store_corpus(services, paths)}
    train(services, "morphology", None, recipe, fields)
