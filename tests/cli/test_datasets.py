"""`dataset`, and training and evaluating on reading questions, with the scripted pipelines."""

import json
from pathlib import Path

import pytest

from foilsmith.core.questions import Kind, Question
from tests.methods.reading.texts import ENGLISH, RUSSIAN
from tests.scripted import ScriptedPipelines
from tests.stocking import write_lines

OPTIONS = ["It rained.", "It snowed.", "It froze.", "It thawed."]
RACE = {
    "Which of the following is NOT true?": OPTIONS,
    "What is the best title for the passage?": ["Books", "Roads", "Farms", "Roofs"],
    "Who carried the books?": OPTIONS,
    "Which of the following is true?": [*OPTIONS[:3], "All of the above."],
    "Which statement is true?": ["It is illegible.", *OPTIONS[1:]],
    "Which one is true?": ["It did not rain.", *OPTIONS[1:]],
}


def lines(name):
    return [json.loads(line) for line in Path(name).read_text("utf-8").splitlines()]


@pytest.fixture
def race(run):
    Path("RACE/high").mkdir(parents=True)
    record = {
        "article": ENGLISH,
        "questions": list(RACE),
        "options": list(RACE.values()),
        "answers": ["B"] * 6,
    }
    Path("RACE/high/1.txt").write_text(json.dumps(record | {"id": "high1.txt"}))
    Path("RACE/README.txt").write_text("About these files")


def test_picking_keeps_the_english_and_says_what_it_left(run, race):
    said = run("dataset pick RACE --kind title --kind true-statement -o out.jsonl").stderr
    assert "Kept 3 of 6 questions: 2 of other kinds left out. Dropped 1: names-options 1." in said
    assert "Left out: README.txt" in said
    assert [(each["id"], each["kind"]) for each in lines("out.jsonl")][:2] == [
        ("high1-1", "title"),
        ("high1-4", "true-statement"),
    ]


def test_translating_keeps_polarity_and_the_keys_place_and_drops_what_it_damages(run, race):
    said = run("dataset pick RACE --language ru -o out.jsonl").stderr
    assert all(words in said for words in ("Kept 2 of 6", "bad-translation 1", "lost-negation 1"))
    first = lines("out.jsonl")[0]
    assert (first["stem"], first["language"]) == ("Какое высказывание НЕ СООТВЕТСТВУЕТ тексту?", "ru")
    assert (first["answer"], first["answer_index"]) == ("ит сношед.", 1)
    assert first["english"]["answer"] == "It snowed." and "library" not in first["passage"]
    assert "only into Russian (ru)" in run("dataset pick RACE --language de", status=1).stderr


def test_options_that_translate_alike_are_dropped(run, race):
    pipelines = ScriptedPipelines()
    pipelines.distractors.translate = lambda model, texts: [
        "Не так" + "о" * (len(text) // 20 * 20) for text in texts
    ]
    said = run("dataset pick RACE --language ru", status=1, pipelines=pipelines).stderr
    assert "same-options 4" in said and "nothing was written" in said


STEM, A, B, C, D = (
    "Which statements about ice are true? Select all that apply.",
    "It floats",
    "It melts",
    "It is cold",
    "It burns",
)
MOODLE_ANSWERS = "".join(
    f'<answer fraction="{credit}"><text>{text}</text></answer>'
    for text, credit in ((A, 33), (B, 33), (D, -100), (C, 33))
)
EXAMS = {
    "a.csv": f'Question,A,B,C,D,Answer\n{STEM},{A},{B},{D},{C},"a, B and D"\n',
    "b.csv": f"Question;Option 1;Option 2;Option 3;Option 4;Answer\n{STEM};{A};{B};{D};{C};124\n",
    "c.jsonl": json.dumps({"stem": STEM, "answer": [A, B, C], "distractors": [D]}),
    "d.gift": f"{STEM}{{~%33%{A} ~%33%{B} ~%-100%{D} ~%33%{C}}}",
    "e.xml": f'<quiz><question type="multichoice"><questiontext><text>{STEM}</text></questiontext>'
    f"<single>false</single>{MOODLE_ANSWERS}</question></quiz>",
}


@pytest.mark.parametrize("name", EXAMS)
def test_more_keys_than_distractors_flip_the_stem(run, name):
    Path(name).write_text(EXAMS[name])
    assert "1 had their stems flipped" in run(f"dataset convert {name} -o out.jsonl").stderr
    (made,) = lines("out.jsonl")
    assert (made["stem"], made["kind"]) == ("Which statement about ice is NOT true?", "false-statement")
    assert (made["answer"], made["distractors"]) == (D, [A, B, C]) and "other_keys" not in made
    run(f"import {name} --bank Ice", status=1)


def test_other_items_keep_their_first_key_and_never_offer_another(run):
    def item(stem, *labels):
        return {
            "question": stem,
            "answers": [{"text": f"Ответ {n}", "label": each} for n, each in enumerate(labels)],
        }

    items = [
        item("Какие из высказываний не соответствуют тексту? Укажите номера ответов.", 1, 0, 1, 0),
        item("Кто помогал библиотеке?", 0, 1, 1),
        item("Кто читал?", 1, 1),
    ]
    Path("muserc.jsonl").write_text(json.dumps({"idx": 7, "passage": {"text": RUSSIAN, "questions": items}}))
    assert "Dropped 1: no-distractor 1." in run("dataset convert muserc.jsonl -o out.jsonl").stderr
    assert [
        (each["id"], each["stem"], each["answer"], each["distractors"]) for each in lines("out.jsonl")
    ] == [
        ("7-0", "Какое высказывание НЕ СООТВЕТСТВУЕТ тексту?", "Ответ 0", ["Ответ 1", "Ответ 3"]),
        ("7-1", "Кто помогал библиотеке?", "Ответ 1", ["Ответ 0"]),
    ]


def reading_questions(count):
    return [
        Question(
            id=str(n),
            stem="Что верно?",
            kind=Kind.TRUE_STATEMENT,
            answer=f"Полка {n} пуста.",
            distractors=(f"На полке номер {n} стоят словари.", f"Полка номер {n} сломана."),
            passage=f"{RUSSIAN} Полка {n} пуста.",
        )
        for n in range(count)
    ]


def test_russian_reading_questions_choose_their_template_and_base(run):
    write_lines(Path("ru.jsonl"), reading_questions(40))
    pipelines = ScriptedPipelines()
    run("train distractors ru.jsonl --name ru", pipelines=pipelines)
    run("complete ru.jsonl --model ru -o out.jsonl", pipelines=pipelines)
    assert pipelines.distractors.trained[0][0] == "ai-forever/ruT5-base"
    assert pipelines.distractors.calls[0][1].generator.template == "reading"


def test_sentences_are_scored_beside_a_floor(run):
    write_lines(Path("ru.jsonl"), reading_questions(4))
    scores = json.loads(run("evaluate distractors ru.jsonl --predictions ru.jsonl --json").stdout)
    for name in ("bleu", "chrf", "meteor", "rouge_l", "bertscore"):
        assert scores[name]["value"] > 0.99 and scores[f"floor_{name}"]["value"] < 0.9
    pipelines = ScriptedPipelines()
    scores = json.loads(
        run(
            "evaluate distractors ru.jsonl --untuned rugpt3small_based_on_gpt2 --no-bertscore --json",
            pipelines=pipelines,
        ).stdout
    )
    assert pipelines.distractors.calls[0][1].untuned == "ai-forever/rugpt3small_based_on_gpt2"
    assert "bertscore" not in scores and scores["ungated_chrf"]["value"] < scores["floor_chrf"]["value"]
