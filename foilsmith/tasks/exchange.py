"""Question files into and out of the store, for the web app and the command line alike."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import BinaryIO

from foilsmith.core.arrangement import arrange
from foilsmith.core.errors import InputError
from foilsmith.core.jobs import DATASET_TYPES
from foilsmith.core.questions import Question
from foilsmith.core.wording import counted
from foilsmith.formats.questions import WriteResult, write_questions
from foilsmith.storage.banks import bank_status
from foilsmith.storage.chunks import completed_questions
from foilsmith.storage.database import Database, require
from foilsmith.storage.questions import NewQuestion, Scope, add_questions, job_questions
from foilsmith.storage.review import mark_exported
from foilsmith.storage.search import QuestionFilter, list_questions, question_batches
from foilsmith.storage.tables import Job, QuestionState

_BATCH = 2000
# Reading questions on a screen or on paper hands nothing to an LMS.
_PRINT_FORMATS = ("text", "html")


@dataclass(frozen=True)
class Imported:
    added: int
    repeats: int  # already in the bank, in any state, or twice in the file


def import_questions(
    database: Database, bank_id: int, questions: Sequence[Question], approve: bool
) -> Imported:
    """Commits a batch at a time, so that other work goes on. Importing again finishes one cut short."""
    state = QuestionState.APPROVED if approve else QuestionState.DRAFT
    added = 0
    for start in range(0, len(questions), _BATCH):
        batch = [NewQuestion(question) for question in questions[start : start + _BATCH]]
        with database.write() as session:
            added += len(add_questions(session, Scope(bank_id), batch, state=state))
    return Imported(added, len(questions) - added)


@dataclass(frozen=True)
class Exported:
    result: WriteResult
    versions: dict[int, int]  # of the approved questions that were handed over, by id

    def mark(self, database: Database) -> None:
        """Call once the file is safely written. These questions are then no longer new."""
        with database.write() as session:
            mark_exported(session, self.versions)


def export_bank(
    database: Database,
    bank_id: int,
    out: BinaryIO,
    format: str,
    *,
    states: Iterable[QuestionState] = (QuestionState.APPROVED,),
    topic: str | None = None,
    only_new: bool = False,
    seed: int = 0,
) -> Exported:
    """Writes a bank's questions. New means not exported since it was last edited."""
    filters = [
        QuestionFilter(bank_id=bank_id, state=state, topic=topic, unexported=only_new)
        for state in dict.fromkeys(states)
    ]
    with database.read() as session:
        status = bank_status(session, bank_id)
        bank = status.bank
        if not any(list_questions(session, where, limit=1).items for where in filters):
            which = ("new " if only_new else "") + " or ".join(str(where.state) for where in filters)
            about = "" if topic is None else f' on "{topic}"'
            drafts = status.overall.counts[QuestionState.DRAFT]
            unasked = drafts and all(where.state != QuestionState.DRAFT for where in filters)
            advice = f" Approve its {counted(drafts, 'draft')}, or export drafts too." if unasked else ""
            raise InputError(f'The bank "{bank.name}" has no {which} questions{about} to export.{advice}')
    handed_over: dict[str, tuple[int, int]] = {}

    def questions() -> Iterator[Question]:
        for where in filters:
            for batch in question_batches(database, where):
                for stored in batch:
                    if stored.state == QuestionState.APPROVED and format not in _PRINT_FORMATS:
                        handed_over[stored.label] = (stored.id, stored.version)
                    yield stored.question

    result = write_questions(arrange(questions(), seed), out, format, bank.name)
    for refusal in result.refused:
        handed_over.pop(refusal.id, None)
    return Exported(result, dict(handed_over.values()))


def export_job(database: Database, job_id: int, out: BinaryIO, format: str, title: str) -> WriteResult:
    """Writes what a job has made so far, but for questions that review has turned down."""
    with database.read() as session:
        job = require(session, Job, job_id)
        completing = job.type == "complete"
        in_chunks = completing or job.type in DATASET_TYPES
        questions = completed_questions(session, job_id) if in_chunks else job_questions(session, job)
    if not questions:
        raise InputError(f"Job {job_id} has no questions to export.")
    # Arranging puts numbers in order, whereas JSONL from `complete` promises the best distractor first.
    placed = questions if in_chunks and format == "jsonl" else arrange(questions, job.spec.get("seed", 0))
    return write_questions(placed, out, format, title, unfinished=completing)
