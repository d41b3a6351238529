"""`review`."""

from string import ascii_uppercase

import click

from foilsmith.cli.options import bank_option
from foilsmith.cli.printing import clock, note, print_table, say
from foilsmith.cli.rad import describe
from foilsmith.cli.services import Services, pass_services
from foilsmith.core.questions import Kind
from foilsmith.core.rad import RadVerdict
from foilsmith.core.wording import counted
from foilsmith.storage import review
from foilsmith.storage.search import QuestionFilter, list_questions, question_labelled
from foilsmith.storage.tables import QuestionState
from foilsmith.tasks import editing

_label_argument = click.argument("label", metavar="ID")


@click.group("review")
def review_command() -> None:
    """Review a bank's questions. ID is the id that lists and exported files show."""


@review_command.command("list")
@bank_option
@click.option("--state", type=click.Choice([state.value for state in QuestionState]), help="Only this state.")
@click.option("--kind", type=click.Choice([kind.value for kind in Kind]), help="Only this kind.")
@click.option("--topic", help="Only this topic.")
@click.option("--flagged", is_flag=True, help="Only those with flags.")
@click.option(
    "--verdict",
    type=click.Choice([each.value for each in RadVerdict]),
    help="Only those with this RAD verdict.",
)
@click.option("--search", default="", metavar="WORDS", help="Only those with all of these words.")
@click.option(
    "--limit", type=click.IntRange(1, 10_000), default=50, show_default=True, metavar="N", help="How many."
)
@click.option("--after", metavar="ID", help="Start after this question.")
@pass_services
def list_(
    services: Services,
    bank: str,
    state: str | None,
    kind: str | None,
    topic: str | None,
    flagged: bool,
    verdict: str | None,
    search: str,
    limit: int,
    after: str | None,
) -> None:
    """List questions, oldest first."""
    bank_id = services.bank_id(bank)
    where = QuestionFilter(
        bank_id,
        state=QuestionState(state) if state else None,
        kind=Kind(kind) if kind else None,
        topic=topic,
        flagged=flagged or None,
        verdict=RadVerdict(verdict) if verdict else None,
        search=search,
    )
    with services.database.read() as session:
        cursor = None if after is None else question_labelled(session, bank_id, after).id
        page = list_questions(session, where, cursor, limit)
    rows = [
        (q.label, q.state, len(q.flags) or None, q.verdict, f"{q.question.stem} [{q.question.answer}]")
        for q in page.items
    ]
    print_table(("id", "state", "flags", "verdict", "stem [key]"), rows, "No question matches.")
    if page.next_cursor is not None:
        note(f"There are more: add --after {page.items[-1].label}")


@review_command.command()
@_label_argument
@bank_option
@pass_services
def show(services: Services, label: str, bank: str) -> None:
    """Show a question with its evidence, spares, flags, verdict and history."""
    bank_id = services.bank_id(bank)
    with services.database.read() as session:
        stored = question_labelled(session, bank_id, label)
        revisions = review.list_revisions(session, stored.id)
    question = stored.question
    say(f"{stored.label}: {stored.state}, version {stored.version}")
    if question.passage:
        say(question.passage)
    say(question.stem)
    for letter, option in zip(ascii_uppercase, question.options, strict=False):
        say(f"  {'*' if option == question.answer else ' '} {letter}. {option}")
    if evidence := question.evidence:
        say(f"Evidence: {evidence.text} ({evidence.source}, {evidence.location})")
    for name, text in (("Feedback", question.feedback), ("Topic", question.topic)):
        if text:
            say(f"{name}: {text}")
    for spare in question.spares:
        say(f"Spare: {spare}")
    for flag in stored.flags:
        say(f"Flag {flag.rule}: {flag.message}")
    if rad := stored.rad:
        chances = f"the key has {rad.closed_book:.0%} without the source and {rad.open_book:.0%} with it"
        say(f"RAD {rad.verdict}, by job {rad.job_id}: {chances}. {describe(rad)}")
    for revision in revisions:
        reason = f": {revision.reason}" if revision.reason else ""
        say(f"{clock(revision.created_at)} {revision.action} by {revision.author}{reason}")


def _add_state_command(verb: str, state: QuestionState, whole: QuestionState, summary: str) -> None:
    @review_command.command(verb, help=summary)
    @click.argument("labels", nargs=-1, metavar="[ID]...")
    @bank_option
    @click.option("--all", "everything", is_flag=True, help=f"Every {whole} question, in place of IDs.")
    @click.option("--reason", default="", help="Why. It is kept in the question's history.")
    @pass_services
    def change(services: Services, labels: tuple[str, ...], bank: str, everything: bool, reason: str) -> None:
        if everything == bool(labels):
            raise click.UsageError("Give either IDs or --all.")
        bank_id = services.bank_id(bank)
        if everything:
            where = QuestionFilter(bank_id, state=whole)
            result = review.set_matching_states(services.database, where, state, services.author, reason)
        else:
            with services.database.write() as session:
                named = [question_labelled(session, bank_id, label) for label in labels]
                versions = {stored.id: stored.version for stored in named}
                result = review.set_states(session, versions, state, services.author, reason)
        note(f"{counted(result.changed, 'question')} now {state}.")
        if result.conflicts:
            note(f"Left {counted(len(result.conflicts), 'question')} that someone else changed meanwhile.")


_add_state_command("approve", QuestionState.APPROVED, QuestionState.DRAFT, "Approve questions for export.")
_add_state_command(
    "reject", QuestionState.REJECTED, QuestionState.DRAFT, "Reject questions; none is made again."
)
_add_state_command("retire", QuestionState.RETIRED, QuestionState.APPROVED, "Take questions out of use.")
_add_state_command("reopen", QuestionState.DRAFT, QuestionState.REJECTED, "Make questions drafts again.")


@review_command.command()
@_label_argument
@bank_option
@click.option("--stem", help="The new stem.")
@click.option("--answer", help="The new key.")
@click.option(
    "--distractor", "distractors", multiple=True, help="Repeat it for each; they replace all the old."
)
@click.option("--feedback", help="The new feedback.")
@click.option("--topic", help="The new topic.")
@pass_services
def edit(services: Services, /, label: str, bank: str, **fields: str | tuple[str, ...] | None) -> None:
    """Change a question. The earlier version is kept."""
    changes = {name: value for name, value in fields.items() if value not in (None, ())}
    if not changes:
        raise click.UsageError("Give something to change, such as --stem.")
    bank_id = services.bank_id(bank)
    with services.database.write() as session:
        stored = question_labelled(session, bank_id, label)
        editing.edit(session, stored.id, stored.version, changes, services.author)
    for flag in stored.flags:
        note(f"Flag {flag.rule}: {flag.message}")


@review_command.command()
@_label_argument
@click.argument("distractor")
@click.argument("spare")
@bank_option
@pass_services
def swap(services: Services, label: str, distractor: str, spare: str, bank: str) -> None:
    """Put one of a question's spares in a distractor's place."""
    bank_id = services.bank_id(bank)
    with services.database.write() as session:
        stored = question_labelled(session, bank_id, label)
        editing.swap(session, stored.id, stored.version, distractor, spare, services.author)
