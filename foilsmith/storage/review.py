"""Changes to stored questions. Each names the version it was made on, and keeps that version."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import bindparam, insert, literal
from sqlmodel import Session, col, select, update

from foilsmith.core.errors import InputError
from foilsmith.core.findings import Finding
from foilsmith.core.jobs import MAX_ID
from foilsmith.core.questions import Flag, Question
from foilsmith.core.repeats import fingerprint
from foilsmith.storage.banks import adjust_tallies
from foilsmith.storage.database import ROW_LOCK, Database, now, require
from foilsmith.storage.errors import ConflictError
from foilsmith.storage.questions import Scope, content_columns
from foilsmith.storage.search import QuestionFilter, question_batches
from foilsmith.storage.tables import Bank, QuestionState, Revision, StoredQuestion

_KEPT = ("version", "state", "content", "flag_data")


@dataclass
class BulkResult:
    changed: int = 0
    conflicts: list[int] = field(default_factory=list)  # left alone: someone else changed them first


def _lock_banks(session: Session, question_ids: Collection[int]) -> None:
    owners = select(StoredQuestion.bank_id).where(col(StoredQuestion.id).in_(question_ids))
    banks = select(Bank.id).where(col(Bank.id).in_(owners)).order_by(col(Bank.id))
    session.exec(banks.with_for_update(**ROW_LOCK)).all()


def _locked(session: Session, question_ids: Collection[int]) -> list[StoredQuestion]:
    """The questions as they are now, locked after their banks."""
    possible = [number for number in question_ids if 0 < number <= MAX_ID]
    _lock_banks(session, possible)
    named = col(StoredQuestion.id).in_(possible)
    query = select(StoredQuestion).where(named).order_by(col(StoredQuestion.id)).with_for_update(**ROW_LOCK)
    found = {stored.id: stored for stored in session.exec(query.execution_options(populate_existing=True))}
    return [found.get(number) or require(session, StoredQuestion, number) for number in question_ids]


def current_question(session: Session, question_id: int, version: int) -> StoredQuestion:
    """The question, locked, if this is still its version."""
    (stored,) = _locked(session, [question_id])
    if stored.version != version:
        history = list_revisions(session, question_id)
        who = history[0].author if history else "Someone else"
        raise ConflictError(f"{who} changed this question after you opened it. Your change was not saved.")
    return stored


def _keep_versions(session: Session, ids: Sequence[int], action: str, author: str, reason: str = "") -> None:
    """Copies the questions, as they are before a change, into their histories."""
    kept: dict[str, Any] = {name: getattr(StoredQuestion, name) for name in _KEPT}
    change = {"action": action, "reason": reason, "author": author, "created_at": now(session)}
    kept |= {"question_id": StoredQuestion.id} | {name: literal(value) for name, value in change.items()}
    rows = select(*kept.values()).where(col(StoredQuestion.id).in_(ids)).order_by(col(StoredQuestion.id))
    session.exec(insert(Revision).from_select(list(kept), rows))


def _topic(stored: StoredQuestion) -> str:
    return stored.content.get("topic") or ""


def _flag_columns(flags: Sequence[Flag]) -> dict[str, object]:
    return {"flagged": bool(flags), "flag_data": [flag.model_dump() for flag in flags]}


def set_state(
    session: Session, question_id: int, version: int, state: QuestionState, author: str, reason: str = ""
) -> StoredQuestion:
    """Approves, rejects, retires or returns to draft."""
    stored = current_question(session, question_id, version)
    set_states(session, {question_id: version}, state, author, reason)
    return stored


def set_states(
    session: Session, versions: Mapping[int, int], state: QuestionState, author: str, reason: str = ""
) -> BulkResult:
    """`set_state` for each (question id, version)."""
    named = _locked(session, versions)
    current = [stored for stored in named if stored.version == versions[stored.id]]
    due = [stored for stored in current if stored.state != state]
    conflicts = [stored.id for stored in named if stored.version != versions[stored.id]]
    return BulkResult(_move(session, due, state, author, reason).changed, conflicts)


def set_matching_states(
    database: Database, where: QuestionFilter, state: QuestionState, author: str, reason: str = ""
) -> BulkResult:
    """`set_state` for all that a filter finds. Others can write while the next batch is read."""
    total = BulkResult()
    for batch in question_batches(database, where):
        if due := [stored for stored in batch if stored.state != state]:
            with database.write() as session:
                result = _move(session, due, state, author, reason)
            total.changed += result.changed
            total.conflicts += result.conflicts
    return total


def _move(
    session: Session, seen: Sequence[StoredQuestion], state: QuestionState, author: str, reason: str
) -> BulkResult:
    """Changes those that are still as they were seen. A statement for each would take many times as long."""
    by_id = {stored.id: stored for stored in seen}
    _lock_banks(session, by_id)
    query = select(StoredQuestion.id, StoredQuestion.version, StoredQuestion.bank_id)
    query = query.where(col(StoredQuestion.id).in_(by_id)).order_by(col(StoredQuestion.id))
    due = []
    tallies: dict[int | None, Counter[tuple[str, QuestionState]]] = defaultdict(Counter)
    for number, version, bank_id in session.exec(query.with_for_update(**ROW_LOCK)).all():
        if (stored := by_id[number]).version == version:
            due.append(number)
            tallies[bank_id][_topic(stored), stored.state] -= 1
            tallies[bank_id][_topic(stored), state] += 1
    _keep_versions(session, due, state, author, reason)
    changes = {"state": state, "reason": reason, "version": StoredQuestion.version + 1}
    session.exec(update(StoredQuestion).where(col(StoredQuestion.id).in_(due)).values(changes))
    for bank_id, counts in tallies.items():
        if bank_id is not None:
            adjust_tallies(session, bank_id, counts)
    return BulkResult(len(due), sorted(by_id.keys() - due))


def edit_question(
    session: Session,
    question_id: int,
    version: int,
    edited: Question,
    author: str,
    flags: Sequence[Flag] = (),
    action: str = "edited",
) -> StoredQuestion:
    """Replaces the content but for its id. `flags` are what can be said against the new content."""
    stored = current_question(session, question_id, version)
    options = [option.strip() for option in edited.options]
    if not edited.stem.strip() or len(options) < 2 or not all(options):
        raise InputError("A question needs a stem, a key and at least one distractor, none of them empty.")
    if len(set(options)) < len(options):
        raise InputError("Two of the options are the same.")
    edited = edited.model_copy(
        update={
            "id": stored.label,
            "spares": tuple(spare for spare in edited.spares if spare not in options),
            "option_feedback": {text: why for text, why in edited.option_feedback.items() if text in options},
        }
    )
    if edited == stored.question:
        return stored
    twins = select(StoredQuestion.label).where(
        Scope(stored.bank_id, stored.job_id).condition,
        StoredQuestion.fingerprint == fingerprint(edited),
        StoredQuestion.id != stored.id,
    )
    if twin := session.exec(twins).first():
        raise InputError(f"That would repeat question {twin}.")
    changes = content_columns(edited) | _flag_columns(flags) | {"exported_at": None}
    if _asked(edited) != _asked(stored.question):
        changes |= {"verdict": None, "finding_data": None}
    _keep_versions(session, [question_id], action, author)
    counts = Counter({(_topic(stored), stored.state): -1})
    stored.sqlmodel_update(changes | {"version": version + 1})
    counts[_topic(stored), stored.state] += 1
    if stored.bank_id is not None:
        adjust_tallies(session, stored.bank_id, counts)
    return stored


def list_revisions(session: Session, question_id: int) -> Sequence[Revision]:
    """The newest first."""
    query = select(Revision).where(Revision.question_id == question_id)
    return session.exec(query.order_by(col(Revision.version).desc())).all()


def set_flags(session: Session, question_id: int, judged: Question, flags: Sequence[Flag]) -> None:
    """Records a judgement, unless the question has been edited since it was judged."""
    (stored,) = _locked(session, [question_id])
    if stored.question == judged:
        stored.sqlmodel_update(_flag_columns(flags))


def _asked(question: Question) -> tuple[object, ...]:
    """All that an answerer is shown."""
    return question.stem, question.answer, sorted(question.distractors), question.passage


def set_finding(session: Session, question_id: int, judged: Question, finding: Finding) -> None:
    """Records RAD's verdict, unless what was asked has been edited since."""
    (stored,) = _locked(session, [question_id])
    if _asked(stored.question) == _asked(judged):
        stored.verdict, stored.finding_data = finding.verdict, finding.model_dump(mode="json")


def mark_exported(session: Session, versions: Mapping[int, int]) -> None:
    """Marks each (question id, version). One that has changed meanwhile stays new."""
    statement = (
        update(StoredQuestion)
        .where(col(StoredQuestion.id) == bindparam("row"), col(StoredQuestion.version) == bindparam("seen"))
        .values(exported_at=now(session))
    )
    if versions:
        _lock_banks(session, [min(versions)])  # an export is of one bank
        rows = [{"row": row, "seen": seen} for row, seen in sorted(versions.items())]
        session.connection().execute(statement, rows)
