"""Question files into and out of the store, for the web app and the command line alike."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, BinaryIO

from sqlmodel import Session, col

from foilsmith.core.arrangement import arrange
from foilsmith.core.batching import batches
from foilsmith.core.errors import InputError
from foilsmith.core.jobs import DATASET_TYPES
from foilsmith.core.questions import Question
from foilsmith.core.wording import counted
from foilsmith.formats.questions import FORMATS, WriteResult, write_questions
from foilsmith.storage import exports
from foilsmith.storage.banks import bank_status, get_bank, topic_key
from foilsmith.storage.chunks import completed_questions
from foilsmith.storage.corrections import import_batch
from foilsmith.storage.database import Database, require
from foilsmith.storage.exports import Export
from foilsmith.storage.questions import NewQuestion, in_reading_order
from foilsmith.storage.review import has_doubted_key
from foilsmith.storage.search import QuestionFilter, question_batches
from foilsmith.storage.tables import LIVE_STATES, Bank, Job, QuestionState, StoredQuestion

_BATCH = 2000


@dataclass(frozen=True)
class Imported:
    added: int
    repeats: int  # already in the bank, in any state, or twice in the file
    revised: list[str]  # the ids of the bank's questions that got a new version
    reopened: list[str]  # those of them that were approved, and are now drafts


def import_questions(
    database: Database,
    bank_id: int,
    questions: Sequence[Question],
    approve: bool,
    author: str = "import",
    made_up_ids: Container[str] = (),
    may_approve: bool = True,
) -> Imported:
    """Commits a batch at a time, so that other work goes on. Importing again finishes one cut short."""
    added, revised, reopened = 0, [], []
    for some in batches(questions, _BATCH):
        batch = [NewQuestion(question) for question in some]
        with database.write() as session:
            result = import_batch(
                session,
                bank_id,
                batch,
                author,
                approve=approve,
                may_approve=may_approve,
                made_up_ids=made_up_ids,
            )
        added += len(result.added)
        revised += result.revised
        reopened += result.reopened
    return Imported(added, len(questions) - added - len(revised), revised, reopened)


@dataclass(frozen=True)
class BankExport:
    """Which of a bank's questions to write, and how."""

    bank_id: int
    format: str
    states: Sequence[QuestionState] = (QuestionState.APPROVED,)
    topics: Sequence[str] = ()  # any of them; "" stands for no topic
    only_new: bool = False  # not exported in this format since they were last edited
    narrowing: dict[str, Any] = field(default_factory=dict)  # further fields of a `QuestionFilter`
    seed: int = 0

    def __str__(self) -> str:
        which = ("new " if self.only_new else "") + " or ".join(dict.fromkeys(self.states))
        topics = " or ".join(f'"{topic}"' if topic else "no topic" for topic in self.topics)
        filters = ", ".join(f"{name}: {value}" for name, value in self.narrowing.items())
        return f"{which} questions{topics and f' on {topics}'}{filters and f' ({filters})'}"

    def find(self, database: Database) -> Iterator[StoredQuestion]:
        conditions = [exports.is_new(self.format)] if self.only_new else []
        if self.topics:
            conditions.append(col(StoredQuestion.topic_key).in_([*map(topic_key, self.topics)]))
        for state in dict.fromkeys(self.states):
            where = QuestionFilter(self.bank_id, state=state, **self.narrowing)
            for batch in question_batches(database, where, *conditions):
                yield from batch


@dataclass(frozen=True)
class Written:
    wanted: BankExport
    result: WriteResult
    versions: dict[int, int]  # of the approved questions in the file, by id

    def store(
        self, database: Database, file: BinaryIO, author: str, request_key: str | None = None
    ) -> Export:
        """Keeps the file, and marks its questions in the same transaction, so that none can be lost."""
        wanted, result, pieces = self.wanted, self.result, exports.pack(file)
        export = Export(
            bank_id=wanted.bank_id,
            format=wanted.format,
            selection=str(wanted),
            written=result.written,
            refused=len(result.refused),
            notes=result.notes,
            size=file.tell(),
            author=author,
            request_key=request_key,
        )
        with database.write() as session:
            require(session, Bank, wanted.bank_id, lock=True)
            if earlier := exports.find_repeated(session, wanted.bank_id, author, request_key):
                return earlier  # the same request arrived twice at once
            exports.add_export(session, export, pieces)
            exports.mark_exported(session, wanted.format, self.versions)
        return export


def write_bank(database: Database, wanted: BankExport, out: BinaryIO) -> Written:
    """Changes nothing in the store, until `Written.store` is called."""
    with database.read() as session:
        title = get_bank(session, wanted.bank_id).name
    approved: dict[str, tuple[int, int]] = {}
    doubted: list[str] = []

    def questions() -> Iterator[Question]:
        for stored in wanted.find(database):
            if stored.state == QuestionState.APPROVED:
                approved[stored.label] = (stored.id, stored.version)
            if has_doubted_key(stored):
                doubted.append(stored.label)
            yield stored.question

    result = write_questions(arrange(questions(), wanted.seed), out, wanted.format, title)
    if not result.written and not result.refused:
        with database.read() as session:
            raise InputError(_why_nothing(session, wanted))
    name_doubted(result, doubted)
    for refusal in result.refused:
        approved.pop(refusal.id, None)
    return Written(wanted, result, dict(approved.values()))


def _why_nothing(session: Session, wanted: BankExport) -> str:
    status = bank_status(session, wanted.bank_id)
    destination = f" as {FORMATS[wanted.format].label}" if wanted.only_new else ""
    message = f'The bank "{status.bank.name}" has no {wanted} to export{destination}.'
    if wanted.only_new and exports.list_exports(session, wanted.bank_id, limit=1).items:
        message += " Its earlier exports can be downloaded again."
    if (drafts := status.overall.counts[QuestionState.DRAFT]) and QuestionState.DRAFT not in wanted.states:
        message += f" Approve its {counted(drafts, 'draft')}, or export drafts too."
    return message


def name_doubted(result: WriteResult, doubted: Sequence[str]) -> None:
    refused = {refusal.id for refusal in result.refused}
    if held := [label for label in doubted if label not in refused]:
        doubt = f"The key may be wrong, or not the only right option, in {counted(len(held), 'question')}"
        result.notes.insert(0, f"{doubt}: {', '.join(held)}.")


def export_job(database: Database, job_id: int, out: BinaryIO, format: str, title: str) -> WriteResult:
    """Writes what a job has made so far, but for questions that review has turned down."""
    live = col(StoredQuestion.state).in_(LIVE_STATES)
    made = [
        each for batch in question_batches(database, QuestionFilter(job_id=job_id), live) for each in batch
    ]
    with database.read() as session:
        job = require(session, Job, job_id)
        completing = job.type == "complete"
        if in_chunks := completing or job.type in DATASET_TYPES:
            questions, made = completed_questions(session, job_id), []
        else:
            questions = [stored.question for stored in in_reading_order(session, job, made)]
    if not questions:
        raise InputError(f"Job {job_id} has no questions to export.")
    # Arranging puts numbers in order, whereas JSONL from `complete` promises the best distractor first.
    placed = questions if in_chunks and format == "jsonl" else arrange(questions, job.spec.get("seed", 0))
    result = write_questions(placed, out, format, title, unfinished=completing)
    name_doubted(result, [stored.label for stored in made if has_doubted_key(stored)])
    return result
