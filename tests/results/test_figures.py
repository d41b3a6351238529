"""What imports and deletions do to the questions' figures and flags."""

import io

import pytest

from foilsmith.storage import banks, responses, review
from foilsmith.storage.item_statistics import (
    ResultsFilter,
    answered_versions,
    current_statistics,
    measured_difficulties,
)
from foilsmith.storage.search import BATCH, QuestionFilter, get_question, list_questions
from foilsmith.storage.tables import QuestionState
from foilsmith.tasks import exchange, results
from foilsmith.tasks.responses import delete_import
from foilsmith.tasks.results import Scope, make_report
from tests.results.support import add, canvas, issue, plain, simulated_class
from tests.services import on_both_backends
from tests.stocking import examples, make_bank, question

QUESTIONS = examples(12)


@pytest.fixture
def scope(queue):
    """A bank of drafts, whose question 1 has the wrong key."""
    scope = Scope(make_bank(queue, stock=QUESTIONS))
    add(queue, scope, canvas(simulated_class(QUESTIONS, 120), QUESTIONS))
    return scope


def flagged(queue, results=ResultsFilter.SUSPECT_KEY):
    with queue.database.read() as session:
        return [each.label for each in list_questions(session, QuestionFilter(1, results=results)).items]


def approve_all(queue):
    return review.set_matching_states(queue.database, QuestionFilter(1), QuestionState.APPROVED, "ada")


@on_both_backends
def test_a_suspect_key_is_doubted_until_its_import_is_deleted(queue, scope):
    assert flagged(queue) == ["q0"] and "q0" in flagged(queue, ResultsFilter.FLAGGED)
    assert flagged(queue, ResultsFilter.TOO_EASY) == []
    with queue.database.read() as session:
        for wanted in (True, False):
            found = list_questions(session, QuestionFilter(1, flagged=wanted, search="q0")).items
            assert bool(found) == wanted
    assert approve_all(queue).passed_over == [1]
    wanted = exchange.BankExport(1, "gift", [QuestionState.DRAFT])
    assert (
        exchange.write_bank(queue.database, wanted, io.BytesIO()).result.notes[0].endswith("1 question: q0.")
    )
    with queue.database.read() as session:
        assert len(current_statistics(session, 1)) == len(measured_difficulties(session, 1)) == 12

    delete_import(queue.database, 1)
    assert flagged(queue) == [] and approve_all(queue).changed == 1
    assert make_report(queue.database, scope) == (0, None, [])
    with queue.database.read() as session:
        assert not answered_versions(session, 1)


def test_a_flag_quotes_a_formula_in_plain_text(queue):
    questions = [question(0, distractors=(r"$\frac{1}{2}$", "y"), marked=True), *QUESTIONS[1:]]
    scope = Scope(make_bank(queue, stock=questions))
    add(queue, scope, plain(simulated_class(questions, 120), questions))
    flag = make_report(queue.database, scope).entries[0].statistics.flags[0]
    assert flag.option == r"$\frac{1}{2}$" and "“1/2”" in flag.message


def test_figures_stay_with_their_wording(queue, scope):
    def reword(question):
        with queue.database.write() as session:
            stored = review.edit_question(session, 1, get_question(session, 1).version, question, "ada")
            return review.has_doubted_key(stored), 1 in current_statistics(session, 1)

    assert reword(QUESTIONS[0].model_copy(update={"answer": "x", "distractors": ("n1", "y")})) == (
        False,
        False,
    )
    assert flagged(queue) == []
    assert reword(QUESTIONS[0].model_copy(update={"topic": "Counting"})) == (True, True)


@on_both_backends
def test_an_exam_has_its_own_report_on_the_banks_scale(queue, scope):
    exam = issue(queue, 1, A=QUESTIONS[::-1])
    rows = plain(simulated_class(QUESTIONS, BATCH + 5, seed=1), QUESTIONS)
    assert add(queue, exam, rows).students == add(queue, exam, rows).repeats == BATCH + 5
    own, whole = make_report(queue.database, exam), make_report(queue.database, scope)
    assert (own.students, whole.students) == (BATCH + 5, BATCH + 125)
    assert [each.statistics.difficulty for each in own.entries] == [
        each.statistics.difficulty for each in whole.entries[::-1]
    ]
    delete_import(queue.database, 2)
    assert make_report(queue.database, exam).students == 0
    with queue.database.write() as session:
        banks.delete_bank(session, 1)
        assert not responses.list_imports(session, 1)


def test_an_analysis_that_was_overtaken_is_not_stored(queue, scope, monkeypatch):
    analysed = results._analysed

    def delete_meanwhile(*arguments):
        monkeypatch.setattr(results, "_analysed", analysed)
        late = analysed(*arguments)
        delete_import(queue.database, 1)
        return late

    monkeypatch.setattr(results, "_analysed", delete_meanwhile)
    add(queue, scope, plain(simulated_class(QUESTIONS, 5, seed=2), QUESTIONS))
    with queue.database.read() as session:
        assert current_statistics(session, 1)[1].n == 5
