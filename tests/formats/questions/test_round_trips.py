import gzip
import json
import lzma

import pytest

from foilsmith.core.arrangement import arrange
from foilsmith.core.errors import InputError
from foilsmith.core.questions import Kind, Provenance, Question
from foilsmith.formats.questions import FORMATS, format_for, read_questions
from tests.formats.questions import awkward
from tests.formats.questions.support import (
    ESCAPING,
    FULL,
    READABLE,
    essentials,
    export,
    round_trip,
    unzipped,
)

COMMON = {
    "marked",
    "id",
    "stem",
    "answer",
    "distractors",
    "answer_index",
    "passage",
    "feedback",
    "option_feedback",
    "evidence",
}
HELD = {
    "moodle": COMMON | {"tags", "shuffle"},
    "gift": COMMON | {"tags"},
    "canvas": COMMON | {"shuffle"},
    "qti21": COMMON | {"shuffle"},
    "csv": COMMON | {"tags", "shuffle"},
    "xlsx": COMMON | {"tags", "shuffle"},
    "jsonl": set(Question.model_fields),
}
BOTH = Question(
    id="both", stem="Which are gases?", answer="both a and b", distractors=("neon", "argon", "iron")
)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("format", HELD)
def test_awkward_text_survives(format, seed):
    questions = [FULL, *awkward.questions(seed)]
    for before, after in zip(questions, round_trip(questions, format), strict=True):
        assert after.model_dump(include=HELD[format]) == before.model_dump(include=HELD[format])


@pytest.mark.parametrize("seed", range(8))
def test_aiken_carries_a_question_whole_or_refuses_it(seed):
    questions = [
        question.model_copy(update={"id": str(number), "passage": None})
        for number, question in enumerate(awkward.questions(seed))
    ]
    data, result = export(questions, "aiken")
    refused = {refusal.id for refusal in result.refused}
    read = read_questions("bank.txt", data, "aiken")
    assert 0 < len(refused) < len(questions)
    assert read.errors == []
    assert essentials(read.questions) == essentials(each for each in questions if each.id not in refused)


@pytest.mark.parametrize("format", READABLE)
def test_characters_that_need_escaping_are_unchanged(format):
    assert essentials(round_trip([ESCAPING], format)) == essentials([ESCAPING])


@pytest.mark.parametrize("format", READABLE)
def test_format_is_recognised_whatever_the_file_is_called(format):
    data, _ = export([ESCAPING, FULL], format)
    for name in ("download", "bank.txt", "bank.zip"):
        result = read_questions(name, data)
        assert (result.format, len(result.questions)) == (format, 2)


@pytest.mark.parametrize("format", READABLE)
def test_repeated_options_are_read_so_that_they_can_be_flagged(format):
    question = Question(stem="Which?", answer="Mitosis", distractors=("mitosis", "mitosis"), answer_index=1)
    assert essentials(round_trip([question], format)) == essentials([question])


@pytest.mark.parametrize("format", [name for name in READABLE if name != "jsonl"])
def test_control_characters_do_not_break_the_file(format):
    question = Question(
        stem="Bell\x07 and\x00 null\ufffe?", answer="a\x1bb", distractors=("c",), answer_index=0
    )
    assert essentials(round_trip([question], format)) == [("Bell and null?", ["ab", "c"], 0)]


@pytest.mark.parametrize("format", FORMATS)
def test_a_question_without_distractors_is_kept_only_where_it_can_wait(format):
    _, result = export([Question(id="bare", stem="Which?", answer="this"), ESCAPING], format)
    refused = [] if format in ("jsonl", "text") else ["bare: it has no distractors"]
    assert ([str(refusal) for refusal in result.refused], result.written) == (refused, 2 - len(refused))


@pytest.mark.parametrize(
    ("format", "setting"),
    [
        ("moodle", "<shuffleanswers>{}</shuffleanswers>"),
        ("canvas", "<shuffle_answers>{}</shuffle_answers>"),
        ("qti21", 'shuffle="{}"'),
    ],
)
def test_the_lms_is_told_not_to_shuffle_options_that_name_each_other(format, setting):
    def xml(questions):
        data, _ = export(arrange(questions), format)
        return data.decode() if format == "moodle" else "".join(unzipped(data).values())

    assert setting.format("false") in xml([FULL, BOTH])
    assert setting.format("true") in xml([FULL]) and setting.format("false") not in xml([FULL])
    assert round_trip(arrange([BOTH]), format)[0].options == ["neon", "argon", "iron", "both a and b"]


@pytest.mark.parametrize("format", ["gift", "aiken"])
def test_a_format_that_cannot_stop_shuffling_refuses_them(format):
    _, result = export(arrange([BOTH, ESCAPING]), format)
    assert [refusal.id for refusal in result.refused] == ["both"]
    assert "Moodle XML" in result.refused[0].reason


def test_jsonl_keeps_every_field_and_can_be_compressed():
    question = FULL.model_copy(
        update={"kind": Kind.CLOZE, "spares": ("x y",), "provenance": Provenance(method="terms", seed=3)}
    )
    data, _ = export([question, Question(stem="Which?", answer="this")], "jsonl")
    assert json.loads(data.decode().splitlines()[1]) == {
        "id": "",
        "stem": "Which?",
        "answer": "this",
        "distractors": [],
    }
    for name, content in {
        "b.jsonl": data,
        "b.jsonl.gz": gzip.compress(data),
        "b.jsonl.xz": lzma.compress(data),
    }.items():
        assert read_questions(name, content).questions == [
            question,
            Question(id="b-2", stem="Which?", answer="this"),
        ]


def test_format_follows_the_file_name():
    names = ["a.jsonl", "a.CSV", "a.xlsx", "a.gift", "a.gift.txt", "a.xml", "a.zip", "a.txt", "a.html"]
    expected = ["jsonl", "csv", "xlsx", "gift", "gift", "moodle", "canvas", "aiken", "html"]
    assert [format_for(name) for name in names] == expected
    for name in ("a.pdf", "a", "a.jsonl.gz"):
        with pytest.raises(InputError, match="which format"):
            format_for(name)
