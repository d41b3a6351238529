"""Taking a document's sentences out of the proposals and RAD results that outlive it."""

from collections.abc import Iterator
from typing import Any

from sqlmodel import Session, col, delete, select, update

from foilsmith.core.documents import Document
from foilsmith.core.questions import Evidence
from foilsmith.core.rad import RadVerdict
from foilsmith.storage.database import ROW_LOCK
from foilsmith.storage.paging import paginate
from foilsmith.storage.proposals import Proposal, ProposalState
from foilsmith.storage.tables import Job, RadResult, Source, SourceText, StoredQuestion

_BATCH = 1000
_FORGOTTEN = Evidence(text="").model_dump()  # the verdict had grounds, and stands


def forget_source(session: Session, source_id: int) -> None:
    """For a source that this transaction is about to delete."""
    name = session.exec(select(Source.name).where(Source.id == source_id)).one()
    _forget_in_proposals(session, source_id)
    _forget_in_findings(session, source_id, name)
    for job_id, plan in session.exec(select(Job.id, Job.plan).where(Job.type == "evaluate-rad")).all():
        if source_id in plan.get("source_ids", ()):
            _forget_in_report(session, job_id, name)


def _forget_in_proposals(session: Session, source_id: int) -> None:
    """The next heal job makes an open one anew. A decided one is kept, so that it is not made again."""
    citing = col(Proposal.source_id) == source_id
    session.exec(delete(Proposal).where(citing, col(Proposal.state) == ProposalState.OPEN))
    session.exec(update(Proposal).where(citing).values(content=None, source_id=None, block=None))


def _forget_in_findings(session: Session, source_id: int, name: str) -> None:
    """Their job may have gone, so they are known by what they quote."""
    query = select(StoredQuestion).where(
        StoredQuestion.verdict == RadVerdict.SUSPECT_KEY,
        col(StoredQuestion.finding_data)[("grounds", "source")].as_string() == name,
    )
    if not (citing := session.exec(query.order_by(col(StoredQuestion.id)).with_for_update(**ROW_LOCK)).all()):
        return
    saved = session.exec(select(SourceText.document).where(SourceText.source_id == source_id)).one()
    text = " ".join(block.text for block in Document.model_validate_json(saved).blocks)
    for stored in citing:
        if stored.finding_data and stored.finding_data["grounds"]["text"] in text:
            stored.finding_data = stored.finding_data | {"grounds": _FORGOTTEN}


def _forget_in_report(session: Session, job_id: int, name: str) -> None:
    for row in _results(session, job_id):
        if not (score := row.score_data):
            continue
        changes: dict[str, Any] = {"references": [r for r in score["references"] if r["source"] != name]}
        if score["grounds"] and score["grounds"]["source"] == name:
            changes["grounds"] = _FORGOTTEN
        row.score_data = score | changes


def _results(session: Session, job_id: int) -> Iterator[RadResult]:
    query, after = select(RadResult).where(RadResult.job_id == job_id), None
    while True:
        page = paginate(session, query, col(RadResult.id), after, _BATCH)
        yield from page.items
        if (after := page.next_cursor) is None:
            return
