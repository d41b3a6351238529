"""Importing rows that may be corrections of a bank's questions."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import Generic, TypeVar

from sqlmodel import Session, col, select

from foilsmith.core.notation import as_marked
from foilsmith.core.options import is_catch_all
from foilsmith.core.questions import Kind, Question
from foilsmith.core.repeats import answer_key, fingerprint
from foilsmith.core.wording import name_key
from foilsmith.storage import review
from foilsmith.storage.database import require
from foilsmith.storage.questions import NewQuestion, Scope, add_questions, given_ids, held_fingerprints
from foilsmith.storage.tables import LIVE_STATES, Bank, QuestionState, Revision, StoredQuestion

Holder = TypeVar("Holder")

_ACTION = "imported"
_ASKED = ("passage", "stem", "answer", "distractors", "answer_index", "shuffle")
_DETAILS = ("feedback", "topic", "topic_path", "level", "objective", "difficulty", "points", "tags")
_STOCK_OPTIONS = ("true", "false", "yes", "no")
_REWORDED = 0.8  # the likeness above which a stem with stock options is still the same stem


@dataclass
class ImportedBatch:
    added: list[Question] = field(default_factory=list)
    revised: list[str] = field(default_factory=list)  # the ids of the questions that got a new version
    reopened: list[str] = field(default_factory=list)  # those of them that were approved, and are now drafts


def import_batch(
    session: Session,
    bank_id: int,
    batch: Sequence[NewQuestion],
    author: str,
    *,
    approve: bool = False,
    may_approve: bool = True,
    made_up_ids: Container[str] = (),
) -> ImportedBatch:
    """A row with a question's id, and its stem or most of its options, is its new version. Others are added.

    Unless the author `may_approve`, any change makes an approved question a draft. `made_up_ids` are those
    that the reader gave to rows that had none. Give it no more than a few thousand rows at once.
    """
    require(session, Bank, bank_id, lock=True)
    result = ImportedBatch()
    explicit = [new.question.id for new in batch if new.question.id not in made_up_ids]
    for run in _runs(batch, Counter(explicit)):
        rows = _without_copies(session, bank_id, run)
        known: _Namesakes[StoredQuestion] = _Namesakes()
        for given, stored in given_ids(
            session, bank_id, {new.question.id for new in rows}.intersection(explicit)
        ):
            known.add(given, stored.question, stored)
        fresh, corrections = [], {}
        for new in rows:
            if (found := known.find(new.question)) and found.id not in corrections:
                corrections[found.id] = found, new.question
            else:
                fresh.append(new)
        versions = list(_new_versions(session, bank_id, list(corrections.values()), approve))
        if not may_approve:
            versions = [
                each._replace(state=QuestionState.DRAFT) if each.stored.state in LIVE_STATES else each
                for each in versions
            ]
        approved = [each.stored for each in versions if each.stored.state == QuestionState.APPROVED]
        review.store_versions(session, versions, author, _ACTION)
        result.revised += [each.stored.label for each in versions]
        result.reopened += [stored.label for stored in approved if stored.state == QuestionState.DRAFT]
        state = QuestionState.APPROVED if approve else QuestionState.DRAFT
        result.added += add_questions(session, Scope(bank_id), fresh, state=state)
    return result


def _without_copies(session: Session, bank_id: int, rows: Sequence[NewQuestion]) -> list[NewQuestion]:
    """Most rows of a file that is imported again are just as they are stored, which is quick to see."""
    labels = {new.columns["label"] for new in rows}
    query = select(StoredQuestion.label, StoredQuestion.content).where(
        StoredQuestion.bank_id == bank_id, col(StoredQuestion.label).in_(labels)
    )
    contents = dict(session.exec(query).all())
    return [new for new in rows if contents.get(new.columns["label"]) != new.columns["content"]]


class _Namesakes(Generic[Holder]):
    """Finds the question that a row is a version of, among those with its id."""

    def __init__(self) -> None:
        self._questions: list[tuple[Question, Holder]] = []
        self._places: dict[str, dict[object, list[int]]] = {}  # by id, then by stem or option

    def add(self, given_id: str, question: Question, holder: Holder) -> None:
        places = self._places.setdefault(given_id, defaultdict(list))
        for part in (_stem(question), *_options(question)):
            places[part].append(len(self._questions))
        self._questions.append((question, holder))

    def find(self, row: Question) -> Holder | None:
        if (places := self._places.get(row.id)) is None:
            return None
        same_stem = set(places[_stem(row)])
        shared = Counter(place for option in _options(row) for place in places[option])
        matches = [place for place in shared if _shares_most(self._questions[place][0], row, shared[place])]

        def likeness(place: int) -> tuple[bool, int, bool, int]:
            return place in same_stem, shared[place], self._questions[place][0].answer == row.answer, -place

        best = max([*same_stem, *matches], key=likeness, default=None)
        return None if best is None else self._questions[best][1]


def _stem(question: Question) -> tuple[str, str]:
    return name_key(question.passage or ""), name_key(question.stem)


def _options(question: Question) -> set[str]:
    return {answer_key(option) for option in question.options}


def _shares_most(known: Question, row: Question, shared: int) -> bool:
    if 2 * shared <= max(len(known.options), len(row.options)):
        return False
    if all(map(_is_stock, _options(known) & _options(row))):
        return SequenceMatcher(None, known.stem[:2000], row.stem[:2000]).ratio() >= _REWORDED
    return True


def _is_stock(option: str) -> bool:
    """Unrelated questions have these in common too: true and false, or small counts."""
    return option in _STOCK_OPTIONS or (option.isdecimal() and len(option) <= 2) or is_catch_all(option)


def _runs(batch: Sequence[NewQuestion], uses: Counter[str]) -> Iterator[Sequence[NewQuestion]]:
    """Cuts a batch before each row that corrects an earlier one, which must be stored first."""
    earlier: _Namesakes[NewQuestion] = _Namesakes()
    start = 0
    for place, new in enumerate(batch):
        if uses[new.question.id] > 1:
            if (found := earlier.find(new.question)) and found.question != new.question:
                yield batch[start:place]
                earlier, start = _Namesakes(), place
            earlier.add(new.question.id, new.question, new)
    yield batch[start:]


def _new_versions(
    session: Session, bank_id: int, rows: Sequence[tuple[StoredQuestion, Question]], approve: bool
) -> Iterator[review.NewVersion]:
    changed = [(stored, row, after) for stored, row in rows if (after := _corrected(stored.question, row))]
    ids = [stored.id for stored, _, _ in changed]
    held = held_fingerprints(session, Scope(bank_id), [fingerprint(after) for _, _, after in changed])
    edited_away: dict[int, list[Question]] = defaultdict(list)
    edits = select(Revision).where(col(Revision.action).not_in([_ACTION, *QuestionState]))
    for revision in session.exec(edits.where(col(Revision.question_id).in_(ids))):
        edited_away[revision.question_id].append(revision.question)
    for stored, row, after in changed:
        if not all(_corrected(earlier, row) for earlier in edited_away[stored.id]):
            continue  # an old file does not undo what reviewers have mended since
        identity = fingerprint(after)
        asks_anew = identity != stored.fingerprint
        if asks_anew and identity in held:
            continue  # it repeats another question
        held.add(identity)
        flags = review.standing_flags(stored.flags, stored.question, after)
        doubted = review.doubts_key(flags) if asks_anew else review.has_doubted_key(stored)
        state = None
        if asks_anew or stored.state in LIVE_STATES:  # a new topic revives no rejected question
            if approve and not doubted:
                state = QuestionState.APPROVED
            elif stored.state not in LIVE_STATES:
                state = QuestionState.DRAFT
        yield review.NewVersion(stored, after, flags, state)


def _corrected(known: Question, row: Question) -> Question | None:
    """None if the row says nothing new. What it leaves out stays, since few formats hold everything."""
    if known.marked != row.marked:
        known, row = as_marked(known), as_marked(row)
    if known.images:  # a sheet has only their marks
        row = row.model_copy(update={"images": known.images | row.images})
    changes = {name: value for name in _DETAILS if (value := getattr(row, name)) not in (None, "", ())}
    if known.points is None and row.points == 1:
        del changes["points"]
    asks_anew = fingerprint(row) != fingerprint(known)
    if asks_anew:
        changes |= {name: getattr(row, name) for name in _ASKED}
        changes["kind"] = row.kind or (None if known.kind == Kind.TRUE_FALSE else known.kind)
        changes["evidence"] = row.evidence or known.evidence
        if row.answer != known.answer:  # the old feedback argues for the old key
            known = known.model_copy(update={"feedback": None, "option_feedback": {}})
    for name in ("option_feedback", "images", "other_fields"):
        if added := getattr(row, name):
            changes[name] = getattr(known, name) | added
    corrected = known.model_copy(update=changes)
    if asks_anew:
        return review.without_leftovers(corrected)
    return None if corrected == known else corrected
