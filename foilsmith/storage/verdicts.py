"""What a bank's reviewers made of the local model's drafts."""

from sqlmodel import Session, col, select

from foilsmith.storage.tables import QuestionState, StoredQuestion

_NEWEST = 2000


def reviewed_features(session: Session, bank_id: int, prompt: str) -> list[tuple[dict[str, float], bool]]:
    """The ranker's features of each, and whether it was approved as it was first written.

    Those of another `prompt` are left out: their features mean other things.
    """
    query = select(
        StoredQuestion.content,
        StoredQuestion.state,
        col(StoredQuestion.fingerprint) == col(StoredQuestion.first_fingerprint),
    ).where(
        StoredQuestion.bank_id == bank_id,
        col(StoredQuestion.source_id).is_not(None),
        col(StoredQuestion.state).in_([QuestionState.APPROVED, QuestionState.REJECTED]),
    )
    rows = session.exec(query.order_by(col(StoredQuestion.id).desc()).limit(_NEWEST))
    return [
        (provenance["features"], state == QuestionState.APPROVED and bool(unedited))
        for content, state, unedited in rows
        if (provenance := content.get("provenance") or {}).get("features")
        and provenance.get("prompt") == prompt
    ]
