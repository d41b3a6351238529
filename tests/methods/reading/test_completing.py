"""On the real entailment models."""

import pytest

from foilsmith.core.completion import Resources
from foilsmith.core.questions import Kind, Provenance, Question
from foilsmith.methods.reading import completer, gate, writing
from foilsmith.methods.reading.candidates import Item
from foilsmith.worker.distractor_pipeline import ModelDistractorPipeline
from tests.methods.reading.texts import CHINESE, ENGLISH, RUSSIAN

FILLER = " ".join(f"Shelf {number} holds a map of district {number + 500}." for number in range(2, 150))


@pytest.fixture(scope="module")
def complete(models, tmp_path_factory):
    pipeline = ModelDistractorPipeline(models, tmp_path_factory.mktemp("cache"))
    return lambda *questions: pipeline.complete(questions, 3, Resources(), lambda: None)


def words(text):
    return "".join(filter(str.isalnum, text.lower().replace("ё", "е")))


@pytest.mark.parametrize(
    ("passage", "true_stem", "true_key", "false_stem", "false_key"),
    [
        (
            ENGLISH,
            "Which of these is true?",
            "A storm ruined the first building.",
            "Which of these is NOT true?",
            "The council paid for the roof.",
        ),
        (
            RUSSIAN,
            "Какое высказывание СООТВЕТСТВУЕТ тексту?",
            "Старое здание разрушила буря.",
            "Какое высказывание НЕ СООТВЕТСТВУЕТ тексту?",
            "Сельский совет помог с ремонтом.",
        ),
        (
            CHINESE,
            "下列哪项说法是正确的？",
            "旧楼被暴风雨毁坏了。",
            "下列哪项说法是错误的？",
            "图书馆的旧楼至今完好。",
        ),
    ],
    ids=["en", "ru", "zh"],
)
def test_distractors_have_the_polarity_that_the_stem_needs(
    complete, passage, true_stem, true_key, false_stem, false_key
):
    falsehoods, truths = (
        each.question.distractors
        for each in complete(
            Question(stem=true_stem, answer=true_key, passage=passage),
            Question(stem=false_stem, answer=false_key, passage=passage),
        )
    )
    assert len(falsehoods) == len(truths) == 3
    assert not [each for each in falsehoods if words(each) in words(passage)]
    assert all(words(each).replace("рассказчик", "я") in words(passage) for each in truths)
    # The sentence that refutes the key would give it away.
    assert not [each for each in truths if any(word in each for word in ("roof", "ремонт", "旧楼"))]


def test_wrong_titles_are_details_in_the_keys_style(complete):
    key = "A Village Keeps Its Library"
    (made,) = complete(Question(stem="Choose one.", kind=Kind.TITLE, answer=key, passage=ENGLISH))
    titles = made.question.distractors
    assert len(set(titles)) == 3
    assert all(title.split()[-1].istitle() and not title.endswith(".") for title in titles)
    assert "The Library" not in titles


class Scripted:
    def __init__(self, options):
        self.options = options

    def write_sets(self, cues, beams):
        return [self.options for _ in cues]


@pytest.mark.parametrize("kind", [Kind.TRUE_STATEMENT, Kind.FALSE_STATEMENT])
def test_what_a_model_writes_is_heard_against_the_end_of_a_passage_far_longer_than_the_window(models, kind):
    true, false = "The new library is beside the river.", "The roads were safe in winter."
    question = Question(
        stem="Choose.", kind=kind, answer="The first library opened in 1952.", passage=f"{FILLER} {ENGLISH}"
    )
    writers = completer.Writers(models, Scripted([f'"{true}"', f"- {false}", "Whales sing in the ocean."]))
    (made,) = completer.complete([question], 3, writers, "sequence", Provenance(method="test"), lambda: None)
    kept, refused = (false, true) if kind is Kind.TRUE_STATEMENT else (true, false)
    assert made.question.distractors == (kept,)
    assert {flag.option: flag.rule for flag in made.flags} == {
        refused: "second-key",
        "Whales sing in the ocean.": "off-topic",
    }


def test_a_language_that_the_table_lacks_gets_nothing(complete):
    passage = "Het dorp opende één bibliotheek in het jaar 1952. De wegen waren gevaarlijk in de winter."
    question = Question(
        stem="Wat klopt niet?", kind=Kind.FALSE_STATEMENT, answer="Er was geen dorp.", passage=passage
    )
    (made,) = complete(question)
    assert (made.question.distractors, [flag.rule for flag in made.flags]) == ((), ["language"])


def test_a_models_restatement_is_altered_only_if_the_passage_bears_it_out(models):
    item = Item.of(
        Question(stem="Which is true?", answer="The first library opened in 1952.", passage=ENGLISH)
    )
    proposed = writing.written(
        item, ["The roads were dangerous.", "The villagers destroyed the old building."]
    )
    case = gate.Case(item, [each for each in writing.with_model(item, [], list(proposed)) if each.change], 3)
    gate.hear([case], models.entailer, lambda _: False, lambda: None)
    assert [each.text for each in case.passed] == ["The roads were safe."]
    # This contradicts what the model made up, and is true.
    assert "The villagers did not destroy the old building." in [flag.option for flag in case.flags]


@pytest.mark.parametrize("passage", ["...", ENGLISH * 400], ids=["empty", "huge"])
def test_an_unfit_passage_is_named_as_the_cause(complete, passage):
    (made,) = complete(Question(stem="Which is true?", answer="It rained.", passage=passage))
    assert (made.question.distractors, [flag.rule for flag in made.flags]) == ((), ["passage"])
