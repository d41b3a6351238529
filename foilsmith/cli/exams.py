"""`exams`."""

from pathlib import Path
from typing import Any, TypeVar

import click
from pydantic import BaseModel, ValidationError

from foilsmith.cli.inputs import PATH, read_file
from foilsmith.cli.options import bank_option, seed_option
from foilsmith.cli.output import Output
from foilsmith.cli.printing import clock, note, print_table
from foilsmith.cli.progress import run_job
from foilsmith.cli.services import Services, pass_services
from foilsmith.core.errors import InputError
from foilsmith.core.exams import DEFAULT_LENGTH, FORM_LABELS, MAX_LENGTH, ExamSpec
from foilsmith.core.jobs import explain
from foilsmith.core.markup import to_plain
from foilsmith.core.questions import Question
from foilsmith.core.wording import counted
from foilsmith.formats.blueprints import read_blueprint
from foilsmith.formats.papers import FORM_FORMATS, FormExport, form_format_for
from foilsmith.storage import banks, exams
from foilsmith.storage.exams import Exam
from foilsmith.storage.search import question_labelled
from foilsmith.tasks import exam_forms
from foilsmith.tasks.exams import ShortfallError, create_exam, swap_question

Model = TypeVar("Model", bound=BaseModel)

_STEM_CHARS = 70
_name_argument = click.argument("name")


def _validated(model: type[Model], **fields: Any) -> Model:
    try:
        return model(**fields)
    except ValidationError as error:
        raise InputError(explain(error)) from error


def _exam(services: Services, name: str) -> Exam:
    with services.database.read() as session:
        return exams.exam_named(session, name)


def _stem(question: Question) -> str:
    stem = " ".join(to_plain(question.stem, question.marked).split())
    return stem if len(stem) <= _STEM_CHARS else stem[: _STEM_CHARS - 1] + "…"


@click.group("exams", invoke_without_command=True)
@click.pass_context
def exams_command(context: click.Context) -> None:
    """List the exams, or act on one. Where two banks have an exam of one name, write BANK/NAME."""
    if context.invoked_subcommand is None:
        context.invoke(list_)


@exams_command.command("list")
@pass_services
def list_(services: Services) -> None:
    """List the exams, the newest first."""
    rows = []
    with services.database.read() as session:
        names = {bank.id: bank.name for bank in banks.list_banks(session)}
        for exam in exams.list_exams(session):
            forms = exams.list_forms(session, exam.id)
            issued = " ".join(form.label for form in forms if form.issued_at)
            rows.append(
                (exam.name, names[exam.bank_id], exam.length, len(forms), issued, clock(exam.created_at))
            )
    print_table(("name", "bank", "questions", "forms", "issued", "made"), rows, "No exams yet.")


@exams_command.command()
@_name_argument
@bank_option
@click.option(
    "-n",
    "count",
    type=click.IntRange(1, MAX_LENGTH),
    metavar="N",
    help=f"Questions on each form. The default is the blueprint's total, or {DEFAULT_LENGTH}.",
)
@click.option(
    "--blueprint", type=PATH, metavar="FILE", help="A sheet with the columns topic, level and count."
)
@click.option(
    "--forms",
    type=click.IntRange(1, len(FORM_LABELS)),
    default=1,
    metavar="K",
    help="How many parallel forms.",
)
@click.option("--different", is_flag=True, help="Give each form its own questions, matched in difficulty.")
@click.option("--allow-overlap", is_flag=True, help="Allow questions that give one another away.")
@click.option("--replenish", is_flag=True, help="If the bank falls short, write drafts of what it lacks.")
@seed_option
@pass_services
def create(services: Services, /, bank: str, blueprint: Path | None, replenish: bool, **fields: Any) -> None:
    """Draw an exam from a bank's approved questions."""
    cells = read_blueprint(*read_file(blueprint)) if blueprint else ()
    spec = _validated(ExamSpec, blueprint=cells, **fields)
    try:
        drawn = create_exam(services.database, services.bank_id(bank), spec, services.author)
    except ShortfallError as shortfall:
        for gap in shortfall.gaps:
            note(str(gap))
        raise InputError(f"{shortfall.headline} {_remedy(services, shortfall, replenish)}") from None
    for remark in drawn.notes:
        note(remark)
    note(f'Created "{spec.name}": {counted(spec.forms, "form")} of {counted(drawn.exam.length, "question")}.')


def _remedy(services: Services, shortfall: ShortfallError, replenish: bool) -> str:
    advice = "Approve the drafts, and create the exam again."
    if replenish:
        made = sum(run_job(services, job).done for job in shortfall.jobs)
        advice = f"Wrote {counted(made, 'draft')}. {advice}"
    elif shortfall.jobs:
        advice = "Add --replenish to write drafts of exactly those."
    return advice + " --allow-overlap takes those that were left out." * shortfall.overlapping


@exams_command.command()
@_name_argument
@pass_services
def show(services: Services, name: str) -> None:
    """List each form's questions, without issuing it."""
    exam = _exam(services, name)
    with services.database.read() as session:
        rows = [
            (form.label, item.position, each.id, each.topic, each.level, each.difficulty, _stem(each))
            for form in exams.list_forms(session, exam.id)
            for item, _ in exam_forms.current_items(session, exam, form)
            for each in [item.question]
        ]
    print_table(("form", "no.", "id", "topic", "level", "difficulty", "question"), rows, "")


@exams_command.command()
@_name_argument
@click.argument("question")
@pass_services
def swap(services: Services, name: str, question: str) -> None:
    """Replace a question, named by the id that `show` lists, with a similar one. Do it before issuing."""
    exam = _exam(services, name)
    with services.database.read() as session:
        question_id = question_labelled(session, exam.bank_id, question).id
    new = swap_question(services.database, exam.id, question_id)
    note(f"Swapped {question} for {new.label}: {_stem(new.question)}")


@exams_command.command()
@_name_argument
@click.option("--form", default="A", show_default=True, metavar="LABEL", help="Which form.")
@click.option("--key", is_flag=True, help="Write the answer key in place of the paper.")
@click.option(
    "-o",
    "--out",
    required=True,
    type=PATH,
    metavar="OUT",
    help="The file to write. Its extension picks the format.",
)
@click.option("--format", type=click.Choice(list(FORM_FORMATS)), help="The format, whatever OUT's extension.")
@click.option(
    "--page-size",
    type=click.Choice(["a4", "letter"]),
    default="a4",
    show_default=True,
    help="For PDF and Word.",
)
@click.option(
    "--instructions", default="", metavar="TEXT", help="For PDF and Word, in place of the usual line."
)
@pass_services
def export(services: Services, /, name: str, out: Path, format: str | None, **fields: Any) -> None:
    """Write a form as PDF, Word or any question format. Its first export issues it, for good."""
    wanted = _validated(FormExport, format=format or form_format_for(out.name), **fields)
    output, exam = Output(out, wanted.format), _exam(services, name)
    with output.open() as stream:
        output.accept(exam_forms.export_form(services.database, exam.id, wanted, stream))
    with services.database.read() as session:
        waiting = [form.label for form in exams.list_forms(session, exam.id) if not form.issued_at]
    if waiting:
        note(f"Still to be issued, with --form: {', '.join(waiting)}.")


@exams_command.command()
@_name_argument
@click.option("--yes", is_flag=True, help="Do not ask first.")
@pass_services
def delete(services: Services, name: str, yes: bool) -> None:
    """Delete an exam and its forms. Its questions, and the results imported so far, stay in the bank."""
    exam = _exam(services, name)
    if not yes:
        click.confirm(f'Delete "{name}" and its forms for good?', abort=True, err=True)
    with services.database.write() as session:
        exams.delete_exam(session, exam.id)
