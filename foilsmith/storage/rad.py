"""Each question's result in a RAD job."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import func, insert
from sqlmodel import Session, col, select

from foilsmith.core.findings import Finding
from foilsmith.core.questions import Question
from foilsmith.core.rad import RadScore, RadSkip, RadVerdict
from foilsmith.storage.paging import PAGE_SIZE, Page, paginate
from foilsmith.storage.review import set_finding
from foilsmith.storage.tables import RadResult


class Entry(NamedTuple):
    question: Question
    question_id: int | None  # set for a bank's question
    learned: bool


class Cluster(NamedTuple):
    """Questions with one verdict whose keys have about the same probabilities."""

    verdict: RadVerdict
    closed_book: float
    open_book: float
    questions: int


def enter(session: Session, job_id: int, entries: Sequence[Entry]) -> Sequence[int]:
    """Makes a row for each, and returns their ids in order."""
    rows = [
        {
            "job_id": job_id,
            "question_id": entry.question_id,
            "content": entry.question.model_dump(mode="json", exclude_defaults=True),
            "learned": entry.learned,
        }
        for entry in entries
    ]
    session.connection().execute(insert(RadResult), rows)
    query = select(RadResult.id).where(RadResult.job_id == job_id)
    return session.exec(query.order_by(col(RadResult.id))).all()


def get_results(session: Session, ids: Sequence[int]) -> Sequence[RadResult]:
    return session.exec(select(RadResult).where(col(RadResult.id).in_(ids)).order_by(col(RadResult.id))).all()


def record(session: Session, results: Mapping[int, RadScore | RadSkip]) -> None:
    """A bank's question keeps its verdict too, unless the answerer had learned its key in training."""
    for row in get_results(session, list(results)):
        result = results[row.id]
        if isinstance(result, RadSkip):
            row.skipped = result.reason
            continue
        finding = Finding.of(result, row.job_id)
        row.score_data, row.verdict = result.model_dump(mode="json"), result.verdict
        row.closed_book, row.open_book = finding.closed_book, finding.open_book
        if row.question_id is not None and not row.learned:
            set_finding(session, row.question_id, row.question, finding)


def list_results(
    session: Session,
    job_id: int,
    verdict: RadVerdict | None = None,
    after: int | None = None,
    limit: int = PAGE_SIZE,
) -> Page[RadResult]:
    query = select(RadResult).where(RadResult.job_id == job_id)
    if verdict is not None:
        query = query.where(RadResult.verdict == verdict)
    return paginate(session, query, col(RadResult.id), after, limit)


def all_results(session: Session, job_id: int) -> Iterator[RadResult]:
    query = select(RadResult).where(RadResult.job_id == job_id).order_by(col(RadResult.id))
    return iter(session.exec(query.execution_options(yield_per=1000)))


def verdict_counts(session: Session, job_id: int) -> dict[RadVerdict, int]:
    query = select(RadResult.verdict, func.count()).where(RadResult.job_id == job_id)
    counts = dict(session.exec(query.group_by(col(RadResult.verdict))).all())
    return {verdict: counts.get(verdict, 0) for verdict in RadVerdict}


def clusters(session: Session, job_id: int, steps: int) -> list[Cluster]:
    """One for each verdict in each cell of a grid with `steps` to a side, at its questions' mean."""
    sides = col(RadResult.closed_book), col(RadResult.open_book)
    query = (
        select(RadResult.verdict, func.avg(sides[0]), func.avg(sides[1]), func.count())
        .where(RadResult.job_id == job_id, col(RadResult.verdict).is_not(None))
        .group_by(col(RadResult.verdict), *(func.round(side * steps) for side in sides))
    )
    return [Cluster._make(row) for row in session.exec(query)]
