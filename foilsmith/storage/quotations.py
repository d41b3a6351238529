"""Taking a document's sentences out of the proposals, flags, rejections and RAD results that outlive it."""

import re
from collections.abc import Iterator
from typing import Any

from sqlalchemy import Text, cast
from sqlmodel import Session, col, delete, select, update

from foilsmith.core.documents import Document
from foilsmith.core.jobs.references import ids_in
from foilsmith.core.questions import Evidence
from foilsmith.core.rad import RadVerdict
from foilsmith.storage.database import ROW_LOCK
from foilsmith.storage.paging import paginate
from foilsmith.storage.proposals import Proposal, ProposalState
from foilsmith.storage.tables import (
    Chunk,
    Job,
    RadResult,
    Revision,
    Source,
    SourceText,
    StoredQuestion,
    StoredRejection,
)

_BATCH = 1000
_QUOTED = re.compile(r"(?<=\(“).+(?=”\))", re.DOTALL)  # how a flag's message cites a sentence
_FORGOTTEN = Evidence(text="").model_dump()  # the verdict had grounds, and stands


def forget_source(session: Session, source_id: int) -> None:
    """For a source that this transaction is about to delete."""
    name = session.exec(select(Source.name).where(Source.id == source_id)).one()
    saved = session.exec(select(SourceText.document).where(SourceText.source_id == source_id)).one()
    text = " ".join(block.text for block in Document.model_validate_json(saved).blocks)
    _forget_in_proposals(session, source_id)
    _forget_in_findings(session, name, text)
    _forget_in_flags(session, text)
    _forget_drafts(session, source_id)
    for job_id, plan in session.exec(select(Job.id, Job.plan).where(Job.type == "evaluate-rad")).all():
        if source_id in plan.get("source_ids", ()):
            _forget_in_report(session, job_id, name)


def _forget_in_proposals(session: Session, source_id: int) -> None:
    """The next heal job makes an open one anew. A decided one is kept, so that it is not made again."""
    citing = col(Proposal.source_id) == source_id
    session.exec(delete(Proposal).where(citing, col(Proposal.state) == ProposalState.OPEN))
    session.exec(update(Proposal).where(citing).values(content=None, source_id=None, block=None))


def _forget_in_findings(session: Session, name: str, text: str) -> None:
    """Their job may have gone, so they are known by what they quote."""
    query = select(StoredQuestion).where(
        StoredQuestion.verdict == RadVerdict.SUSPECT_KEY,
        col(StoredQuestion.finding_data)[("grounds", "source")].as_string() == name,
    )
    for stored in session.exec(query.order_by(col(StoredQuestion.id)).with_for_update(**ROW_LOCK)).all():
        if stored.finding_data and stored.finding_data["grounds"]["text"] in text:
            stored.finding_data = stored.finding_data | {"grounds": _FORGOTTEN}


def _forget_in_flags(session: Session, text: str) -> None:
    """Those of questions, of their earlier versions and of check jobs. Each stands without its quotation."""

    def without(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(without, value))
        if not isinstance(value, dict):
            return value
        if {"rule", "message"} <= value.keys():
            return value | {
                "message": _QUOTED.sub(lambda at: "…" if at[0] in text else at[0], value["message"])
            }
        return {name: without(part) for name, part in value.items()}

    holders: list[tuple[Any, str]] = [
        (StoredQuestion, "flag_data"),
        (Revision, "flag_data"),
        (Chunk, "result"),
    ]
    for table, field in holders:
        quoting = select(table).where(cast(getattr(table, field), Text).contains("(“"))
        for row in session.exec(quoting.order_by(table.id).with_for_update(**ROW_LOCK)).all():
            setattr(row, field, without(getattr(row, field)))


def _forget_drafts(session: Session, source_id: int) -> None:
    """Those that a bank's finished jobs wrote from the source and turned down. Their counts stay."""
    for job in session.exec(select(Job).where(col(Job.type).in_(("generate", "replenish")))).all():
        if source_id in ids_in(job.plan)["source_ids"]:
            session.exec(delete(StoredRejection).where(col(StoredRejection.job_id) == job.id))
            session.exec(update(Chunk).where(col(Chunk.job_id) == job.id).values(payload={}, result={}))
            job.plan = {name: part for name, part in job.plan.items() if name != "failed"}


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
