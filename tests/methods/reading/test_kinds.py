import pytest

from foilsmith.core.languages import language_table
from foilsmith.core.questions import Kind, Question
from foilsmith.methods.sources.seq2seq.templates import examples, template_for
from foilsmith.methods.text.reading_kinds import kind_of_stem
from foilsmith.methods.text.reading_passage import passage_of
from tests.methods.reading.texts import ENGLISH, RUSSIAN

TRUE, FALSE = Kind.TRUE_STATEMENT, Kind.FALSE_STATEMENT


@pytest.mark.parametrize(
    ("stem", "kind"),
    [
        ("Which of the following is TRUE?", TRUE),
        ("Which of the following about why he did not go is true?", TRUE),
        ("Which of these isn’t correct according to the text?", FALSE),
        ("Which of the following might NOT be true?", FALSE),
        ("All of the following are true EXCEPT ____.", FALSE),
        ("Which is not true EXCEPT ____?", None),
        ("Which of the following is the correct order of events?", None),
        ("What is wrong with the bicycle?", None),
        ("When did her dream come true?", None),
        ("What would be the best title for the passage?", Kind.TITLE),
        ("Why does the writer use this title for the story?", None),
        ("When did she win her first title?", None),
        ("Какие из высказываний соответствуют содержанию текста?", TRUE),
        ("Какое высказывание HE COOTBETCTBYET тексту?", FALSE),  # in Latin letters
        ("Какое из утверждений неверно?", FALSE),
        ("Какое название лучше всего подойдёт для этого текста?", Kind.TITLE),
        ("Какое название получил город?", None),
        ("下列哪项说法不正确？", FALSE),
        ("Welche Aussage trifft zu?", TRUE),
        ("Welche Aussage trifft nicht zu?", FALSE),
        ("Welche Überschrift passt am besten?", Kind.TITLE),
        ("Welchen Titel gewann sie?", None),
        ("¿Cuál de las siguientes afirmaciones es verdadera?", TRUE),
        ("¿Qué afirmación no es correcta?", FALSE),
        ("¿Cuál es el mejor título para el texto?", Kind.TITLE),
        ("Laquelle des affirmations suivantes est vraie ?", TRUE),
        ("Quelle affirmation n'est pas exacte ?", FALSE),
        ("Quel titre convient le mieux au texte ?", Kind.TITLE),
    ],
)
def test_a_stem_tells_what_it_asks_for(stem, kind):
    assert kind_of_stem(stem) is kind


@pytest.mark.parametrize("language", language_table(), ids=lambda each: each.code)
def test_the_stems_that_generate_writes_are_understood(language):
    assert (kind_of_stem(language.wording.true), kind_of_stem(language.wording.false)) == (TRUE, FALSE)


def test_a_passage_loses_its_numbering():
    assert passage_of(RUSSIAN, "ru").sentences[2] == "Зимой дороги были опасными."


def test_the_reading_template_is_for_reading_questions_and_keeps_what_options_are_about():
    term = Question(stem="What carried the books?", answer="bicycle", distractors=("cart",), passage=ENGLISH)
    statement = Question(
        stem="Какое из утверждений неверно?",
        answer="Дороги были безопасными.",
        distractors=("Новая библиотека стоит у реки.",),
        passage=RUSSIAN,
    )
    assert (template_for([term]), template_for([statement])) == ("stem-and-key", "reading")
    cue = examples([statement], "reading")[0].cue
    assert cue.prompt == (
        "ВОПРОС: Какое высказывание НЕ СООТВЕТСТВУЕТ тексту? ПРАВИЛЬНЫЙ ОТВЕТ: Дороги были безопасными. "
        "НЕПРАВИЛЬНЫЕ ВАРИАНТЫ ОТВЕТА:"
    )
    assert [place for place, _ in cue.sentences[:2]] == [11, 2]
