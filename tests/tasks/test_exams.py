import io
import random
from collections import Counter

import pytest
from sqlalchemy import func, select

from foilsmith.core.errors import InputError
from foilsmith.core.exams import ExamSpec
from foilsmith.core.questions import Evidence, Question
from foilsmith.formats.papers import FormExport
from foilsmith.formats.questions import read_questions
from foilsmith.methods.exams.assembly import Candidate, assemble
from foilsmith.storage import banks, exams, review
from foilsmith.storage.errors import ConflictError
from foilsmith.storage.tables import QuestionState
from foilsmith.tasks import editing, exam_forms
from foilsmith.tasks.exams import ShortfallError, create_exam, swap_question
from foilsmith.tasks.exchange import import_questions
from tests.services import on_both_backends
from tests.stocking import examples, make_bank, question, stored

LEVELS, WORDS = ("recall", "understand", "apply"), ("easy", "medium", "hard")


def create(queue, name="Quiz", **fields):
    return create_exam(queue.database, 1, ExamSpec(name=name, **fields), "ada")


def forms(queue, exam):
    with queue.database.read() as session:
        found = exams.list_forms(session, exam.id)
        return [
            [item.question for item, _ in exam_forms.current_items(session, exam, form)] for form in found
        ]


def ids(form):
    return {each.id for each in form}


def export(queue, exam, form="A", format="jsonl"):
    result = exam_forms.export_form(
        queue.database, exam.id, FormExport(form=form, format=format), out := io.BytesIO()
    )
    return read_questions("form.jsonl", out.getvalue()).questions, result.notes


def edit(queue, number, **changes):
    row = stored(queue, bank_id=1)[number]
    with queue.database.write() as session:
        editing.edit(session, row.id, row.version, changes, "ada")


def decide(queue, number, state):
    row = stored(queue, bank_id=1)[number]
    with queue.database.write() as session:
        review.set_state(session, row.id, row.version, state, "ada")


def test_three_forms_of_40_from_10000_meet_the_blueprint_exactly(queue):
    chance = random.Random(0)
    labels = ({"topic": f"Unit {n % 25}", "level": chance.choice(LEVELS)} for n in range(10_000))
    make_bank(
        queue, approved=[question(n, difficulty=chance.choice(WORDS), **own) for n, own in enumerate(labels)]
    )
    wanted = {
        (f"Unit {unit}", level): count
        for unit in (1, 2, 10, 24)
        for level, count in zip(LEVELS, (5, 3, 2), strict=True)
    }
    blueprint = [{"topic": topic, "level": level, "count": count} for (topic, level), count in wanted.items()]
    drawn = create(queue, blueprint=blueprint, forms=3, different=True)
    a, b, c = forms(queue, drawn.exam)
    assert drawn.notes == [] and len(ids(a + b + c)) == 120
    for form in (a, b, c):
        assert Counter((each.topic, each.level) for each in form) == wanted
        assert Counter(each.difficulty for each in form) == Counter(each.difficulty for each in a)
        assert Counter(each.answer_index for each in form) == dict.fromkeys(range(4), 10)


def test_forms_are_matched_on_measured_difficulty_and_on_points():
    chance = random.Random(1)
    pool = [
        Candidate(n, question(n, points=1 + n % 3, difficulty="easy"), chance.gauss(0, 1.2))
        for n in range(200)
    ]
    drawn = assemble(pool, ExamSpec(name="Quiz").cells, 3, seed=0).forms
    means = [sum(place.candidate.measured for place in form) / 20 for form in drawn]
    assert max(means) - min(means) < 0.2
    assert len({sum(place.candidate.question.points for place in form) for form in drawn}) == 1


def test_overlapping_cells_are_all_filled_when_only_one_choice_does_it(queue):
    labels = [("Cells/Mitosis", "apply"), ("cells", "recall"), ("Rocks", "apply"), ("Cellar", None)]
    make_bank(
        queue, approved=[question(n, topic=topic, level=level) for n, (topic, level) in enumerate(labels)]
    )
    blueprint = [{"count": 1}, {"topic": "Cells", "count": 1}, {"level": "apply", "count": 2}]
    assert len(ids(*forms(queue, create(queue, blueprint=blueprint).exam))) == 4
    with pytest.raises(ShortfallError, match=r"Cells, any level: 1 of 3 missing\.$"):
        create(queue, "More", blueprint=[{"topic": "Cells", "count": 3}], count=4)


def test_a_shortfall_counts_all_forms_and_the_drafts_that_wait(queue):
    approved = [question(n, topic="Rocks", level="apply") for n in range(3)]
    make_bank(queue, approved=approved, stock=[question(9, topic="Rocks", level="apply")])
    blueprint = [{"topic": "Rocks", "level": "apply", "count": 3}, {"topic": "Rock", "count": 1}]
    with pytest.raises(ShortfallError) as caught:
        create(queue, blueprint=blueprint, forms=2, different=True)
    assert [str(gap) for gap in caught.value.gaps] == [
        "Rocks, apply: 3 of 6 missing. Review the 1 draft that could fill it.",
        'Rock, any level: 2 of 2 missing (the bank has no such topic, but has "Rocks").',
    ]
    asked = [(job.topics, job.levels, job.count) for job in caught.value.jobs]
    assert asked == [(("Rocks",), ("apply",), 2), (("Rock",), (), 2)]


def asking(name, stem, answer, **fields):
    return Question(id=name, stem=stem, answer=answer, distractors=("Basalt", "Neptune", "Copper"), **fields)


GIVEAWAYS = [
    asking("atp", "Which organelle makes ATP?", "Mitochondrion"),
    asking("membranes", "The mitochondrion, the organelle which makes ATP, has how many membranes?", "Two"),
    asking("tide", "What causes the tides?", "The Moon"),
    asking("tides", "The tides are caused by ____.", "Moon"),
]


def test_questions_that_give_each_other_away_never_share_a_form(queue):
    make_bank(queue, approved=GIVEAWAYS)
    for seed in range(4):
        for form in forms(
            queue, create(queue, f"Quiz {seed}", count=2, forms=2, different=True, seed=seed).exam
        ):
            assert len(ids(form) & {"atp", "membranes"}) == len(ids(form) & {"tide", "tides"}) == 1
    with pytest.raises(ShortfallError, match=r"1 of 3 missing \(left out because"):
        create(queue, count=3)
    assert "give each other away" in create(queue, count=3, allow_overlap=True).notes[-1]


def test_questions_on_one_sentence_are_kept_apart_where_possible():
    shared = [question(n, evidence=Evidence(text=f"Sentence {n // 2}.")) for n in range(20)]
    pool = [Candidate(n, each) for n, each in enumerate(shared)]
    [form] = assemble(pool, ExamSpec(name="Quiz", count=8).cells, 1, seed=0).forms
    assert len({place.candidate.question.evidence for place in form}) == 8
    assert not any(assemble(pool, ExamSpec(name="Quiz").cells, 1, seed=0).missing)


def test_unused_questions_come_first_and_then_those_used_longest_ago(queue):
    make_bank(queue, approved=examples(25), stock=examples(5, start=25))
    first, second, third = (create(queue, name, count=10) for name in ("One", "Two", "Three"))
    one, two, three = (ids(*forms(queue, drawn.exam)) for drawn in (first, second, third))
    assert not one & two and not two & three and len(one & three) == 5
    assert one | two | three == ids(examples(25))
    assert second.notes == [] and "shares 5 questions" in third.notes[0]


def test_forms_reorder_questions_and_options_but_keep_what_has_an_order(queue):
    fixed = [
        Question(id="numbers", stem="How many legs?", answer="6", distractors=("8", "2", "4")),
        Question(id="both", stem="Which?", answer="Both A and B", distractors=("oak", "elm"), answer_index=2),
        Question(
            id="none", stem="Which is blue?", answer="sky", distractors=("None of the above", "coal", "snow")
        ),
    ]
    make_bank(
        queue, approved=[*examples(9), *fixed, *(question(n, passage="A text.") for n in range(50, 53))]
    )
    drawn = forms(queue, create(queue, count=15, forms=3).exam)
    assert len({tuple(each.id for each in form) for form in drawn}) == 3
    for form in drawn:
        options = {each.id: each.options for each in form}
        assert options.keys() == ids(drawn[0]) and options["none"][-1] == "None of the above"
        assert options["numbers"] == ["2", "4", "6", "8"] and options["both"] == [
            "oak",
            "elm",
            "Both A and B",
        ]
        assert "PPP" in "".join("P" if each.passage else "-" for each in form)
    assert {each.id: each.options for each in drawn[0]} != {each.id: each.options for each in drawn[1]}


def test_the_seed_decides_the_draw(queue):
    make_bank(queue, approved=examples(60))
    drawn = []
    for seed in (1, 1, 2):
        drawn.append(forms(queue, exam := create(queue, count=10, forms=2, seed=seed).exam))
        with queue.database.write() as session:
            exams.delete_exam(session, exam.id)
    assert drawn[0] == drawn[1] and ids(drawn[0][0]) != ids(drawn[2][0])


@on_both_backends
def test_a_form_follows_edits_until_it_is_issued_and_never_after(queue):
    make_bank(queue, approved=examples(3))
    exam = create(queue, count=3, forms=2).exam
    edit(queue, 0, stem="Corrected?")
    issued, notes = export(queue, exam)
    assert "Corrected?" in [each.stem for each in issued] and notes == []
    edit(queue, 0, stem="Too late?")
    decide(queue, 1, QuestionState.RETIRED)
    again, notes = export(queue, exam)
    assert again == issued and "not later edits to q0" in notes[0]
    with queue.database.read() as session:
        assert [item.question for item in exams.issued_forms(session, exam.id).pop("A")] == issued
        assert "B" not in exams.issued_forms(session, exam.id)
    assert {each.stem for each in export(queue, exam, "B")[0]} == {each.stem for each in issued}
    with queue.database.write() as session:
        banks.delete_bank(session, 1)
        assert session.scalar(select(func.count()).select_from(exams.FormItem)) == 0


def test_a_form_is_not_issued_unless_its_whole_file_was_written(queue):
    naming = Question(stem="Which?", answer="Both A and B", distractors=("oak", "elm"), answer_index=2)
    make_bank(queue, approved=[question(1), naming])
    exam = create(queue, count=2).exam
    with pytest.raises(InputError, match="GIFT cannot carry the whole form"):
        export(queue, exam, format="gift")
    with pytest.raises(ConflictError, match="changed while"):
        exam_forms.export_form(
            queue.database, 1, FormExport(format="csv"), io.BytesIO(), lambda _: edit(queue, 0, stem="New?")
        )
    decide(queue, 0, QuestionState.RETIRED)
    with pytest.raises(ConflictError, match=r"no longer approved: \w+ \(retired\)"):
        export(queue, exam)
    with queue.database.read() as session:
        assert exams.issued_forms(session, exam.id) == {}


@on_both_backends
def test_a_swap_keeps_cell_difficulty_and_key_letter_and_brings_nothing_back(queue):
    hard = [question(n, id=f"q{n}", topic="Rocks", difficulty="hard") for n in range(2)]
    make_bank(queue, approved=hard[:1])
    exam = create(queue, blueprint=[{"topic": "Rocks", "count": 1}], forms=2).exam
    others = [
        question(7, id="easy", topic="Rocks", difficulty="easy"),
        question(8, difficulty="hard"),
        hard[1],
    ]
    import_questions(queue.database, 1, others, approve=True)
    letters = [each.answer_index for [each] in forms(queue, exam)]
    new = swap_question(queue.database, exam.id, 1)
    assert [(each.id, each.answer_index) for [each] in forms(queue, exam)] == [("q1", at) for at in letters]
    new = swap_question(queue.database, exam.id, new.id)
    assert new.label == "easy"
    with pytest.raises(InputError, match="no other approved question"):
        swap_question(queue.database, exam.id, new.id)


def test_with_different_questions_a_form_can_change_after_another_is_issued(queue):
    make_bank(queue, approved=examples(3))
    exam = create(queue, count=1, forms=2, different=True).exam
    [a], [b] = forms(queue, exam)
    export(queue, exam)
    numbers = {row.label: row.id for row in stored(queue, bank_id=1)}
    with pytest.raises(ConflictError, match="issued"):
        swap_question(queue.database, exam.id, numbers[a.id])
    assert swap_question(queue.database, exam.id, numbers[b.id]).label not in (a.id, b.id)
