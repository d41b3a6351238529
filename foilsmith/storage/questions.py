"""Adding questions, and the look-ups that keep repeats out."""

import hashlib
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, func, insert
from sqlmodel import Session, col, select

from foilsmith.core.jobs import MAX_NAME_LENGTH, parse_spec
from foilsmith.core.questions import Question
from foilsmith.core.repeats import answer_key, fingerprint
from foilsmith.storage.banks import adjust_tallies, topic_key
from foilsmith.storage.database import now, require
from foilsmith.storage.postgresql import indexable
from foilsmith.storage.search import search_text
from foilsmith.storage.sources import job_source_ids
from foilsmith.storage.tables import LIVE_STATES, Bank, Job, QuestionState, StoredQuestion

_LABEL_LENGTH = 12


@dataclass(frozen=True)
class Scope:
    """Where no question may repeat: the bank or, when there is none, the job."""

    bank_id: int | None
    job_id: int | None = None

    @property
    def condition(self) -> ColumnElement[bool]:
        if self.bank_id is None:
            return col(StoredQuestion.job_id) == self.job_id
        return col(StoredQuestion.bank_id) == self.bank_id


class NewQuestion:
    """A question made ready for storing. That takes time, so do it before the transaction begins."""

    def __init__(self, question: Question, source_id: int | None = None, block: int | None = None) -> None:
        self.fingerprint = fingerprint(question)
        # An id derived from the content, so that the same seed gives the same ids.
        self.question = question.model_copy(update={"id": question.id or self.fingerprint[:_LABEL_LENGTH]})
        place = {"source_id": source_id, "block": block, "first_fingerprint": self.fingerprint}
        self.columns: dict[str, Any] = place | content_columns(self.question)


def content_columns(question: Question) -> dict[str, Any]:
    """A question's content, and the columns that are derived from it."""
    return {
        "content": question.model_dump(mode="json", exclude_defaults=True),
        "label": indexable(question.id),
        "kind": question.kind,
        "topic_key": topic_key(question.topic),
        "fingerprint": fingerprint(question),
        "answer_key": answer_key(question.answer),
        "search_text": search_text(question),
    }


def _taken(session: Session, scope: Scope, column: Any, values: Collection[str]) -> set[str]:
    return set(session.exec(select(column).where(scope.condition, column.in_(values))))


def given_ids(session: Session, bank_id: int, ids: Collection[str]) -> list[tuple[str, StoredQuestion]]:
    """The questions that came with these ids, even those that were stored under longer ones."""
    in_bank, label = StoredQuestion.bank_id == bank_id, col(StoredQuestion.label)
    first = session.exec(select(StoredQuestion).where(in_bank, label.in_([*map(indexable, ids)]))).all()
    if not first:
        return []
    shortened = func.substr(label, 1, func.abs(func.length(label) - _LABEL_LENGTH - 1))
    longer = select(StoredQuestion.id).where(
        in_bank, label.like("%-" + "_" * _LABEL_LENGTH), shortened.in_([stored.label for stored in first])
    )
    others = session.exec(select(StoredQuestion).where(col(StoredQuestion.id).in_(longer)))
    return [(stored.content["id"], stored) for stored in first] + [
        (given, stored)
        for stored in sorted(others, key=lambda stored: stored.id)
        if (given := stored.label.removesuffix(f"-{stored.first_fingerprint[:_LABEL_LENGTH]}"))
        != stored.label
    ]


def held_fingerprints(session: Session, scope: Scope, prints: Collection[str]) -> set[str]:
    """Those that a question of the scope has now."""
    return _taken(session, scope, StoredQuestion.fingerprint, prints)


def add_questions(
    session: Session,
    scope: Scope,
    batch: Sequence[NewQuestion],
    *,
    state: QuestionState = QuestionState.DRAFT,
) -> list[Question]:
    """Stores those that the scope has never held, and returns them with their ids.

    Give it no more than a few thousand at once.
    """
    if scope.bank_id is not None:
        require(session, Bank, scope.bank_id, lock=True)
    prints = [new.fingerprint for new in batch]
    known = _taken(session, scope, StoredQuestion.first_fingerprint, prints)
    known |= held_fingerprints(session, scope, prints)
    labels = _taken(session, scope, StoredQuestion.label, {new.columns["label"] for new in batch})
    shared: dict[str, Any] = {"bank_id": scope.bank_id, "job_id": scope.job_id, "state": state}
    shared |= {"created_at": now(session), "flag_data": []}
    added: list[Question] = []
    rows = []
    for new in batch:
        if new.fingerprint in known:
            continue
        question, row = new.question, shared | new.columns
        if row["label"] in labels:
            longer = f"{question.id[:MAX_NAME_LENGTH]}-{new.fingerprint[:_LABEL_LENGTH]}"
            question = question.model_copy(update={"id": longer})
            row |= content_columns(question)
        known.add(new.fingerprint)
        labels.add(row["label"])
        added.append(question)
        rows.append(row)
    if rows:
        session.connection().execute(insert(StoredQuestion), rows)
    if scope.bank_id is not None:
        adjust_tallies(session, scope.bank_id, Counter((question.topic or "", state) for question in added))
    return added


def _questions(session: Session, *conditions: Any) -> list[Question]:
    rows = session.exec(select(StoredQuestion.id, StoredQuestion.content).where(*conditions))
    # Sorted here: an ORDER BY would tempt SQLite to walk the whole bank in id order.
    return [Question.model_validate(content) for _, content in sorted(rows, key=lambda row: row[0])]


def _approved(bank_id: int) -> tuple[Any, ...]:
    return StoredQuestion.bank_id == bank_id, StoredQuestion.state == QuestionState.APPROVED


def approved_questions(session: Session, bank_id: int) -> list[Question]:
    """As they stand, with reviewers' edits."""
    return _questions(session, *_approved(bank_id))


def live_questions(session: Session, bank_id: int) -> list[tuple[int, Question]]:
    """Drafts and approved questions with their ids, the oldest first."""
    query = select(StoredQuestion.id, StoredQuestion.content).where(
        StoredQuestion.bank_id == bank_id, col(StoredQuestion.state).in_(LIVE_STATES)
    )
    rows = session.exec(query.order_by(col(StoredQuestion.id)))
    return [(number, Question.model_validate(content)) for number, content in rows]


def approved_digest(session: Session, bank_id: int) -> str:
    """Changes whenever `approved_questions` does, and parses none of them."""
    rows = session.exec(select(StoredQuestion.id, StoredQuestion.version).where(*_approved(bank_id)))
    return hashlib.sha256(repr(sorted(map(tuple, rows))).encode()).hexdigest()[:24]


def with_answer_keys(session: Session, scope: Scope, keys: Sequence[str]) -> list[Question]:
    return _questions(session, scope.condition, col(StoredQuestion.answer_key).in_(set(keys)))


def from_blocks(session: Session, scope: Scope, source_id: int, start: int, stop: int) -> list[Question]:
    """The questions, in any state, whose evidence lies in these blocks of a source."""
    return _questions(session, *_citing(scope, source_id, start, stop))


def _citing(scope: Scope, source_id: int, start: int, stop: int) -> tuple[Any, ...]:
    return (
        scope.condition,
        StoredQuestion.source_id == source_id,
        col(StoredQuestion.block).between(start, stop - 1),
    )


def newest_id(session: Session, scope: Scope) -> int:
    return session.exec(select(func.max(StoredQuestion.id)).where(scope.condition)).one() or 0


def added_since(session: Session, scope: Scope, question_id: int, *, own: bool = True) -> list[Question]:
    """`own` is whether those of the scope's job count too."""
    others = [] if own else [col(StoredQuestion.job_id).is_distinct_from(scope.job_id)]
    return _questions(session, scope.condition, StoredQuestion.id > question_id, *others)


def in_reading_order(session: Session, job: Job, made: Sequence[StoredQuestion]) -> list[StoredQuestion]:
    """A job's questions as its text runs. That mixes the kinds, and no timing of workers affects it."""
    source_ids = job_source_ids(session, parse_spec(job.spec))
    ranks: dict[int | None, int] = {source_id: rank for rank, source_id in enumerate(source_ids)}

    def place(stored: StoredQuestion) -> tuple[int, int, str]:
        return ranks.get(stored.source_id, len(ranks)), stored.block or 0, stored.first_fingerprint

    return sorted(made, key=place)
