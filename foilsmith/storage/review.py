"""Changes to stored questions. Each names the version it was made on, and keeps that version."""

import secrets
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sqlalchemy import Index, func, insert, literal
from sqlmodel import Session, SQLModel, col, delete, select, update

from foilsmith.core.batching import batches
from foilsmith.core.errors import InputError
from foilsmith.core.findings import Finding
from foilsmith.core.jobs import MAX_ID
from foilsmith.core.letters import relettered
from foilsmith.core.options import MAX_OPTIONS
from foilsmith.core.questions import Flag, Question
from foilsmith.core.rad import RadVerdict
from foilsmith.core.repeats import fingerprint
from foilsmith.storage.banks import adjust_tallies
from foilsmith.storage.database import ROW_LOCK, Database, now, require
from foilsmith.storage.errors import ConflictError
from foilsmith.storage.questions import Scope, content_columns
from foilsmith.storage.search import BATCH, QuestionFilter, question_batches
from foilsmith.storage.tables import Bank, QuestionState, Revision, StoredQuestion, _owner

_KEPT = ("version", "state", "content", "flag_data")
_DOUBTS = ("second-key", "suspect-key")
_Tallies = dict[int | None, Counter[tuple[str, QuestionState]]]  # changes of counts, by bank


class BulkChange(SQLModel, table=True):
    """A question as it was before the last bulk action that changed it, so that the action can be undone."""

    __tablename__ = "bulk_change"
    __table_args__ = (Index(None, "bulk_id", "question_id"),)

    question_id: int = _owner("question", primary_key=True)
    bulk_id: str
    version: int
    state: str
    reason: str


@dataclass
class BulkResult:
    changed: int = 0
    conflicts: list[int] = field(default_factory=list)  # left alone: someone else changed them first
    passed_over: list[int] = field(default_factory=list)  # not approved: their keys are in doubt
    bulk_id: str | None = None  # for `undo_bulk`

    def add(self, other: "BulkResult") -> None:
        self.changed += other.changed
        self.conflicts += other.conflicts
        self.passed_over += other.passed_over
        self.bulk_id = self.bulk_id or other.bulk_id


def doubts_key(flags: Sequence[Flag]) -> bool:
    return any(flag.rule in _DOUBTS for flag in flags)


def has_doubted_key(stored: StoredQuestion) -> bool:
    """Whether a flag, RAD or students' results say that the key may be wrong, or not the only right one."""
    return (
        stored.verdict == RadVerdict.SUSPECT_KEY
        or stored.results_doubt_key
        or doubts_key(stored.flags)
        or stored.content["answer"] in stored.content.get("distractors", ())
    )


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
    kept = {name: getattr(StoredQuestion, name) for name in _KEPT}
    _copy(session, ids, Revision, kept, action=action, reason=reason, author=author, created_at=now(session))


def _copy(
    session: Session, ids: Sequence[int], table: type[SQLModel], columns: dict[str, Any], **values: object
) -> None:
    """Adds a row to `table` for each question, with these of its columns and these values."""
    columns = columns | {"question_id": StoredQuestion.id} | {name: literal(v) for name, v in values.items()}
    rows = select(*columns.values()).where(col(StoredQuestion.id).in_(ids)).order_by(col(StoredQuestion.id))
    session.exec(insert(table).from_select(list(columns), rows))


def _topic(stored: StoredQuestion) -> str:
    return stored.content.get("topic") or ""


def _flag_columns(flags: Sequence[Flag]) -> dict[str, object]:
    return {"flagged": bool(flags), "flag_data": [flag.model_dump() for flag in flags]}


def set_state(
    session: Session, question_id: int, version: int, state: QuestionState, author: str, reason: str = ""
) -> StoredQuestion:
    """Approves, rejects, retires or returns to draft."""
    stored = current_question(session, question_id, version)
    if stored.state != state:
        _move(session, [stored], state, author, reason)
    return stored


def set_states(
    session: Session,
    versions: Mapping[int, int],
    state: QuestionState,
    author: str,
    reason: str = "",
    *,
    include_doubted: bool = False,
) -> BulkResult:
    """`set_state` for each (question id, version). Approval passes over keys that are in doubt."""
    named = _locked(session, versions)
    current = [stored for stored in named if stored.version == versions[stored.id]]
    conflicts = [stored.id for stored in named if stored.version != versions[stored.id]]
    result = _move_in_bulk(session, current, state, author, reason, include_doubted, secrets.token_hex(6))
    result.conflicts = conflicts
    return result


def set_matching_states(
    database: Database,
    where: QuestionFilter,
    state: QuestionState,
    author: str,
    reason: str = "",
    *,
    include_doubted: bool = False,
) -> BulkResult:
    """`set_states` for all that a filter finds. Others can write while the next batch is read."""
    total, bulk_id = BulkResult(), secrets.token_hex(6)
    for batch in question_batches(database, where):
        with database.write() as session:
            total.add(_move_in_bulk(session, batch, state, author, reason, include_doubted, bulk_id))
    return total


def once_approved(session: Session, bulk_id: str) -> Sequence[StoredQuestion]:
    """A question of each bank in which undoing this action would bring back an approval."""
    firsts = select(func.min(StoredQuestion.id)).join(BulkChange).group_by(col(StoredQuestion.bank_id))
    firsts = firsts.where(BulkChange.bulk_id == bulk_id, BulkChange.state == QuestionState.APPROVED)
    return session.exec(select(StoredQuestion).where(col(StoredQuestion.id).in_(firsts))).all()


def undo_bulk(database: Database, scope: Scope, bulk_id: str, author: str) -> BulkResult:
    """Gives back the states and reasons that a bulk action replaced, but for questions changed since."""
    total = BulkResult()
    changed = select(BulkChange.question_id).where(BulkChange.bulk_id == bulk_id)
    with database.read() as session:
        ids = sorted(session.exec(changed))
    for batch in batches(ids, BATCH):
        with database.read() as session:
            query = select(StoredQuestion, BulkChange).join(BulkChange).where(BulkChange.bulk_id == bulk_id)
            rows = session.exec(query.where(col(BulkChange.question_id).in_(batch))).all()
        due = defaultdict(list)
        for stored, before in rows:
            if scope.bank_id not in (None, stored.bank_id) or scope.job_id not in (None, stored.job_id):
                continue
            if stored.version == before.version + 1:
                due[QuestionState(before.state), before.reason].append(stored)
            else:
                total.conflicts.append(stored.id)
        for (state, reason), seen in due.items():
            with database.write() as session:
                total.add(_move(session, seen, state, author, reason))
    if total == BulkResult():
        raise ConflictError("There is nothing to undo: the action is unknown here, or already undone.")
    return total


def _move_in_bulk(
    session: Session,
    seen: Sequence[StoredQuestion],
    state: QuestionState,
    author: str,
    reason: str,
    include_doubted: bool,
    bulk_id: str,
) -> BulkResult:
    due = {stored.id: stored for stored in seen if stored.state != state}
    careful = state == QuestionState.APPROVED and not include_doubted
    doubted = [number for number, stored in due.items() if careful and has_doubted_key(stored)]
    for number in doubted:
        del due[number]
    result = _move(session, list(due.values()), state, author, reason, bulk_id)
    return BulkResult(result.changed, result.conflicts, doubted, bulk_id if result.changed else None)


def _move(
    session: Session,
    seen: Sequence[StoredQuestion],
    state: QuestionState,
    author: str,
    reason: str,
    bulk_id: str | None = None,
) -> BulkResult:
    """Changes those that are still as they were seen. A statement for each would take many times as long."""
    by_id = {stored.id: stored for stored in seen}
    _lock_banks(session, by_id)
    query = select(StoredQuestion.id, StoredQuestion.version, StoredQuestion.bank_id)
    query = query.where(col(StoredQuestion.id).in_(by_id)).order_by(col(StoredQuestion.id))
    due = []
    tallies: _Tallies = defaultdict(Counter)
    for number, version, bank_id in session.exec(query.with_for_update(**ROW_LOCK)).all():
        if (stored := by_id[number]).version == version:
            due.append(number)
            tallies[bank_id][_topic(stored), stored.state] -= 1
            tallies[bank_id][_topic(stored), state] += 1
    _keep_versions(session, due, state, author, reason)
    session.exec(delete(BulkChange).where(col(BulkChange.question_id).in_(due)))
    if bulk_id:
        before = {name: getattr(StoredQuestion, name) for name in ("version", "state", "reason")}
        _copy(session, due, BulkChange, before, bulk_id=bulk_id)
    changes = {"state": state, "reason": reason, "version": StoredQuestion.version + 1}
    session.exec(update(StoredQuestion).where(col(StoredQuestion.id).in_(due)).values(changes))
    _adjust(session, tallies)
    return BulkResult(len(due), sorted(by_id.keys() - due))


def _adjust(session: Session, tallies: _Tallies) -> None:
    for bank_id, counts in tallies.items():
        if bank_id is not None:
            adjust_tallies(session, bank_id, counts)


class NewVersion(NamedTuple):
    stored: StoredQuestion  # read under its bank's lock
    question: Question
    flags: Sequence[Flag]  # what can be said against the new content
    state: QuestionState | None = None  # None keeps it, but an approved question with a new key is a draft


def edit_question(
    session: Session,
    question_id: int,
    version: int,
    edited: Question,
    author: str,
    flags: Sequence[Flag] = (),
    action: str = "edited",
    state: QuestionState | None = None,
) -> StoredQuestion:
    """Replaces the content but for its id. `flags` and `state` are as in `NewVersion`."""
    stored = current_question(session, question_id, version)
    options = [option.strip() for option in edited.options]
    if not edited.stem.strip() or len(options) < 2 or not all(options):
        raise InputError("A question needs a stem, a key and at least one distractor, none of them empty.")
    if len(set(options)) < len(options):
        raise InputError("Two of the options are the same.")
    if len(options) > MAX_OPTIONS:
        raise InputError(f"That makes {len(options)} options. A question can have {MAX_OPTIONS}, A to Z.")
    edited = without_leftovers(edited.model_copy(update={"id": stored.question.id}))
    if edited == stored.question:
        return (
            set_state(session, question_id, version, state, author)
            if state == QuestionState.APPROVED
            else stored
        )
    twins = select(StoredQuestion.label).where(
        Scope(stored.bank_id, stored.job_id).condition,
        StoredQuestion.fingerprint == fingerprint(edited),
        StoredQuestion.id != stored.id,
    )
    if twin := session.exec(twins).first():
        raise InputError(f"That would repeat question {twin}.")
    store_versions(session, [NewVersion(stored, edited, flags, state)], author, action)
    return stored


def without_leftovers(question: Question) -> Question:
    """Without spares that have become options, and without feedback on options that have gone."""
    options = question.options
    return question.model_copy(
        update={
            "spares": tuple(spare for spare in question.spares if spare not in options),
            "option_feedback": {
                text: why for text, why in question.option_feedback.items() if text in options
            },
        }
    )


def standing_flags(flags: Sequence[Flag], before: Question, after: Question) -> list[Flag]:
    """A verdict stands while the words that it judged do."""
    same_question = (before.stem, before.answer) == (after.stem, after.answer)
    return [flag for flag in flags if same_question and flag.option in (None, *after.options)]


def store_versions(session: Session, versions: Sequence[NewVersion], author: str, action: str) -> None:
    """Stores new content that has been checked, at most once for each question."""
    _keep_versions(session, [each.stored.id for each in versions], action, author)
    tallies: _Tallies = defaultdict(Counter)
    for stored, question, flags, state in versions:
        before = stored.question
        changes = content_columns(question) | _flag_columns(flags) | {"exported_at": None}
        if asked(question) != asked(before):
            changes |= {"verdict": None, "finding_data": None}
        if state is None and stored.state == QuestionState.APPROVED and _has_new_key(before, question):
            state = QuestionState.DRAFT
        if state not in (None, stored.state):
            changes |= {"state": state, "reason": ""}
        tallies[stored.bank_id][_topic(stored), stored.state] -= 1
        stored.sqlmodel_update(changes | {"version": stored.version + 1})
        tallies[stored.bank_id][_topic(stored), stored.state] += 1
    _adjust(session, tallies)


def _has_new_key(before: Question, after: Question) -> bool:
    """ "Both A and B" is another key once A is another option."""
    return after.answer != before.answer or after.answer in relettered(before, after)


def list_revisions(session: Session, question_id: int) -> Sequence[Revision]:
    """The newest first."""
    query = select(Revision).where(Revision.question_id == question_id)
    return session.exec(query.order_by(col(Revision.version).desc())).all()


def set_flags(session: Session, question_id: int, judged: Question, flags: Sequence[Flag]) -> None:
    """Records a judgement, unless the question has been edited since it was judged."""
    (stored,) = _locked(session, [question_id])
    if stored.question == judged:
        stored.sqlmodel_update(_flag_columns(flags))


def asked(question: Question) -> tuple[object, ...]:
    """All that an answerer is shown."""
    return question.stem, question.answer, sorted(question.distractors), question.passage


def set_finding(session: Session, question_id: int, judged: Question, finding: Finding) -> None:
    """Records RAD's verdict, unless what was asked has been edited since."""
    (stored,) = _locked(session, [question_id])
    if asked(stored.question) == asked(judged):
        stored.verdict, stored.finding_data = finding.verdict, finding.model_dump(mode="json")
