"""Small files of the kinds that teachers' own have turned out to be."""

import pytest

from foilsmith.core.repeats import fingerprint
from foilsmith.formats.questions import read_questions
from tests.formats.questions.support import export, round_trip, shared


def case(name):
    return read_questions(name, shared(f"cases/files/{name}").read_bytes())


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("excel-superscript.xlsx", ["10³", "32"]),
        ("number-formats.xlsx", ["basalt", "10³", "water", "3", "13%", "0101"]),
        ("number-key.csv", ["tin", "3", "neon"]),
        ("gift-run-together.gift", ["2", "4", "6", "8", "10", "12"]),
        ("gift-tilde-equals.gift", ["went", "an"]),
        ("game-template.xlsx", ["Mercury", "6"]),
        ("starred-key.txt", ["Nitrogen", "Carbon dioxide"]),
    ],
)
def test_keys(name, keys):
    result = case(name)
    assert ([question.answer for question in result.questions], result.skipped, result.errors) == (
        keys,
        [],
        [],
    )


@pytest.mark.parametrize(
    ("name", "last_stem"),
    [
        ("excel-superscript.xlsx", "What is 2⁵?"),
        ("underline.xml", "What is the underlined word? They park beside the [park]{.underline}."),
        ("hidden-text.xml", "Which planet is largest?"),
        ("aiken-explanation.txt", "Which metal is liquid at room temperature?"),
        ("aiken-lines.txt", "What does this print?\nfor n in range(3):\n    total = n\nprint(total)"),
        ("aiken-stem-cut.txt", "A train travels 120 km in 2 hours.\n\nWhat is its speed?"),
        (
            "list-labels.xml",
            "Which statements are true?\n\nI. Ice floats.\nII. Iron floats.\nIII. Cork floats.",
        ),
        (
            "table-cell-break.xml",
            "Which sample is densest?\n\n| Sample | Mass | Volume |\n| --- | --- | --- |\n"
            "| P | 10 g | 5 mL |\n| Q | 9 g | 3 mL |",
        ),
        ("markdown-question.xml", "What is the value of $$2*3*4$$?"),
        ("bare-less-than.xml", r"If \(a<b\) and \(b>0\), what follows?"),
        ("html-entity.xml", "What does → mean in an equation?"),
    ],
)
def test_stems(name, last_stem):
    result = case(name)
    assert (result.questions[-1].stem, result.skipped, result.errors) == (last_stem, [], [])


@pytest.mark.parametrize(
    ("name", "text", "note"),
    [
        ("css-drawing.xml", "[drawing]", "drawing left out"),
        ("multilang.xml", "dog", "translation left out"),
        ("image-column.csv", "[image: https://example.org/leg.png]", "a link"),
        ("option-letters.gift", "squid", "letters"),
        ("key-repeated.csv", "magma", "repeats the key"),
    ],
)
def test_a_question_that_goes_in_with_a_note(name, text, note):
    result = case(name)
    assert text in "\n".join(result.questions[-1].texts).splitlines()
    assert [(note in problem.reason, problem.question_kept) for problem in result.skipped] == [(True, True)]


def test_a_blank_drawn_as_a_line():
    assert case("css-drawing.xml").questions[0].stem.startswith("The ____ valve")


def test_explanations_are_feedback():
    assert case("image-column.csv").questions[0].feedback == "The tibia is the shin bone."
    assert case("aiken-explanation.txt").questions[0].feedback == "Nitrogen is 78% of air."


def test_questions_that_differ_only_in_an_image_are_two():
    assert len(set(map(fingerprint, case("same-text-merged.xml").questions))) == 2


@pytest.mark.parametrize("format", ["moodle", "gift"])
@pytest.mark.parametrize(
    ("name", "topics"),
    [
        ("categories-lost.xml", ["Biology/Week 1", "Biology/Week 2"]),
        ("category-last-part.gift", ["Chemistry/Unit 1/Easy", "Chemistry/Unit 2/Easy"]),
    ],
)
def test_categories_keep_their_paths(name, topics, format):
    questions = case(name).questions
    assert [question.topic for question in round_trip(questions, format)] == topics
    assert f"$course$/top/{topics[1]}" in export(questions, format)[0].decode()


@pytest.mark.parametrize(
    "format", ["moodle", "gift", "aiken", "canvas", "qti21", "html", "csv", "xlsx", "jsonl"]
)
def test_a_repeated_key_is_never_exported_silently(format):
    _, result = export(case("key-repeated.csv").questions, format)
    (said,) = map(str, result.refused + result.notes)
    assert "repeats the key" in said and "key-repeated-1" in said
    assert result.written == (format in ("csv", "xlsx", "jsonl"))


def test_a_topic_too_long_for_an_index_is_refused_by_its_line():
    result = case("long-topic.jsonl")
    assert len(result.questions) == 1
    assert list(map(str, result.errors)) == ["line 2: its topic is longer than the limit of 500 characters"]
