"""The tables. Times are seconds since the epoch by the database's clock.

Change one only together with a migration; see docs/contributing.md.
"""

from foilsmith.storage.tables.banks import Bank, BankSource, Tally, TopicTarget
from foilsmith.storage.tables.base import _NO_REUSE, Numbered, _choice, _owner
from foilsmith.storage.tables.jobs import Chunk, Job, RadResult, Schedule, Score, StoredRejection, Worker
from foilsmith.storage.tables.models import (
    FolderPiece,
    ModelVersion,
    StoredFolder,
    StoreIdentity,
    TrainedModel,
)
from foilsmith.storage.tables.questions import LIVE_STATES, QuestionState, Revision, StoredQuestion, Wording
from foilsmith.storage.tables.uploads import QuestionSet, Source, SourceText, StoredText, Upload

__all__ = [
    "LIVE_STATES",
    "_NO_REUSE",
    "Bank",
    "BankSource",
    "Chunk",
    "FolderPiece",
    "Job",
    "ModelVersion",
    "Numbered",
    "QuestionSet",
    "QuestionState",
    "RadResult",
    "Revision",
    "Schedule",
    "Score",
    "Source",
    "SourceText",
    "StoreIdentity",
    "StoredFolder",
    "StoredQuestion",
    "StoredRejection",
    "StoredText",
    "Tally",
    "TopicTarget",
    "TrainedModel",
    "Upload",
    "Wording",
    "Worker",
    "_choice",
    "_owner",
]
