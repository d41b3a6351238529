"""Banks, their targets and their counts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from sqlmodel import Session, col, delete, select, update

from foilsmith.core.errors import InputError
from foilsmith.core.jobs import MAX_COUNT, MAX_NAME_LENGTH, JobState
from foilsmith.core.wording import name_key
from foilsmith.storage import uploads
from foilsmith.storage.accounts import acting
from foilsmith.storage.database import ROW_LOCK, advisory_lock, mark_erased, now, require
from foilsmith.storage.errors import ConflictError, NotFoundError
from foilsmith.storage.members import Right, set_member
from foilsmith.storage.permissions import may
from foilsmith.storage.postgresql import indexable, storable
from foilsmith.storage.tables import (
    LIVE_STATES,
    Bank,
    Job,
    ModelVersion,
    QuestionState,
    Schedule,
    StoredQuestion,
    Tally,
    TopicTarget,
    TrainedModel,
)

MAX_TARGET = 10 * MAX_COUNT


@dataclass
class Stock:
    """The questions of a bank, or of one of its topics, against the target."""

    topic: str = ""
    target: int | None = None
    counts: dict[QuestionState, int] = field(default_factory=lambda: dict.fromkeys(QuestionState, 0))

    @property
    def live(self) -> int:
        return sum(self.counts[state] for state in LIVE_STATES)

    @property
    def missing(self) -> int:
        return max(0, (self.target or 0) - self.live)


@dataclass(frozen=True)
class BankStatus:
    bank: Bank
    overall: Stock
    topics: list[Stock]  # those with a target first; "" holds the questions with no topic

    @property
    def missing(self) -> int:
        """How many questions a replenish job would make."""
        return max(self.overall.missing, sum(topic.missing for topic in self.topics))


def _name(text: str, what: str) -> str:
    name = " ".join(text.split())
    if not 0 < len(name) <= MAX_NAME_LENGTH or "\0" in name:
        raise InputError(f"A {what} must be 1 to {MAX_NAME_LENGTH} characters of text.")
    return name


def topic_key(topic: str | None) -> str:
    return name_key(indexable(topic or ""))


def find_bank(session: Session, name: str) -> Bank | None:
    """Letter case does not matter, so `--bank biology` never starts a second "Biology"."""
    wanted = _name(name, "bank's name").casefold()
    return next((bank for bank in list_banks(session) if bank.name.casefold() == wanted), None)


def bank_named(session: Session, name: str) -> Bank:
    bank = find_bank(session, name)
    if bank is None:
        raise NotFoundError(f'There is no bank named "{name}".')
    return bank


def get_bank(session: Session, bank_id: int) -> Bank:
    return require(session, Bank, bank_id)


def list_banks(session: Session) -> Sequence[Bank]:
    return session.exec(select(Bank).order_by(Bank.name)).all()


def create_bank(session: Session, name: str) -> Bank:
    """One that a signed-in person makes is private to them. One made at the command line is shared."""
    maker = acting(session)
    bank = Bank(name=_free_name(session, name), shared=maker is None, created_at=now(session))
    session.add(bank)
    session.flush()
    if maker:
        set_member(session, bank.id, maker, Right.APPROVE)
    return bank


def ensure_bank(session: Session, name: str) -> Bank:
    advisory_lock(session)
    bank, account = find_bank(session, name), acting(session)
    if bank and account and not may(session, account, Right.EDIT, Bank, bank.id):
        raise ConflictError(f'The name "{name}" is taken by a bank that you may not edit.')
    return bank or create_bank(session, name)


def rename_bank(session: Session, bank_id: int, name: str) -> Bank:
    advisory_lock(session)
    bank = require(session, Bank, bank_id, lock=True)
    bank.name = _free_name(session, name, but_for=bank)
    return bank


def _free_name(session: Session, name: str, but_for: Bank | None = None) -> str:
    advisory_lock(session)
    if (holder := find_bank(session, name)) and holder is not but_for:
        raise ConflictError(f'A bank named "{holder.name}" exists already.')
    return _name(name, "bank's name")


def delete_bank(session: Session, bank_id: int) -> None:
    """Deletes its questions, jobs and schedules too, and the uploads that nothing else uses."""
    get_bank(session, bank_id)
    makers = select(StoredQuestion.job_id).where(StoredQuestion.bank_id == bank_id)
    elsewhere = select(StoredQuestion.id).where(
        StoredQuestion.job_id == Job.id, col(StoredQuestion.bank_id).is_distinct_from(bank_id)
    )
    # A job that had no bank is this one's too, once all that it made has been moved here.
    adopted = col(Job.id).in_(makers) & (col(Job.state) == JobState.SUCCEEDED) & ~elsewhere.exists()
    # In the order in which sweepers and workers lock them.
    schedules = select(Schedule.id).where(Schedule.bank_id == bank_id).order_by(col(Schedule.id))
    session.exec(schedules.with_for_update(**ROW_LOCK)).all()
    owned = (col(Job.bank_id) == bank_id) | adopted
    session.exec(select(Job.id).where(owned).order_by(col(Job.id)).with_for_update(**ROW_LOCK)).all()
    advisory_lock(session)
    _release_models(session, require(session, Bank, bank_id, lock=True))
    session.exec(delete(Job).where(adopted))
    session.exec(delete(Bank).where(col(Bank.id) == bank_id))
    mark_erased(session, questions=True)
    uploads.delete_unused(session)


def _release_models(session: Session, bank: Bank) -> None:
    """Models outlive the bank that they learnt from. A private bank's go to whoever trained them."""
    for version in session.exec(select(ModelVersion).where(ModelVersion.bank_id == bank.id)).all():
        version.bank_id = None
        if not bank.shared:
            unowned = col(TrainedModel.id) == version.model_id, col(TrainedModel.owner).is_(None)
            session.exec(update(TrainedModel).where(*unowned).values(owner=version.author))


def set_target(session: Session, bank_id: int, target: int | None, topic: str | None = None) -> None:
    """Sets the overall target, or a topic's. None or 0 removes it."""
    bank = require(session, Bank, bank_id, lock=True)
    if not 0 <= (target or 0) <= MAX_TARGET:
        raise InputError(f"A target must be between 0 and {MAX_TARGET:,}.")
    if topic is None:
        bank.target = target or None
        return
    topic = _name(topic, "topic")
    for earlier in _topic_targets(session, bank_id):
        if topic_key(earlier.topic) == topic_key(topic):
            session.delete(earlier)
    session.flush()
    if target:
        session.add(TopicTarget(bank_id=bank_id, topic=topic, target=target))


def _topic_targets(session: Session, bank_id: int) -> Sequence[TopicTarget]:
    return session.exec(select(TopicTarget).where(TopicTarget.bank_id == bank_id)).all()


def bank_status(session: Session, bank_id: int) -> BankStatus:
    bank = get_bank(session, bank_id)
    overall = Stock(target=bank.target)
    topics = {topic_key(row.topic): Stock(row.topic, row.target) for row in _topic_targets(session, bank_id)}
    tallies = select(Tally.topic, Tally.state, Tally.questions).where(Tally.bank_id == bank_id)
    for topic, state, questions in session.exec(tallies.where(Tally.questions > 0).order_by(Tally.topic)):
        for stock in (overall, topics.setdefault(topic_key(topic), Stock(topic))):
            stock.counts[QuestionState(state)] += questions
    ordered = sorted(topics.values(), key=lambda stock: (stock.target is None, topic_key(stock.topic)))
    return BankStatus(bank, overall, ordered)


def adjust_tallies(session: Session, bank_id: int, changes: Mapping[tuple[str, QuestionState], int]) -> None:
    """Adds to the counts by (topic, state). The caller holds the bank's lock."""
    pending: Counter[tuple[str, QuestionState]] = Counter()
    for (topic, state), count in changes.items():
        pending[storable(indexable(topic)), state] += count  # as it will be read back
    topics = {topic for topic, _ in pending}
    for tally in session.exec(select(Tally).where(Tally.bank_id == bank_id, col(Tally.topic).in_(topics))):
        tally.questions += pending.pop((tally.topic, tally.state), 0)
    session.add_all(
        Tally(bank_id=bank_id, topic=topic, state=state, questions=count)
        for (topic, state), count in pending.items()
    )
