import lzma
from itertools import islice

import pytest

from foilsmith.core.generation import Request
from foilsmith.core.questions import BLANK, Kind, Question
from foilsmith.formats.documents import read_document
from foilsmith.methods.morphology.baselines import Baselines
from foilsmith.methods.morphology.choosing import Blank
from foilsmith.methods.morphology.completing import complete
from foilsmith.methods.morphology.exercises import ExerciseMaker
from tests.formats.questions.support import shared


@pytest.fixture(scope="module")
def tamil(train_morphology):
    with lzma.open(shared("data/tamil/books.txt.xz"), "rt", encoding="utf-8") as books:
        return train_morphology(list(islice(filter(str.strip, books), 0, None, 5)), epochs=1, dimensions=30)


def offered(model, stem, key):
    (done,) = complete(model, [Question(stem=stem, answer=key)], 20)
    return done.question.distractors


def test_tamil_gets_other_cases_and_no_form_that_also_fits(tamil):
    assert tamil.lexicon.language == "ta"
    options = offered(tamil, "பண்டைய மன்னர்கள் தமிழ் ____ பாடுபட்டனர்", "வளர்ச்சிக்கு")
    assert len(options) >= 3 and all(option.startswith("வளர்ச்சி") for option in options)
    assert not {"வளர்ச்சிக்கு", "வளர்ச்சிக்குப்", "வளர்ச்சிக்கும்"} & set(options)


def test_tamil_sandhi_is_learnt_and_does_not_mark_the_key(tamil):
    assert tamil.lexicon.sandhi.joiners == ["க்", "ச்", "த்", "ப்"]
    options = offered(tamil, "நான் அந்த ____ பார்த்தேன்.", "மனிதனைப்")
    assert "மனிதனுக்குப்" in options
    assert not {"மனிதனை", "மனிதனைக்", "மனிதர்களைப்"} & set(options)


def test_a_tamil_plural_is_no_distractor_for_its_singular(tamil):
    (done,) = complete(tamil, [Question(stem="அங்கே ____ உண்டு.", answer="மரம்")])
    assert [flag.rule for flag in done.flags if flag.option == "மரங்கள்" and "plural" in flag.message] == [
        "second-key"
    ]


def test_the_vector_baseline_gives_the_nearest_words(tamil):
    key = tamil.vectors[tamil.numbers["அவன்"]]
    nearest = Baselines(tamil).vectors(Blank("", "அவன்", ""), 3)
    cosines = [tamil.vectors[tamil.numbers[word]] @ key for word in nearest]
    assert cosines == pytest.approx(sorted(tamil.vectors @ key, reverse=True)[1:4], abs=1e-5)


def test_russian_needs_no_change(train_morphology):
    documents = [read_document(p.name, p.read_bytes()) for p in sorted(shared("data/prose/ru").iterdir())]
    model = train_morphology([block.text for document in documents for block in document.blocks])
    options = offered(model, "Заводу нужны деньги для покупки ____ станков.", "новых")
    assert len(options) >= 3 and all(option.startswith("нов") for option in options)
    questions = ExerciseMaker(model, documents[:3]).make(Request({Kind.CLOZE: 10})).questions
    assert len(questions) == 10
    for question in questions:
        assert question.language == "ru"
        assert question.stem.replace(BLANK, question.answer) == question.evidence.text
        assert {option[:3] for option in question.distractors} == {question.answer[:3]}
