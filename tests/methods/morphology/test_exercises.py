import pytest

from foilsmith.core.documents import Block, Document
from foilsmith.core.errors import InputError
from foilsmith.core.generation import Request
from foilsmith.core.questions import BLANK, Kind
from foilsmith.methods.morphology.carriers import require_documents_in_script
from foilsmith.methods.morphology.exercises import ExerciseMaker
from tests.methods.morphology.language import STEMS, document

TEXT = document(100)


@pytest.fixture(scope="module")
def maker(invented):
    return ExerciseMaker(invented, [TEXT])


def cloze(count, **rest):
    return Request({Kind.CLOZE: count}, **rest)


def pages(questions):
    return [int(question.evidence.location.split()[1]) for question in questions]


def test_exercises_cite_their_sentence_have_one_answer_and_spread_over_the_text(maker):
    questions = maker.make(cloze(10)).questions
    assert len(questions) == 10
    for question, page in zip(questions, pages(questions), strict=True):
        assert (
            question.stem.replace(BLANK, question.answer) == question.evidence.text == TEXT.blocks[page].text
        )
        assert {option[:5] for option in question.options} == {question.answer[:5]}
        assert len({option[-2:] for option in question.options}) == 4
    assert {page // 20 for page in pages(questions)} == set(range(5))


def test_the_request_alone_decides_the_batch(invented, maker):
    assert maker.make(cloze(5, seed=1)) == ExerciseMaker(invented, [TEXT]).make(cloze(5, seed=1))
    assert pages(maker.make(cloze(5, seed=1)).questions) != pages(maker.make(cloze(5, seed=2)).questions)


@pytest.mark.parametrize("memory", ["held", "tried"])
def test_a_later_batch_leaves_earlier_sentences_alone(maker, memory):
    first = maker.make(cloze(5))
    earlier = first.questions if memory == "held" else frozenset(first.tried)
    second = maker.make(cloze(5, **{memory: earlier}))
    assert len(set(pages(first.questions + second.questions))) == 10


def test_a_question_elsewhere_in_the_bank_is_not_repeated(maker):
    (old,) = maker.make(cloze(1)).questions
    batch = maker.make(cloze(1, with_answer_keys=lambda keys: [old] * (old.answer in keys)))
    assert [question.stem != old.stem for question in batch.questions] == [True]
    assert batch.rejections[0].flag.rule == "repeat"


def test_a_short_text_gives_a_shortfall_and_other_kinds_nothing(invented):
    short = Document(name="short.md", blocks=TEXT.blocks[:3] * 2)
    batch = ExerciseMaker(invented, [short]).make(Request({Kind.CLOZE: 10, Kind.QUESTION: 2}))
    assert sorted(pages(batch.questions)) == [0, 1, 2]
    assert batch.exhausted == {Kind.CLOZE, Kind.QUESTION}


def test_a_topic_is_a_heading_or_a_word_in_any_form(invented):
    maker = ExerciseMaker(invented, [TEXT, document(10, "rivers.md", "Rivers")])
    by_heading = maker.make(cloze(3, topics=("rivers",))).questions
    assert [(q.evidence.source, q.topic) for q in by_heading] == [("rivers.md", "rivers")] * 3
    stem = TEXT.blocks[0].text.split()[2][:5]
    by_word = maker.make(cloze(3, topics=(f"{stem}ayez",))).questions
    assert stem in STEMS and by_word and all(stem in question.evidence.text for question in by_word)
    assert maker.make(cloze(3, topics=("volcanoes",))).questions == []


def test_a_document_in_another_script_is_refused(invented):
    foreign = Document(name="дом.md", blocks=(Block(text="Мы живём в большом доме.", location=""),))
    with pytest.raises(InputError, match=r"дом\.md is in Cyrillic script"):
        require_documents_in_script(invented, [TEXT, foreign])
    assert ExerciseMaker(invented, [foreign]).make(cloze(1)).exhausted == {Kind.CLOZE}


@pytest.mark.parametrize(
    ("shape", "made"), [("{}.", 1), ("{}", 0), ("ni {}.", 0), ("{} X.", 0), ("{} (ni.", 0), ("{} ____.", 0)]
)
def test_only_a_whole_sentence_carries_an_exercise(invented, shape, made):
    block = Block(text=shape.format(TEXT.blocks[0].text.rstrip(".")), location="")
    maker = ExerciseMaker(invented, [Document(name="cut.md", blocks=(block,))])
    assert len(maker.make(cloze(1)).questions) == made
