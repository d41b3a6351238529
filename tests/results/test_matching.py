"""Finding the question, the version and the option that an answer means."""

import pytest

from foilsmith.core.errors import InputError
from foilsmith.core.questions import Image, Question
from foilsmith.storage import review
from foilsmith.storage.search import question_labelled
from foilsmith.tasks.results import Scope
from tests.results.support import (
    COUNTS,
    QUESTIONS,
    add,
    canvas,
    counts,
    google,
    issue,
    microsoft,
    moodle,
    plain,
)
from tests.stocking import make_bank


def asking(label, stem, *options, **fields):
    return Question(id=label, stem=stem, answer=options[0], distractors=options[1:], **fields)


def bank_of(queue, *questions):
    return Scope(make_bank(queue, approved=questions))


def edit(queue, scope, label, **changes):
    with queue.database.write() as session:
        stored = question_labelled(session, scope.bank_id, label)
        review.edit_question(
            session, stored.id, stored.version, stored.question.model_copy(update=changes), "ada"
        )


LEAF = {"leaf.png": Image(media_type="image/png", data="AAAA", alt="a leaf")}
MARKED = asking(
    "sum",
    "Which is **not** *below* $x < 3$? [image: leaf.png]",
    r"$\frac{1}{2}$",
    "$x^2$",
    "`a & b`",
    marked=True,
    passage="Read this.",
    images=LEAF,
)


@pytest.mark.parametrize(
    ("layout", "stem", "options"),
    [
        (
            moodle,
            "Read this.\n\nWhich is NOT _below_ \\(x < 3\\)? [a leaf]",
            [r"\(\frac{1}{2}\)", r"\(x^2\)", "a & b"],
        ),
        (canvas, r"Read this.Which is not below \(x  3\)? ", [r"\(\frac{1}{2}\)", r"\(x^2\)", "a  b"]),
        (google, "Which is not below x < 3? [image: leaf.png]", ["1/2", "x²", "a & b"]),
        (plain, MARKED.stem, MARKED.options),
    ],
)
def test_markup_matches_as_each_program_prints_it(queue, layout, stem, options):
    scope, students = bank_of(queue, MARKED), {f"A {n}": [text] for n, text in enumerate(options)}
    add(queue, scope, layout(students, [asking("", stem, *options)]))
    assert counts(queue, scope) == {"sum": dict.fromkeys(MARKED.options, 1)}


def test_letter_case_and_zeros_matter_only_where_they_tell_options_apart(queue):
    scope = bank_of(
        queue, *QUESTIONS, asking("half", "Half?", "0.50", "5"), asking("sure", "Sure?", "2.0", "2.00")
    )
    rows = [
        ["a", "CAFÉ", "TEA"],
        ["a", "cross", "aA"],
        ["b", "cross", "aa"],
        ["a", "half", "0.5"],
        ["a", "sure", "2"],
    ]
    imported = add(queue, scope, [plain()[0], *rows])
    assert counts(queue, scope) == {"cross": {"aa": 1}, "café": {"tea": 1}, "half": {"0.50": 1}}
    assert imported.unmatched == 2 and '"aA" is not one of its options' in imported.notes[0]


TWINS = [
    asking("one", "Which is false?", "a", "b", "none"),
    asking("two", "Which is false?", "c", "d", "none"),
]


@pytest.mark.parametrize("layout", [plain, moodle, canvas, google])
def test_questions_with_one_stem_are_told_apart_by_their_options(queue, layout):
    scope = bank_of(queue, *TWINS)
    add(queue, scope, layout({"A One": ["a", "d"], "B Two": ["b", "d"]}, TWINS))
    assert counts(queue, scope) == {"one": {"a": 1, "b": 1}, "two": {"d": 2}}


def test_microsoft_numbers_a_repeated_stem(queue):
    scope = bank_of(queue, *TWINS)
    add(queue, scope, microsoft({"A One": ["a", "d"]}, [TWINS[0], asking("", "Which is false?2", "c")]))
    assert counts(queue, scope) == {"one": {"a": 1}, "two": {"d": 1}}


@pytest.mark.parametrize("layout", [plain, canvas, google])
def test_an_answer_that_fits_two_questions_counts_for_neither(queue, layout):
    scope = bank_of(queue, *TWINS, *QUESTIONS)
    imported = add(queue, scope, layout({"A One": ["none", "argon"]}, [TWINS[0], QUESTIONS[0]]))
    assert counts(queue, scope) == {"gas": {"argon": 1}}
    assert "any of several questions" in imported.notes[0]


def test_bare_responses_that_fit_two_questions_need_the_exams_order(queue):
    claims = [
        asking("sun", "The sun is a star.", "True", "False"),
        asking("moon", "So is the moon.", "False", "True"),
    ]
    form = [*QUESTIONS[:2], *claims]
    scope, rows = (
        bank_of(queue, *form),
        moodle({"A One": ["argon", "aa", "True", "False"]}, form, ["Response"]),
    )
    assert "question text" in add(queue, scope, rows).notes[0]
    assert set(counts(queue, scope)) == {"gas", "cross"}
    exam, rows[1][0] = issue(queue, scope.bank_id, A=form), "Other"
    add(queue, exam, rows)
    assert counts(queue, exam) | {"gas": 0, "cross": 0} == {
        "gas": 0,
        "cross": 0,
        "sun": {"True": 1},
        "moon": {"False": 1},
    }


def test_two_columns_that_fit_one_question_count_for_neither(queue):
    scope = bank_of(queue, TWINS[0], QUESTIONS[0])
    imported = add(queue, scope, google({"A One": ["a", "none", "argon"]}, [*TWINS, QUESTIONS[0]]))
    assert counts(queue, scope) == {"gas": {"argon": 1}} and imported.unmatched == 2


def test_an_option_reworded_in_the_lms_keeps_its_question_out(queue):
    scope = bank_of(queue, *QUESTIONS)
    students = {f"A {n}": ["carbon dioxide" if n < 5 else "argon", "Aa", "tea"] for n in range(12)}
    assert "its options are not those" in add(queue, scope, canvas(students)).notes[0]
    assert set(counts(queue, scope)) == {"cross", "café"}


@pytest.mark.parametrize("layout", [plain, moodle, canvas])
def test_a_bank_matches_the_version_that_students_saw(queue, layout):
    scope = bank_of(queue, *QUESTIONS)
    edit(queue, scope, "gas", stem="Which gas feeds a leaf?")
    edit(queue, scope, "cross", topic="Genes")
    edit(queue, scope, "café", distractors=("tea", "cocoa"))
    add(queue, scope, layout())
    assert counts(queue, scope) == {"gas*": COUNTS["gas"], "cross": COUNTS["cross"], "café*": COUNTS["café"]}


@pytest.mark.parametrize(("layout", "label"), [(moodle, "gas*"), (canvas, "gas*"), (google, "gas")])
def test_the_files_key_tells_versions_apart_or_else_the_newest_counts(queue, layout, label):
    scope = bank_of(queue, *QUESTIONS)
    edit(queue, scope, "gas", answer="argon", distractors=("CO₂", "neon; mostly"))
    add(queue, scope, layout())
    assert counts(queue, scope)[label] == COUNTS["gas"]


def test_an_exam_matches_only_what_it_issued(queue):
    scope = bank_of(queue, *QUESTIONS)
    exam = issue(queue, scope.bank_id, A=QUESTIONS[:1])
    edit(queue, scope, "gas", stem="Which gas feeds a leaf?")
    assert add(queue, exam, plain()).unmatched == 6
    assert counts(queue, exam) == {"gas*": COUNTS["gas"]}
    with pytest.raises(InputError, match='No form of "Final" has been issued'):
        add(queue, issue(queue, scope.bank_id, "Final"), plain())
