"""The jobs that redo a question."""

from sqlmodel import Session, col, select

from foilsmith.storage.tables import Job, Revision, StoredQuestion


def latest_rewrite(session: Session, stored: StoredQuestion) -> Job | None:
    """The last that was asked for, unless the question has changed since it ended."""
    query = select(Job).where(
        Job.bank_id == stored.bank_id,
        Job.type == "rewrite",
        col(Job.spec)["question_id"].as_integer() == stored.id,
    )
    job = session.exec(query.order_by(col(Job.id).desc()).limit(1)).first()
    if job is None or job.finished_at is None:
        return job
    changes = select(Revision.id).where(
        Revision.question_id == stored.id, Revision.created_at > job.finished_at
    )
    return None if session.exec(changes).first() else job
