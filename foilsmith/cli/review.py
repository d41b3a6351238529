"""`review`."""

import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from string import ascii_uppercase
from typing import Any

import click
from sqlmodel import Session

from foilsmith.cli.filters import choice, narrowing_options
from foilsmith.cli.options import bank_option
from foilsmith.cli.printing import clock, note, print_table, say
from foilsmith.cli.progress import run_job
from foilsmith.cli.rad import describe
from foilsmith.cli.responses import describe_figures
from foilsmith.cli.services import Services, pass_services
from foilsmith.core.jobs import parse_spec
from foilsmith.core.letters import option_letters
from foilsmith.core.questions import MAX_LABEL_CHARS, MAX_POINTS, Level
from foilsmith.core.wording import counted
from foilsmith.storage import review
from foilsmith.storage.item_statistics import current_statistics
from foilsmith.storage.questions import Scope
from foilsmith.storage.search import (
    QuestionFilter,
    get_question,
    list_questions,
    question_labelled,
    states_with_matches,
)
from foilsmith.storage.tables import QuestionState, StoredQuestion
from foilsmith.tasks import editing

_NAMED = 20
_label_argument = click.argument("label", metavar="ID")
_approve_option = click.option(
    "--approve",
    "state",
    is_flag=True,
    callback=lambda _context, _option, given: QuestionState.APPROVED if given else None,
    help="Approve it too. Otherwise a new key makes an approved question a draft.",
)


@click.group("review")
def review_command() -> None:
    """Review a bank's questions. ID is the id that lists and exported files show."""


@review_command.command("list")
@bank_option
@click.option("--state", **choice(QuestionState), help="Only this state.")
@click.option("--topic", help="Only this topic.")
@narrowing_options
@click.option(
    "--limit", type=click.IntRange(1, 10_000), default=50, show_default=True, metavar="N", help="How many."
)
@click.option("--after", metavar="ID", help="Start after this question.")
@pass_services
def list_(
    services: Services,
    bank: str,
    state: QuestionState | None,
    topic: str | None,
    narrowing: dict[str, Any],
    limit: int,
    after: str | None,
) -> None:
    """List questions, oldest first."""
    bank_id = services.bank_id(bank)
    where = QuestionFilter(bank_id, state=state, topic=topic, **narrowing)
    with services.database.read() as session:
        cursor = None if after is None else question_labelled(session, bank_id, after).id
        page = list_questions(session, where, cursor, limit)
        elsewhere = states_with_matches(session, where) if narrowing else []
        figures = current_statistics(session, bank_id, [q.id for q in page.items])
    flags = {q.id: len(q.flags) + (len(figures[q.id].flags) if q.id in figures else 0) for q in page.items}
    rows = [
        (q.label, q.state, flags[q.id] or None, q.verdict, f"{q.question.stem} [{q.question.answer}]")
        for q in page.items
    ]
    print_table(("id", "state", "flags", "verdict", "stem [key]"), rows, "No question matches.")
    if page.next_cursor is not None:
        note(f"There are more: add --after {page.items[-1].label}")
    if elsewhere:
        note(f"There are matches among the {' and '.join(elsewhere)} questions: leave out --state.")


@review_command.command()
@_label_argument
@bank_option
@pass_services
def show(services: Services, label: str, bank: str) -> None:
    """Show a question with its evidence, spares, results, flags, verdict and history."""
    bank_id = services.bank_id(bank)
    with services.database.read() as session:
        stored = question_labelled(session, bank_id, label)
        revisions = review.list_revisions(session, stored.id)
        figures = current_statistics(session, bank_id, [stored.id]).get(stored.id)
    question = stored.question
    say(f"{stored.label}: {stored.state}, version {stored.version}")
    if question.passage:
        _say_lines(question.passage)
    _say_lines(question.stem)
    for letter, option in zip(ascii_uppercase, option_letters(question) or question.options, strict=False):
        _say_lines(option, f"  {'*' if option == question.answer else ' '} {letter}. ")
        if why := question.option_feedback.get(option):
            _say_lines(why, " " * 9)
    if evidence := question.evidence:
        say(f"Evidence: {evidence.text} ({evidence.source}, {evidence.location})")
    for name in ("feedback", "topic", "level", "objective", "difficulty", "points"):
        if (value := getattr(question, name)) not in (None, ""):
            say(f"{name.capitalize()}: {f'{value:g}' if name == 'points' else value}")
    if origin := question.provenance:
        say(f"Written by: {', '.join(filter(None, (origin.method, origin.model, origin.prompt)))}")
    for spare in question.spares:
        say(f"Spare: {spare}")
    if figures:
        say(f"Results of {counted(figures.n, 'student')}: {describe_figures(figures)}.")
    for flag in [*stored.flags, *(figures.flags if figures else ())]:
        say(f"Flag {flag.rule}: {flag.message}")
    if rad := stored.rad:
        chances = f"the key has {rad.closed_book:.0%} without the source and {rad.open_book:.0%} with it"
        say(f"RAD {rad.verdict}, by job {rad.job_id}: {chances}. {describe(rad)}")
    for revision in revisions:
        change = f"version {revision.version} {revision.action} by {revision.author}"
        reason = f": {revision.reason}" if revision.reason else ""
        say(f"{clock(revision.created_at)} {change}{reason}")


def _say_lines(text: str, lead: str = "") -> None:
    """Code keeps its lines and its indentation."""
    for number, line in enumerate(text.expandtabs(4).splitlines()):
        say((" " * len(lead) if number else lead) + line)


def _add_state_command(verb: str, state: QuestionState, whole: QuestionState, summary: str) -> None:
    @click.argument("labels", nargs=-1, metavar="[ID]...")
    @bank_option
    @click.option("--all", "everything", is_flag=True, help=f"Every {whole} question, in place of IDs.")
    @click.option("--reason", default="", help="Why. It is kept in the question's history.")
    @pass_services
    def change(
        services: Services,
        labels: tuple[str, ...],
        bank: str,
        everything: bool,
        reason: str,
        include_doubted: bool = False,
    ) -> None:
        if everything == bool(labels):
            raise click.UsageError("Give either IDs or --all.")
        bank_id, decision = services.bank_id(bank), (state, services.author, reason)
        if everything:
            where = QuestionFilter(bank_id, state=whole)
            result = review.set_matching_states(
                services.database, where, *decision, include_doubted=include_doubted
            )
        else:
            with services.database.write() as session:
                named = [question_labelled(session, bank_id, label) for label in labels]
                versions = {stored.id: stored.version for stored in named}
                result = review.set_states(
                    session, versions, *decision, include_doubted=include_doubted or len(labels) == 1
                )
        _report(services, result, f"now {state}")
        if result.bulk_id and len(labels) != 1:
            note(f"To undo it: foilsmith review undo {result.bulk_id} --bank {shlex.quote(bank)}")

    if state == QuestionState.APPROVED:
        doubted = "Among several, even those whose keys are flagged as in doubt."
        change = click.option("--include-doubted", is_flag=True, help=doubted)(change)
    review_command.command(verb, help=summary)(change)


def _report(services: Services, result: review.BulkResult, outcome: str) -> None:
    note(f"{counted(result.changed, 'question')} {outcome}.")
    if result.conflicts:
        note(f"Left {counted(len(result.conflicts), 'question')} that had been changed meanwhile.")
    if doubted := result.passed_over:
        with services.database.read() as session:
            labels = ", ".join(get_question(session, number).label for number in doubted[:_NAMED])
        note(
            f"Passed over {counted(len(doubted), 'question')} whose key is in doubt: "
            f"{labels}{', ...' if len(doubted) > _NAMED else '.'} "
            "Approve each alone, or add --include-doubted."
        )


_add_state_command("approve", QuestionState.APPROVED, QuestionState.DRAFT, "Approve questions for export.")
_add_state_command(
    "reject", QuestionState.REJECTED, QuestionState.DRAFT, "Reject questions; none is made again."
)
_add_state_command("retire", QuestionState.RETIRED, QuestionState.APPROVED, "Take questions out of use.")
_add_state_command("reopen", QuestionState.DRAFT, QuestionState.REJECTED, "Make questions drafts again.")


@review_command.command()
@click.argument("code")
@bank_option
@pass_services
def undo(services: Services, code: str, bank: str) -> None:
    """Undo the change of state that printed this CODE."""
    result = review.undo_bulk(services.database, Scope(services.bank_id(bank)), code, services.author)
    _report(services, result, "put back")


def _short(_context: click.Context, _option: click.Parameter, text: str | None) -> str | None:
    if text and len(text) > MAX_LABEL_CHARS:
        raise click.BadParameter(f"Keep it to {MAX_LABEL_CHARS} characters.")
    return text and text.strip()


def _points(_context: click.Context, _option: click.Parameter, text: str | None) -> float | str | None:
    if not text:
        return text
    if not re.fullmatch(r"\d*\.?\d+", text) or float(text) > MAX_POINTS:
        raise click.BadParameter(f"Give a number from 0 to {MAX_POINTS:,}.")
    return float(text)


@review_command.command()
@_label_argument
@bank_option
@click.option("--stem", help="The new stem.")
@click.option("--answer", help="The new key.")
@click.option(
    "--distractor", "distractors", multiple=True, help="Repeat it for each; they replace all the old."
)
@click.option("--feedback", help="The new feedback.")
@click.option("--topic", "--category", callback=_short, help="The new topic, or a category's whole path.")
@click.option("--level", **choice(Level, or_empty=True), help="The new level.")
@click.option("--objective", callback=_short, help="The new objective.")
@click.option("--difficulty", callback=_short, help="The new difficulty.")
@click.option("--points", callback=_points, metavar="N", help="What it is worth.")
@click.option("--marked/--literal", default=None, help="Format formulas, code and emphasis, or do not.")
@_approve_option
@click.option(
    "--letters-checked", is_flag=True, help='Save even if an option such as "Both A and B" changes meaning.'
)
@pass_services
def edit(
    services: Services,
    /,
    label: str,
    bank: str,
    state: QuestionState | None,
    letters_checked: bool,
    **fields: Any,
) -> None:
    """Change a question. The earlier version is kept. An empty value removes a label or the feedback."""
    changes = {name: value for name, value in fields.items() if value not in (None, ())}
    if not changes:
        raise click.UsageError("Give something to change, such as --stem.")
    with _changing(services, bank, label) as (session, stored):
        editing.edit(
            session,
            stored.id,
            stored.version,
            changes,
            services.author,
            state=state,
            letters_checked=letters_checked,
        )


@review_command.command()
@_label_argument
@click.argument("version", type=int)
@bank_option
@_approve_option
@pass_services
def restore(services: Services, label: str, version: int, bank: str, state: QuestionState | None) -> None:
    """Bring back the wording of an earlier VERSION, which `show` lists."""
    with _changing(services, bank, label) as (session, stored):
        editing.restore(session, stored.id, stored.version, version, services.author, state=state)


@review_command.command()
@_label_argument
@bank_option
@click.option("--distractor", metavar="TEXT", help="Redo only this distractor.")
@click.option("--instruction", default="", help='What to do differently, such as "Make it a calculation".')
@pass_services
def rewrite(services: Services, /, label: str, bank: str, **wishes: str | None) -> None:
    """Have the chat model redo a question, as a new version in draft."""
    bank_id = services.bank_id(bank)
    with services.database.read() as session:
        stored = question_labelled(session, bank_id, label)
    which = {"bank_id": bank_id, "question_id": stored.id, "version": stored.version}
    run_job(services, parse_spec({"type": "rewrite", **which, **wishes}))
    click.get_current_context().invoke(show, label=label, bank=bank)


@contextmanager
def _changing(services: Services, bank: str, label: str) -> Iterator[tuple[Session, StoredQuestion]]:
    """Afterwards, says what the change has led to."""
    bank_id = services.bank_id(bank)
    with services.database.write() as session:
        stored = question_labelled(session, bank_id, label)
        state = stored.state
        yield session, stored
    for flag in stored.flags:
        note(f"Flag {flag.rule}: {flag.message}")
    if state == QuestionState.APPROVED != stored.state:
        note(f"Its key has changed, so {label} is a draft again.")


@review_command.command()
@_label_argument
@click.argument("distractor")
@click.argument("spare")
@bank_option
@pass_services
def swap(services: Services, label: str, distractor: str, spare: str, bank: str) -> None:
    """Put one of a question's spares in a distractor's place."""
    with _changing(services, bank, label) as (session, stored):
        editing.swap(session, stored.id, stored.version, distractor, spare, services.author)
