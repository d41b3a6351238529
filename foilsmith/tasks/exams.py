"""Drawing an exam from a bank, saying what the bank lacks for it, and swapping a question."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import combinations

from sqlmodel import Session

from foilsmith.core.errors import InputError
from foilsmith.core.exams import FORM_LABELS, Cell, ExamSpec
from foilsmith.core.jobs import GenerateSpec
from foilsmith.core.repeats import repeats_key
from foilsmith.core.wording import counted, listed
from foilsmith.methods.exams import assembly
from foilsmith.methods.exams.assembly import Candidate, Placed
from foilsmith.methods.exams.ordering import order_options, order_questions
from foilsmith.methods.exams.overlap import Overlap
from foilsmith.storage import banks, exams
from foilsmith.storage.database import Database, now, require
from foilsmith.storage.errors import ConflictError, NotFoundError
from foilsmith.storage.exams import Exam, Form, FormItem
from foilsmith.storage.item_statistics import measured_difficulties
from foilsmith.storage.review import has_doubted_key
from foilsmith.storage.search import QuestionFilter, get_question, question_batches
from foilsmith.storage.tables import Bank, QuestionState, StoredQuestion
from foilsmith.tasks.exam_forms import is_fixed, item_content, refill


@dataclass(frozen=True)
class Drawn:
    exam: Exam
    notes: list[str]  # where it is less than was hoped for


@dataclass(frozen=True)
class Gap:
    """A cell of the blueprint that the bank cannot fill."""

    cell: Cell
    needed: int  # over all forms
    missing: int
    drafts: int  # those of the missing that await review
    cause: str = ""

    def __str__(self) -> str:
        waiting = f" Review the {counted(self.drafts, 'draft')} that could fill it." if self.drafts else ""
        return f"{self.cell}: {self.missing:,} of {self.needed:,} missing{self.cause}.{waiting}"


class ShortfallError(InputError):
    def __init__(self, bank_id: int, gaps: Sequence[Gap], overlapping: bool) -> None:
        self.bank_id, self.gaps, self.overlapping = bank_id, gaps, overlapping
        self.headline = f"The bank lacks {counted(sum(gap.missing for gap in gaps), 'approved question')}."
        super().__init__("\n".join([self.headline, *map(str, gaps)]))

    @property
    def jobs(self) -> list[GenerateSpec]:
        """Those that would write exactly what is missing, and is not there as a draft."""
        return [
            GenerateSpec(
                bank_id=self.bank_id,
                count=gap.missing - gap.drafts,
                topics=(gap.cell.topic,) if gap.cell.topic else (),
                levels=(gap.cell.level,) if gap.cell.level else (),
            )
            for gap in self.gaps
            if gap.missing > gap.drafts
        ]


class _Pool:
    """A bank's questions, with what exams and results say of them."""

    def __init__(self, database: Database, bank_id: int) -> None:
        self._database, self._bank_id = database, bank_id
        with database.read() as session:
            self._measured = measured_difficulties(session, bank_id)
            self._uses = exams.last_uses(session, bank_id)
        used_in = sorted(set(self._uses.values()))
        self._recency = {exam_id: rank / len(used_in) for rank, exam_id in enumerate(used_in, 1)}

    def candidate(self, stored: StoredQuestion) -> Candidate:
        question = stored.question
        return Candidate(
            stored.id,
            question.model_copy(update={"images": {}}) if question.images else question,  # to save memory
            self._measured.get(stored.id),
            self._recency.get(self._uses.get(stored.id, 0), 0),
            has_doubted_key(stored),
        )

    def candidates(self, state: QuestionState = QuestionState.APPROVED) -> list[Candidate]:
        batches = question_batches(self._database, QuestionFilter(self._bank_id, state=state))
        found = (self.candidate(stored) for batch in batches for stored in batch)
        return [each for each in found if each.question.distractors and not repeats_key(each.question)]


def draw(database: Database, bank_id: int, spec: ExamSpec) -> list[list[Placed]]:
    """The questions of each form or, if all have the same, of one. Stores nothing."""
    with database.read() as session:
        status = banks.bank_status(session, bank_id)
        exams.require_free_name(session, bank_id, spec.name)
    pool, cells, sets = _Pool(database, bank_id), spec.cells, spec.forms if spec.different else 1
    approved = pool.candidates()
    drawn, missing = assembly.assemble(approved, cells, sets, spec.seed, spec.allow_overlap)
    if not any(missing):
        return drawn

    short = [cell.model_copy(update={"count": count}) for cell, count in zip(cells, missing, strict=True)]
    drafts = pool.candidates(QuestionState.DRAFT)
    unmet = assembly.assemble(drafts, short, 1, spec.seed, allow_overlap=True).missing
    taken = {place.candidate for form in drawn for place in form}
    passed_over = assembly.fitting([each for each in approved if each not in taken], cells)
    topics = [stock.topic for stock in status.topics]
    gaps = [
        Gap(cell, sets * cell.count, count, count - left, _cause(cell, others, topics))
        for cell, count, left, others in zip(cells, missing, unmet, passed_over, strict=True)
        if count
    ]
    overlapping = any(count and others for count, others in zip(missing, passed_over, strict=True))
    raise ShortfallError(bank_id, gaps, overlapping)


def _cause(cell: Cell, passed_over: Sequence[Candidate], topics: Sequence[str]) -> str:
    if passed_over:
        return f" (left out because they and others give each other away: {_named(passed_over)})"
    if not cell.topic or any(cell.covers(topic, cell.level) for topic in topics):
        return ""
    close = get_close_matches(cell.topic, topics, 1)
    return " (the bank has no such topic" + (f', but has "{close[0]}")' if close else ")")


def _named(candidates: Iterable[Candidate]) -> str:
    return listed([*dict.fromkeys(each.question.id for each in candidates)])


def create_exam(database: Database, bank_id: int, spec: ExamSpec, author: str) -> Drawn:
    """Raises ShortfallError, and stores nothing, unless every form can be filled."""
    drawn = draw(database, bank_id, spec)
    with database.write() as session:
        require(session, Bank, bank_id, lock=True)
        exams.require_free_name(session, bank_id, spec.name)
        exam = Exam(
            bank_id=bank_id,
            blueprint_data=[cell.model_dump(mode="json") for cell in spec.cells],
            author=author,
            created_at=now(session),
            **spec.model_dump(include={"name", "different", "allow_overlap", "seed"}),
        )
        session.add(exam)
        session.flush()
        orders: list[list[int]] = []
        for number, label in enumerate(FORM_LABELS[: spec.forms]):
            placed = drawn[number % len(drawn)]
            questions = [place.candidate.question for place in placed]
            orders.append(
                order_questions(questions, f"{spec.seed} {label}", [] if spec.different else orders)
            )
            _add_form(session, exam, label, [placed[index] for index in orders[-1]])
    return Drawn(exam, _notes([[place.candidate for place in form] for form in drawn]))


def _add_form(session: Session, exam: Exam, label: str, placed: Sequence[Placed]) -> None:
    session.add(form := Form(exam_id=exam.id, label=label))
    session.flush()
    rows = [get_question(session, place.candidate.id) for place in placed]
    questions = order_options([stored.question for stored in rows], f"{exam.seed} {label}")
    session.add_all(
        FormItem(form_id=form.id, position=position, cell=place.cell, **item_content(stored, question))
        for position, (place, stored, question) in enumerate(zip(placed, rows, questions, strict=True), 1)
    )


def _notes(forms: Sequence[Sequence[Candidate]]) -> list[str]:
    notes, held = [], [each for form in forms for each in form]
    if used := [each for each in held if each.recency]:
        notes.append(f"It shares {counted(len(used), 'question')} with earlier exams: {_named(used)}.")
    if doubted := [each for each in held if each.doubted]:
        notes.append(f"The key may be wrong, or not the only right option, in {_named(doubted)}.")
    pairs = (pair for form in forms for pair in combinations(form, 2))
    if telling := [pair for pair in pairs if pair[0].profile.overlap(pair[1].profile) == Overlap.GIVEAWAY]:
        notes.append(f"Some questions give each other away: {_named(sum(telling, ()))}.")
    if unequal := {"points" if trait == "points" else "difficulty" for trait in assembly.mismatch(forms)}:
        notes.append(f"The forms could not be matched exactly in {' or '.join(sorted(unequal))}.")
    return notes


def swap_question(database: Database, exam_id: int, question_id: int) -> StoredQuestion:
    """Replaces it, on each form that holds it, with the most similar question of its cell."""
    with database.read() as session:
        exam = exams.get_exam(session, exam_id)
        items = _items(session, exam)
        form, item = _holders(session, exam, items, question_id)[0]
        on_form = [get_question(session, each.question_id) for own, each in items if own is form]
    pool, cell = _Pool(database, exam.bank_id), exam.blueprint[item.cell]
    staying = {stored.id: pool.candidate(stored) for stored in on_form}
    leaving = staying.pop(question_id)
    barred = {*exam.swapped_out, *(each.question_id for _, each in items)}
    [others] = assembly.fitting([each for each in pool.candidates() if each.id not in barred], [cell])
    random.Random(f"{exam.seed} {leaving.question.id}").shuffle(others)
    best = assembly.best_replacement(leaving, others, [*staying.values()], exam.allow_overlap)
    if best is None:
        raise InputError(f"The bank has no other approved question that fits in its place ({cell}).")

    with database.write() as session:
        current = require(session, Exam, exam_id, lock=True)
        holders = _holders(session, current, _items(session, current), question_id)
        if current.swapped_out != exam.swapped_out:
            raise ConflictError("Someone has just swapped another question. Try again.")
        current.swapped_out = [*exam.swapped_out, question_id]
        stored = get_question(session, best.id)
        for form, item in holders:
            refill(exam, form, item, stored)
    return stored


def _items(session: Session, exam: Exam) -> list[tuple[Form, FormItem]]:
    forms = exams.list_forms(session, exam.id)
    return [(form, item) for form in forms for item in exams.form_items(session, form.id)]


def _holders(
    session: Session, exam: Exam, items: Sequence[tuple[Form, FormItem]], question_id: int
) -> list[tuple[Form, FormItem]]:
    holders = [(form, item) for form, item in items if item.question_id == question_id]
    if not holders:
        raise NotFoundError(f'The exam "{exam.name}" does not hold that question.')
    if is_fixed(session, exam, holders[0][0]):
        raise ConflictError("That question is on a form that has been issued. Create a new exam instead.")
    return holders
