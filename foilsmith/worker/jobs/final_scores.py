"""How an evaluation ends."""

from sqlmodel import Session

from foilsmith.storage import chunks
from foilsmith.storage.jobs import list_scores
from foilsmith.storage.tables import Job

SCORING_CHUNK = {"sum_up": True}


def add_scoring_chunk(session: Session, job: Job) -> None:
    """A chunk of its own, because bootstrapping takes too long for a transaction."""
    if not list_scores(session, job.id):
        chunks.add_chunk(session, job.id, 0, SCORING_CHUNK)
