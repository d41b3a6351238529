"""What SQLite's single writer rules out by itself, and PostgreSQL needs locks for."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from foilsmith.core.errors import FoilsmithError
from foilsmith.storage import accounts, banks, chunks, exports, passwords, review, sources, texts, tokens
from foilsmith.storage.database import require
from foilsmith.storage.tables import Bank, QuestionState
from tests.scripted import chapter
from tests.services import on_both_backends
from tests.stocking import examples, make_bank, stored, submit

pytestmark = on_both_backends


def overlap(queue, first, second, then=lambda session: None):
    """Runs `second` while the transaction of `first` is open, and `then` before that commits."""
    begun = threading.Event()

    def later():
        begun.set()
        with queue.database.write() as session:
            try:
                return second(session)
            except FoilsmithError as error:
                return str(error)

    with ThreadPoolExecutor(1) as pool:
        with queue.database.write() as session:
            result = first(session)
            session.flush()
            future = pool.submit(later)
            begun.wait()
            time.sleep(0.15)
            then(session)
        return result, future.result()


def test_the_same_thing_made_twice_at_once_is_made_once(queue):
    spellings = iter(["Biology", "biology"])
    for make in (
        lambda session: banks.ensure_bank(session, next(spellings)).id,
        lambda session: sources.add_source(session, chapter(3)).id,
        lambda session: sources.add_question_set(session, "a.csv", examples(3)),
        lambda session: texts.add_text(session, texts.NewText("one two", 2)),
        tokens.signing_key,
    ):
        first, second = overlap(queue, make, make)
        assert first == second


def test_a_name_and_the_last_guess_at_a_password_go_to_one_of_two(queue, monkeypatch):
    def create(session):
        return accounts.create_account(session, "ada", "a long password", accounts.Role.EDITOR)

    def guess(session):
        passwords._count_attempt(session, "ada", "here")

    monkeypatch.setattr(passwords, "MAX_FOR_PAIR", 1)
    assert "exists already" in overlap(queue, create, create)[1]
    assert "Too many" in overlap(queue, guess, guess)[1]


def test_two_workers_never_take_the_same_chunk(queue):
    submit(queue, "check", bank_id=make_bank(queue, stock=examples(1)))

    def take(session):
        return chunks.claim_next(session, "general", "someone", 60)

    first, second = overlap(queue, take, take)
    assert (first.attempt, second) == (1, None)


def test_deleting_a_bank_waits_for_a_chunk_that_is_being_stored(queue):
    bank_id = make_bank(queue, stock=examples(1))
    submit(queue, "check", bank_id=bank_id)
    overlap(
        queue,
        lambda session: chunks.claim_chunk(session, 1, "someone", 60),
        lambda session: banks.delete_bank(session, bank_id),
        then=lambda session: require(session, Bank, bank_id, lock=True),
    )
    assert stored(queue, bank_id=bank_id) == []


@pytest.mark.parametrize("order", [(1, 2), (2, 1)])
def test_an_export_does_not_deadlock_with_a_reviewer(queue, order):
    bank_id = make_bank(queue, stock=examples(2))

    def approve(number):
        return lambda session: review.set_state(session, number, 1, QuestionState.APPROVED, "ada")

    def mark(session):
        require(session, Bank, bank_id, lock=True)
        exports.mark_exported(session, "moodle", {1: 1, 2: 1})

    overlap(queue, approve(order[0]), mark, then=approve(order[1]))
    assert [(row.state, row.exported_at) for row in stored(queue, bank_id=bank_id)] == [
        ("approved", None)
    ] * 2
