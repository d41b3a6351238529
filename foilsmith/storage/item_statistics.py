"""The figures and flags that students' answers give each version of a question."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from sqlalchemy import JSON, Double, UniqueConstraint
from sqlmodel import Field, Session, col, select, update

from foilsmith.core.item_statistics import ItemRule, ItemStatistics
from foilsmith.core.questions import Question
from foilsmith.core.repeats import fingerprint
from foilsmith.storage.tables import _NO_REUSE, Numbered, QuestionState, Revision, StoredQuestion, _owner

_ASKED = {"id", "passage", "stem", "answer", "distractors", "answer_index", "marked", "images"}


class ResultsFilter(StrEnum):
    """Questions by what results say of their present wording: any flag, or one."""

    FLAGGED = "flagged"
    SUSPECT_KEY = ItemRule.SUSPECT_KEY
    DEAD_DISTRACTOR = ItemRule.DEAD_DISTRACTOR
    LOW_DISCRIMINATION = ItemRule.LOW_DISCRIMINATION
    TOO_EASY = ItemRule.TOO_EASY
    TOO_HARD = ItemRule.TOO_HARD


class AnsweredVersion(Numbered, table=True):
    """A wording that students have answered. Versions that differ only in state or labels share one."""

    __tablename__ = "answered_version"
    __table_args__ = (UniqueConstraint("question_id", "fingerprint"), _NO_REUSE)

    bank_id: int = _owner("bank", index=True)
    question_id: int = _owner("question")
    version: int  # one of those with this wording
    fingerprint: str
    content: dict[str, Any] = Field(sa_type=JSON)  # what was asked; stored answers are places in its options
    statistics_data: dict[str, Any] | None = Field(default=None, sa_type=JSON)

    # Copied out of `statistics_data`, to be queried.
    difficulty: float | None = Field(default=None, sa_type=Double)
    rules: str = ""  # of its flags, with spaces between

    @property
    def question(self) -> Question:
        return Question.model_validate(self.content)

    @property
    def statistics(self) -> ItemStatistics | None:
        """From all of the bank's results."""
        return ItemStatistics.model_validate(self.statistics_data) if self.statistics_data else None


class Version(NamedTuple):
    question_id: int
    version: int
    question: Question


# Joins a question to the results of its present wording.
IS_CURRENT = (col(AnsweredVersion.question_id) == StoredQuestion.id) & (
    col(AnsweredVersion.fingerprint) == StoredQuestion.fingerprint
)


def bank_versions(session: Session, bank_id: int) -> list[Version]:
    """Every wording that the bank's questions have had, whatever their states."""
    in_bank = StoredQuestion.bank_id == bank_id
    present = select(StoredQuestion.id, StoredQuestion.version, StoredQuestion.content).where(in_bank)
    edited = select(Revision.question_id, Revision.version, Revision.content).join(StoredQuestion)
    edited = edited.where(in_bank, col(Revision.action).not_in(list(QuestionState)))
    return [
        Version(question_id, version, Question.model_validate(content))
        for query in (present, edited)
        for question_id, version, content in session.exec(query)
    ]


def answered_versions(session: Session, bank_id: int) -> Sequence[AnsweredVersion]:
    return session.exec(select(AnsweredVersion).where(AnsweredVersion.bank_id == bank_id)).all()


def ensure_answered(session: Session, bank_id: int, versions: Sequence[Version]) -> list[AnsweredVersion]:
    """The row of each, made if need be. The caller holds the bank's lock."""
    rows = {(row.question_id, row.fingerprint): row for row in answered_versions(session, bank_id)}
    found = []
    for question_id, version, question in versions:
        if (key := (question_id, fingerprint(question))) not in rows:
            content = question.model_dump(mode="json", include=_ASKED, exclude_defaults=True)
            rows[key] = AnsweredVersion(
                bank_id=bank_id, question_id=question_id, version=version, fingerprint=key[1], content=content
            )
            session.add(rows[key])
        found.append(rows[key])
    session.flush()
    return found


def set_figures(session: Session, bank_id: int, figures: dict[int, ItemStatistics]) -> None:
    """By the id of an `AnsweredVersion`. The bank's others have no answers left, and are deleted."""
    suspect: dict[int, list[str]] = defaultdict(list)
    changed = set()
    for row in answered_versions(session, bank_id):
        was_suspect = ItemRule.SUSPECT_KEY in row.rules
        if statistics := figures.get(row.id):
            row.statistics_data = statistics.model_dump(mode="json")
            row.difficulty = statistics.difficulty.value if statistics.difficulty else None
            row.rules = " ".join(sorted({flag.rule for flag in statistics.flags}))
        else:
            session.delete(row)
        if is_suspect := row.id in figures and ItemRule.SUSPECT_KEY in row.rules:
            suspect[row.question_id].append(row.fingerprint)
        if is_suspect != was_suspect:
            changed.add(row.question_id)
    for number in sorted(changed):
        marked = update(StoredQuestion).where(col(StoredQuestion.id) == number)
        session.exec(marked.values(suspect_fingerprints=suspect[number]))


def current_statistics(
    session: Session, bank_id: int, question_ids: Collection[int] | None = None
) -> dict[int, ItemStatistics]:
    """By question, for those whose present wording has results."""
    query = select(AnsweredVersion).join(StoredQuestion, IS_CURRENT).where(AnsweredVersion.bank_id == bank_id)
    if question_ids is not None:
        query = query.where(col(AnsweredVersion.question_id).in_(question_ids))
    return {row.question_id: figures for row in session.exec(query) if (figures := row.statistics)}


def measured_difficulties(session: Session, bank_id: int) -> dict[int, float]:
    """By question, for those whose present wording has one."""
    query = select(AnsweredVersion.question_id, AnsweredVersion.difficulty).join(StoredQuestion, IS_CURRENT)
    rows = session.exec(query.where(AnsweredVersion.bank_id == bank_id))
    return {number: difficulty for number, difficulty in rows if difficulty is not None}


def has_flags(session: Session, bank_id: int) -> bool:
    query = select(AnsweredVersion.id).where(AnsweredVersion.bank_id == bank_id, AnsweredVersion.rules != "")
    return session.exec(query.limit(1)).first() is not None


def flagged_by_results(rule: ItemRule | None) -> Any:
    """The condition that results flag a question's present wording, by this rule or else by any."""
    rules = col(AnsweredVersion.rules)
    return (
        select(AnsweredVersion.id).where(IS_CURRENT, rules.contains(rule) if rule else rules != "").exists()
    )


def current_version_ids(session: Session, bank_id: int) -> set[int]:
    query = select(AnsweredVersion.id).join(StoredQuestion, IS_CURRENT)
    return set(session.exec(query.where(AnsweredVersion.bank_id == bank_id)))
