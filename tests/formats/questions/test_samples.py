"""Public sample files, against the counts and keys that their SOURCES.md gives, with true/false ones."""

import json
import lzma
from collections import Counter

import pytest

from foilsmith.core.markup import to_plain
from foilsmith.formats.questions import read_questions
from tests.formats.questions.support import shared, zipped

# path: (each key's position, or just the number of questions; other entries; parts left out)
SAMPLES = {
    "gift/questions.gift.txt": ([0, 1, 0, 0], 5, 0),
    "gift/questions_in_category.gift.txt": ([1, 0], 2, 0),
    "gift/questions_encoding_windows-1252.gift.txt": ([], 3, 0),
    "gift/examples.txt": (21, 22, 3),
    "gift/pegjs/mc1.gift": ([2], 0, 0),
    "gift/pegjs/mc2.gift": ([1], 0, 0),
    "gift/pegjs/mc4.gift": ([2], 0, 0),
    "gift/pegjs/mc5.gift": ([2, 1, 2, 1], 0, 0),
    "gift/pegjs/mcHTMLComment.gift": ([2], 0, 0),
    "gift/pegjs/escapeAll.gift": ([6], 0, 0),
    "gift/pegjs/escapeEquals.gift": ([1], 0, 0),
    "gift/pegjs/totara_moodle_multichoice.gift": ([0], 0, 0),
    "gift/pegjs/multiLineFeedback1.gift": ([2, 4], 0, 1),
    "gift/pegjs/escapeColon.gift": ([], 1, 0),
    "gift/pegjs/multipleAnswersFloat.gift": ([], 1, 0),
    "gift/pegjs/totara_moodle_multichoice_multi.gift": ([], 1, 0),
    "gift/pegjs/newlineAndLaTeX.gift": ([], 1, 0),
    "gift/pegjs/tag_id_and_two_tags.gift": ([], 1, 0),
    "gift/pegjs/totara_moodle_backslash.gift": ([], 1, 0),
    "gift/pegjs/symbolsAll.gift": ([0], 0, 0),
    "gift/pegjs/categorySpecialCharacter.gift": ([], 0, 0),
    "aiken/questions.aiken.txt": ([1, 0], 0, 0),
    "aiken/aiken_errors.txt": ([0, 1, 0], 0, 0),
    "moodle_xml/multichoice.xml": ([1], 0, 1),
    "moodle_xml/sample_questions_with_old_image_tag.xml": ([2], 1, 0),
    "moodle_xml/testquestion.moodle.xml": ([], 1, 0),
    "moodle_xml/error_invalid_grades.xml": ([], 1, 0),
    "moodle_xml/truefalse.xml": ([1, 0], 0, 0),
    "moodle_xml/multianswer.xml": ([], 1, 0),
    "moodle_xml/broken_cloze_questions.xml": ([], 5, 0),
    "moodle_xml/categories_reverse_order.xml": ([], 2, 0),
    "moodle_xml/category_with_description.xml": ([0], 0, 0),
    "moodle_xml/export_category.xml": ([0], 0, 0),
    "moodle_xml/html_chars_in_idnumbers.xml": ([0], 0, 0),
    "moodle_xml/nested_categories.xml": ([0], 0, 0),
    "moodle_xml/nested_categories_with_questions.xml": (4, 1, 0),
    "moodle_xml/old_format_file.xml": ([0, 0], 0, 0),
    "qti12_canvas/test_qti_1.2_canvas": ([0, 0], 2, 0),
    "qti12_canvas/test_qti_1.2_canvas_extended_1": ([], 0, 0),
    "qti12_canvas/canvas_cartridge": (4, 20, 4),
    "qti12_canvas/all_canvas_simple_1.2.xml": ([0, 0], 8, 2),
    "qti12_canvas/feedback_quiz_1.2.xml": ([0, 0], 1, 1),
    "qti12_canvas/edge_cases_1.2.xml": ([], 4, 0),
    "qti12_canvas/items_1.2/multiple_choice.xml": ([3], 0, 1),
    "qti12_canvas/items_1.2/choice.xml": ([1, 3, 0], 1, 2),
    "qti12_canvas/items_1.2/mc_feedback.xml": ([0], 0, 1),
    "qti12_canvas/items_1.2/multiple_answer_canvas.xml": ([], 1, 0),
    "qti12_canvas/items_1.2/true_false.xml": ([1], 0, 2),
    "qti12_canvas/items_1.2/question_group.xml": (10, 1, 0),
    "qti12_canvas/items_1.2/bank_entry_item.xml": ([], 1, 0),
    "qti21/items/choice.xml": ([0], 0, 1),
    "qti21/items/choice_fixed.xml": ([0], 0, 1),
    "qti21/items/math.xml": ([0], 0, 0),
    "qti21/items/feedbackInline.xml": ([0], 0, 0),
    "qti21/items/modalFeedback.xml": ([0], 0, 1),
    "qti21/items/orkney1.xml": ([0], 0, 1),
    "qti21/items/likert.xml": ([], 1, 0),
    "qti21/items/choice_multiple.xml": ([], 1, 0),
    "qti21/items/multi-input.xml": ([], 1, 0),
    "qti21/items/inline_choice.xml": ([], 1, 0),
    "qti21/items/mc_calc3.xml": ([], 1, 0),
    "qti21/items/order.xml": ([], 1, 0),
    "qti21/items/match.xml": ([], 1, 0),
    "qti21/items/text_entry.xml": ([], 1, 0),
    "qti21/items/extended_text.xml": ([], 1, 0),
    "qti21/items/nested_object.xml": ([], 1, 0),
    "qti21/test_qti_2.1": ([0, 3], 3, 1),
}


def read(path):
    if path.is_file():
        return read_questions(path.name, path.read_bytes())
    files = [file for file in sorted(path.rglob("*")) if file.is_file()]
    return read_questions(
        "package.zip", zipped({file.relative_to(path).as_posix(): file.read_bytes() for file in files})
    )


def sample(name):
    return read(shared("formats") / name)


@pytest.mark.parametrize("name", SAMPLES)
def test_sample_yields_its_questions_and_accounts_for_the_rest(name):
    keys, others, parts = SAMPLES[name]
    result = sample(name)
    found = [question.answer_index for question in result.questions]
    assert (len(found) if isinstance(keys, int) else found) == keys
    assert Counter(problem.question_kept for problem in result.skipped) == Counter(
        {False: others, True: parts}
    )
    lines = ["line 3", "line 5", "line 7", "line 18"] if name == "aiken/aiken_errors.txt" else []
    assert [error.place for error in result.errors] == lines


def test_no_sample_is_left_untried():
    root = shared("formats")
    files = [path.relative_to(root) for path in root.glob("*/**/*") if path.is_file()]
    samples = [path for path in files if "xsd" not in path.parts and not path.name.startswith("LICENSE")]
    assert len(samples) > len(SAMPLES)
    assert [path for path in samples if not any(map(path.is_relative_to, SAMPLES))] == []


def test_gift_examples_by_type():
    result = sample("gift/examples.txt")
    assert sum("____" in question.stem for question in result.questions) == 7
    assert Counter(problem.reason.split()[0] for problem in result.skipped) == {
        "not": 2,
        "short-answer": 9,
        "numerical": 8,
        "matching": 3,
        "partial": 3,
    }


def test_markup_and_feedback_are_not_option_text():
    gift = sample("gift/questions.gift.txt").questions[0]
    assert (gift.options, len(gift.option_feedback)) == (["yellow", "red", "blue"], 3)
    inline = sample("qti21/items/feedbackInline.xml").questions[0]
    assert (inline.options, list(inline.option_feedback)) == (["True", "False"], ["True", "False"])


def test_stems_keep_formulas_and_the_text_outside_the_prompt():
    assert "E=mc²" in to_plain(sample("qti21/items/math.xml").questions[0].stem)
    assert to_plain(sample("qti21/test_qti_2.1").questions[1].answer) == "1/3"
    assert len(sample("qti21/items/choice.xml").questions[0].stem.split("\n\n")) == 3


@pytest.mark.parametrize(
    ("raw", "converted"),
    [
        ("sciq/test.json", "sciq/test.jsonl"),
        ("sciq/valid.json", "sciq/valid.jsonl"),
        ("dgen/total_new_cleaned_test.json", "dgen/test.jsonl"),
        ("dgen/total_new_cleaned_train.json", "dgen/train.jsonl"),
        ("reclor/val.json", "reclor/valid.jsonl"),
        ("reclor/train.json", "reclor/train.jsonl.xz"),
    ],
)
def test_raw_data_set_matches_its_conversion(raw, converted):
    def content(question):
        texts = [question.passage or "", question.stem, *question.options]
        return [" ".join(text.split()) for text in texts], question.answer_index

    result = read(shared("data/raw-samples") / raw)
    expected = read(shared("data") / converted).questions[:20]
    assert len(expected) == 20
    assert [content(question) for question in result.questions] == [
        content(question) for question in expected
    ]


def test_race_passages_match_their_conversion():
    lines = lzma.decompress(shared("data/race/test.jsonl.xz").read_bytes()).splitlines()
    expected = {record["id"].removeprefix("race-"): record for record in map(json.loads, lines)}
    questions = [
        question
        for path in shared("data/raw-samples/race/test").glob("*/*.txt")
        for question in read(path).questions
    ]
    assert len(questions) > 60
    for question in questions:
        record = expected[question.id]
        assert question.answer.strip() == record["answer"].strip()
        assert (question.answer_index, question.passage) == (
            record["answer_index"],
            record["passage"].strip(),
        )


def test_reclor_without_keys_is_refused_not_guessed():
    result = read(shared("data/raw-samples/reclor/test.json"))
    assert result.questions == []
    assert [error.reason for error in result.errors] == ["the question has no key"] * 20
