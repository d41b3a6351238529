import random
from collections import Counter

import pytest
from sqlalchemy import event

from foilsmith.core.errors import InputError
from foilsmith.core.findings import Finding
from foilsmith.core.questions import Flag
from foilsmith.storage import banks, review
from foilsmith.storage.errors import ConflictError
from foilsmith.storage.questions import Scope
from foilsmith.storage.search import BATCH, QuestionFilter
from foilsmith.storage.tables import QuestionState as State
from tests.services import on_both_backends
from tests.stocking import bank_status, make_bank, question, stored

pytestmark = on_both_backends


@pytest.fixture
def bank_id(queue):
    return make_bank(queue, stock=[question(1), question(2), question(3)])


def test_the_second_of_two_editors_is_refused_and_told_who_came_first(queue, bank_id):
    with queue.database.write() as session:
        review.edit_question(session, 1, 1, question(1, stem="Ada's?"), "ada")
    with pytest.raises(ConflictError, match="ada changed"), queue.database.write() as session:
        review.edit_question(session, 1, 1, question(1, stem="Ben's?"), "ben")
    assert stored(queue, bank_id=bank_id)[0].question.stem == "Ada's?"


def test_every_change_keeps_its_author_and_the_version_before(queue, bank_id):
    with queue.database.write() as session:
        review.edit_question(session, 1, 1, question(1, stem="Better?"), "ada")
        review.set_state(session, 1, 2, State.REJECTED, "ben", "Too easy")
        history = [(r.action, r.author, r.reason, r.question.stem) for r in review.list_revisions(session, 1)]
    assert history == [
        ("rejected", "ben", "Too easy", "Better?"),
        ("edited", "ada", "", "What comes after 1?"),
    ]


def test_a_judgement_of_an_earlier_version_is_not_kept(queue, bank_id):
    judged = stored(queue, bank_id=bank_id)[0].question
    with queue.database.write() as session:
        review.edit_question(session, 1, 1, question(1, stem="Mended?"), "ada")
        review.set_flags(session, 1, judged, [Flag(rule="negation", message=".")])
    assert stored(queue, bank_id=bank_id, flagged=True) == []


@pytest.mark.parametrize(
    ("edited", "cause"),
    [
        (question(1, stem=" "), "needs a stem"),
        (question(1, distractors=()), "at least one distractor"),
        (question(1, distractors=("n2 ", "x")), "the same"),
        (question(2), "would repeat"),
        (question(1, distractors=tuple(map(str, range(26)))), "27 options"),
    ],
)
def test_an_edit_that_breaks_the_question_is_refused(queue, bank_id, edited, cause):
    with pytest.raises(InputError, match=cause), queue.database.write() as session:
        review.edit_question(session, 1, 1, edited, "ada")


def test_a_bulk_action_leaves_alone_what_someone_else_changed(queue, bank_id):
    with queue.database.write() as session:
        review.set_state(session, 2, 1, State.REJECTED, "ben")
        result = review.set_states(session, {1: 1, 2: 1, 3: 1}, State.APPROVED, "ada")
    assert (result.changed, result.conflicts) == (2, [2])
    assert [row.state for row in stored(queue, bank_id=bank_id)] == ["approved", "rejected", "approved"]


def test_a_bulk_action_by_filter_stays_in_its_bank(queue, bank_id):
    other = make_bank(queue, "Other", stock=[question(1)])
    assert (
        review.set_matching_states(queue.database, QuestionFilter(bank_id), State.APPROVED, "ada").changed
        == 3
    )
    assert stored(queue, bank_id=other)[0].state == "draft"


def test_a_bulk_action_takes_as_many_statements_for_many_questions_as_for_few(queue, bank_id):
    large, statements = make_bank(queue, "Large", stock=[question(n) for n in range(60)]), []

    @event.listens_for(queue.database.engine, "before_cursor_execute")
    def count(_connection, _cursor, statement, parameters, _context, many):
        statements.extend([statement] * (len(parameters) if many else 1))

    review.set_matching_states(queue.database, QuestionFilter(bank_id), State.REJECTED, "ada", "Old")
    few = len(statements)
    review.set_matching_states(queue.database, QuestionFilter(large), State.REJECTED, "ada", "Old")
    assert len(statements) == 2 * few
    last = stored(queue, bank_id=large, state=State.REJECTED, search="59")[-1]
    with queue.database.read() as session:
        (kept,) = review.list_revisions(session, last.id)
    assert (last.version, last.reason, kept.version, kept.state) == (2, "Old", 1, State.DRAFT)
    assert (kept.action, kept.author, kept.question) == ("rejected", "ada", last.question)


def test_a_bulk_action_by_filter_leaves_alone_what_changes_after_it_was_read(queue, bank_id, monkeypatch):
    seen = stored(queue, bank_id=bank_id)
    monkeypatch.setattr(review, "question_batches", lambda database, where: [seen])
    with queue.database.write() as session:
        review.edit_question(session, 2, 1, question(2, stem="Ben's?"), "ben")
    result = review.set_matching_states(queue.database, QuestionFilter(bank_id), State.APPROVED, "ada")
    assert (result.changed, result.conflicts) == (2, [2])
    assert bank_status(queue, bank_id).overall.counts[State.DRAFT] == 1


def test_a_new_key_needs_a_new_approval(queue):
    bank_id = make_bank(queue, approved=[question(n) for n in range(3)])
    with queue.database.write() as session:
        review.edit_question(session, 1, 1, question(0, stem="Reworded?"), "ada")
        review.edit_question(session, 2, 1, question(1, answer="other"), "ada")
        review.edit_question(session, 3, 1, question(2, answer="other"), "ada", state=State.APPROVED)
    assert [row.state for row in stored(queue, bank_id=bank_id)] == ["approved", "draft", "approved"]
    assert bank_status(queue, bank_id).overall.counts[State.DRAFT] == 1


def test_bulk_approval_passes_over_keys_in_doubt(queue):
    bank_id = make_bank(queue, stock=[*(question(n) for n in range(3)), question(3, answer="x")])
    first, second, third, _ = (row.question for row in stored(queue, bank_id=bank_id))
    with queue.database.write() as session:
        review.set_flags(session, 1, first, [Flag(rule="second-key", option="x", message=".")])
        review.set_flags(session, 3, third, [Flag(rule="longest-key", message=".")])
        review.set_finding(
            session, 2, second, Finding(verdict="suspect-key", closed_book=0, open_book=0, job_id=1)
        )
        assert review.set_states(session, {1: 1}, State.APPROVED, "ada").passed_over == [1]
    arguments = queue.database, QuestionFilter(bank_id), State.APPROVED, "ada"
    result = review.set_matching_states(*arguments)
    assert (result.changed, result.passed_over) == (1, [1, 2, 4])
    assert review.set_matching_states(*arguments, include_doubted=True).changed == 3


def test_a_bulk_action_is_undone_across_batches_but_for_what_changed_since(queue):
    bank_id = make_bank(queue, stock=[question(n) for n in range(BATCH + 2)], approved=[question(-5)])
    with queue.database.write() as session:
        review.set_state(session, 1, 1, State.REJECTED, "ben", "Too easy")
    done = review.set_matching_states(queue.database, QuestionFilter(bank_id), State.RETIRED, "ada", "Old")
    with queue.database.write() as session:
        review.edit_question(session, 2, 2, question(1, stem="Ben's?"), "ben")
    with pytest.raises(ConflictError, match="nothing to undo"):
        review.undo_bulk(queue.database, Scope(make_bank(queue, "Other")), done.bulk_id, "ada")
    undone = review.undo_bulk(queue.database, Scope(bank_id), done.bulk_id, "ada")
    assert (undone.changed, undone.conflicts) == (BATCH + 2, [2])
    counts = {"draft": BATCH, "approved": 1, "rejected": 1, "retired": 1}
    assert bank_status(queue, bank_id).overall.counts == counts
    assert stored(queue, bank_id=bank_id, state=State.REJECTED)[0].reason == "Too easy"


def test_the_kept_counts_equal_a_recount_after_any_changes(queue):
    chance, topics = random.Random(1), ["Cells", "cells ", "Genes", None]
    bank_id = make_bank(queue, stock=[question(n, topic=chance.choice(topics)) for n in range(12)])
    for _ in range(60):
        row = chance.choice(stored(queue, bank_id=bank_id))
        with queue.database.write() as session:
            if chance.random() < 0.5:
                review.set_state(session, row.id, row.version, chance.choice(list(State)), "ada")
            else:
                edited = row.question.model_copy(update={"topic": chance.choice(topics)})
                review.edit_question(session, row.id, row.version, edited, "ada")
    kept = Counter(
        {
            (banks.topic_key(stock.topic), state): number
            for stock in bank_status(queue, bank_id).topics
            for state, number in stock.counts.items()
        }
    )
    assert kept == Counter((row.topic_key, row.state) for row in stored(queue, bank_id=bank_id))


def test_deleting_a_bank_takes_its_questions_and_no_others(queue, bank_id):
    other = make_bank(queue, "Other", stock=[question(1)])
    with queue.database.write() as session:
        review.set_state(session, 1, 1, State.APPROVED, "ada")
    with queue.database.write() as session:
        banks.delete_bank(session, bank_id)
    assert [row.bank_id for row in stored(queue, search="comes")] == [other]
