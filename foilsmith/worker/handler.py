"""What a job type implements, and what it is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from sqlmodel import Session

from foilsmith.core.answerers import AnswererRecipe
from foilsmith.core.answering import Answerer
from foilsmith.core.completion import DistractorPipeline
from foilsmith.core.documents import Document
from foilsmith.core.generation import Batch, Request
from foilsmith.core.questions import Flag, Question
from foilsmith.core.settings import Settings
from foilsmith.core.splits import Split
from foilsmith.core.training import Trainer
from foilsmith.storage.chunks import Claim, job_if_held
from foilsmith.storage.database import Database, now
from foilsmith.storage.folders import Folders
from foilsmith.storage.tables import Job


class Pipelines(Protocol):
    """Everything a handler needs models for."""

    @property
    def distractors(self) -> DistractorPipeline: ...

    def generate(
        self, documents: Sequence[Document], request: Request, checkpoint: Callable[[], None]
    ) -> Batch: ...

    def check_each(self, questions: Sequence[Question], sources: Sequence[Document]) -> list[list[Flag]]: ...

    def find_repeats(self, questions: Sequence[Question]) -> list[list[Flag]]: ...

    def answerer(self, folder: Path | None) -> Answerer:
        """The trained one in `folder`, or else the one that the settings name."""

    def answerer_trainer(self, base: str, split: Split, recipe: AnswererRecipe) -> Trainer: ...


@dataclass(frozen=True)
class Work:
    claim: Claim
    database: Database
    pipelines: Pipelines
    checkpoint: Callable[[], None]  # raises when the work should be dropped; call it often
    settings: Settings
    folders: Folders
    should_yield: Callable[[], bool]  # whether general work waits that no other worker is free for

    def store_part(self, store: Callable[[Session, Job], None]) -> None:
        """Commits a change before the chunk ends, if this attempt still holds it."""
        with self.database.write() as session:
            if job := job_if_held(session, self.claim):
                store(session, job)
                job.progressed_at = now(session)


@dataclass(frozen=True)
class Outcome:
    # Runs in the transaction that completes the chunk, and so exactly once. It may add chunks.
    store: Callable[[Session, Job], None]
    result: dict[str, Any] = field(default_factory=dict)  # kept with the chunk


class Handler(Protocol):
    def run(self, work: Work) -> Outcome:
        """Does a chunk's work, which may be repeated. It reads between model calls."""

    def conclude(self, session: Session, job: Job) -> None:
        """Called when no chunk is left. The job succeeds unless this adds more."""
