"""`responses`: students' answers, and what they say of the questions."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from foilsmith.cli.inputs import PATH, read_file
from foilsmith.cli.printing import clock, note, print_table, say
from foilsmith.cli.services import Services, pass_services
from foilsmith.core.errors import InputError
from foilsmith.core.estimates import Estimate
from foilsmith.core.item_statistics import ItemStatistics
from foilsmith.core.markup import to_plain
from foilsmith.core.wording import counted
from foilsmith.formats.responses import read_responses
from foilsmith.formats.responses.layouts import named
from foilsmith.storage.exams import exam_named, list_exams
from foilsmith.storage.responses import list_imports
from foilsmith.tasks import responses, results
from foilsmith.tasks.results import Report, Scope


def _scoped(command: Callable[..., None]) -> Callable[..., None]:
    """The command gets the services, and the scope that `--exam` or `--bank` names."""

    @click.option("--exam", metavar="NAME", help="The exam's name.")
    @click.option("--bank", metavar="NAME", help="The bank's name, for any version of its questions.")
    @pass_services
    @wraps(command)
    def scoped(services: Services, /, exam: str | None, bank: str | None, **options: Any) -> None:
        if bank is not None and exam is None:
            scope = Scope(services.bank_id(bank))
        elif exam is not None and bank is None:
            with services.database.read() as session:
                found = exam_named(session, exam)
            scope = Scope(found.bank_id, found.id)
        else:
            raise click.UsageError("Give either --exam or --bank.")
        command(services, scope, **options)

    return scoped


@click.group("responses")
def responses_command() -> None:
    """Import students' answers, and report what they say of the questions."""


@responses_command.command("import")
@click.argument("file", type=PATH)
@_scoped
def import_(services: Services, scope: Scope, file: Path) -> None:
    """Add the students' answers in FILE, without their names, addresses and ids.

    FILE is Moodle's Responses report, Canvas's Student Analysis, a Microsoft or Google Forms sheet,
    ZipGrade's full export, or a sheet with the columns student, question and answer. Importing it again
    adds nothing.
    """
    read = read_responses(*read_file(file))
    imported = responses.import_responses(services.database, scope, read, services.author)
    for line in (*imported.notes, str(imported)):
        note(line)


@responses_command.command()
@click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")
@_scoped
def report(services: Services, scope: Scope, as_json: bool) -> None:
    """Print each question's figures and flags, and how reliable the scores are."""
    made = results.make_report(services.database, scope)
    if as_json:
        click.echo(results.summary(made).model_dump_json(indent=2))
    elif not made.students:
        raise InputError("There are no results yet. Add some with `foilsmith responses import`.")
    else:
        _print_report(made)


def _with_interval(estimate: Estimate | None, form: str) -> str:
    return f"{estimate.value:{form}} ({estimate.low:{form}} to {estimate.high:{form}})" if estimate else "-"


def _figures(item: ItemStatistics) -> dict[str, str]:
    return {
        "facility": _with_interval(item.facility, ".0%"),
        "discrimination": _with_interval(item.discrimination, "z.2f"),
        "difficulty": _with_interval(item.difficulty, "z.1f"),
    }


def describe_figures(item: ItemStatistics) -> str:
    return ", ".join(map(" ".join, _figures(item).items()))


def _print_report(made: Report) -> None:
    say(f"{counted(made.students, 'student')}, {counted(len(made.entries), 'question')}.")
    if scores := made.scores:
        error = "-" if scores.standard_error is None else f"{scores.standard_error:.1%}"
        say(
            f"Scores: mean {scores.mean:.0%}, median {scores.median:.0%}, standard deviation {scores.sd:.0%}."
        )
        say(f"Reliability (alpha): {_with_interval(scores.alpha, '.3f')}. Standard error: {error}.")
    if made.is_too_small:
        say(results.TOO_SMALL)
    say()
    rows = [
        (
            question.id + " (earlier wording)" * (not is_current),
            figures.n,
            *_figures(figures).values(),
            named(to_plain(question.stem, question.marked)),
        )
        for _, question, is_current, figures in made.entries
    ]
    print_table(("id", "n", "facility", "discrimination", "difficulty", "stem"), rows, "")
    flags = [(each.question.id, f.rule, f.message) for each in made.entries for f in each.statistics.flags]
    say()
    print_table(("id", "flag", "why"), flags, "No question is flagged.")


@responses_command.command("list")
@_scoped
def list_(services: Services, scope: Scope) -> None:
    """List the imports."""
    with services.database.read() as session:
        found = list_imports(session, *scope)
        exams: dict[int | None, str] = {exam.id: exam.name for exam in list_exams(session, scope.bank_id)}
    rows = [
        (e.id, clock(e.created_at), e.name, e.layout, exams.get(e.exam_id), e.students, e.responses, e.author)
        for e in found
    ]
    print_table(
        ("id", "made", "file", "layout", "exam", "students", "answers", "by"), rows, "No imports yet."
    )


@responses_command.command()
@click.argument("import_id", metavar="ID", type=int)
@pass_services
def delete(services: Services, import_id: int) -> None:
    """Delete an import's answers. The figures are worked out again without them."""
    deleted = responses.delete_import(services.database, import_id)
    note(f"Deleted the answers of {counted(deleted.students, 'student')} from {deleted.name}.")
