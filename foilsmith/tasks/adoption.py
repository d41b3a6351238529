"""Putting what a job made into a bank, where it can be reviewed and exported."""

from dataclasses import dataclass

from sqlmodel import Session

from foilsmith.core.jobs import DATASET_TYPES, OPEN_STATES
from foilsmith.core.wording import counted
from foilsmith.storage import adoption, banks
from foilsmith.storage.chunks import completed_questions
from foilsmith.storage.database import Database, require
from foilsmith.storage.errors import ConflictError
from foilsmith.storage.tables import Job
from foilsmith.tasks.exchange import import_questions

_FROM_FILES = ("complete", *DATASET_TYPES)  # their questions are kept with their chunks


@dataclass(frozen=True)
class Adopted:
    bank_id: int
    moved: int
    repeats: int
    unfinished: int = 0

    def __str__(self) -> str:
        repeats = f" The bank already had {self.repeats:,}." if self.repeats else ""
        unfinished = f" Left out {self.unfinished:,} without distractors." if self.unfinished else ""
        return f"Added {counted(self.moved, 'question')}.{repeats}{unfinished}"


def has_questions_to_add(session: Session, job: Job) -> bool:
    if job.state in OPEN_STATES:
        return False
    return job.done > 0 if job.type in _FROM_FILES else adoption.has_loose_questions(session, job.id)


def add_to_bank(database: Database, job_id: int, bank: int | str, author: str) -> Adopted:
    """`bank` is an id, or a name that may be new. A file's questions are imported as drafts."""
    with database.read() as session:
        job = require(session, Job, job_id)
        made = completed_questions(session, job_id) if job.type in _FROM_FILES else []
    usable = [question for question in made if question.distractors]
    adoption.require_ended(job)
    if made and not usable:
        raise ConflictError(f"No question of job {job_id} has a distractor, so none can join a bank.")
    with database.write() as session:
        require(session, Job, job_id, lock=True)  # before the bank
        bank_id = bank if isinstance(bank, int) else banks.ensure_bank(session, bank).id
        if not made:
            return Adopted(bank_id, *adoption.adopt_questions(session, job_id, bank_id))
    ids = {question.id for question in usable}  # a reader may have made them up, so they correct nothing
    repeats = import_questions(database, bank_id, usable, False, author, made_up_ids=ids).repeats
    return Adopted(bank_id, len(usable) - repeats, repeats, len(made) - len(usable))
