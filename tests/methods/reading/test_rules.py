import pytest

from foilsmith.core.questions import Kind, Question
from foilsmith.methods.reading import english, russian
from foilsmith.methods.reading.candidates import Item, from_passage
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
    ],
)
def test_a_stem_tells_what_it_asks_for(stem, kind):
    assert kind_of_stem(stem) is kind


def said(reader, text, language):
    return [each.text for each in reader.statements(passage_of(text, language))]


def test_only_what_the_passage_asserts_and_can_be_read_alone_is_lifted():
    text = f"{ENGLISH} Libraries are useless. But this is wrong. I visited the garden with a friend."
    found = said(english, text, "en")
    assert {"The roads were dangerous in winter.", "The writer visited the garden with a friend."} <= set(
        found
    )
    assert not [each for each in found if any(word in each for word in ("She", "Nobody", "Why", "useless"))]
    assert "Reading spoiled the eyes." not in found


def test_russian_loses_its_numbering_and_names_the_narrator():
    speech = " Мальчик крикнул: — Библиотека сгорела. Книги пропали в огне."
    found = said(russian, RUSSIAN + speech, "ru")
    assert {"Зимой дороги были опасными.", "Рассказчик впервые пришёл в библиотеку осенью."} <= set(found)
    assert not [each for each in found if any(word in each for word in ("(", "Она", "Почему", "огне"))]


@pytest.mark.parametrize(
    ("statement", "wanted", "unwanted"),
    [
        ("The council did not pay for a roof.", "The council paid for a roof.", "not not"),
        ("It was an easy road.", "It was a difficult road.", "an difficult"),
        ("Most children borrowed books.", "Few children borrowed books.", "All"),
        ("Some farmers read books.", "All farmers read books.", "not"),
        ("Зимой дороги были опасными.", "Зимой дороги были безопасными.", "безопасный"),
        ("Совет не помог библиотеке.", "Совет помог библиотеке.", "помешал"),
        ("Жители не имели денег на 3 окна.", "Жители не имели денег на 4 окна.", "Жители имели"),
        ("Дети помогали Ивану.", "Дети помогали Николаю.", "Николай."),
    ],
)
def test_an_edit_is_grammatical_and_contradicts(statement, wanted, unwanted):
    reader, passage = (english, (ENGLISH, "en")) if statement.isascii() else (russian, (RUSSIAN, "ru"))
    edits = [each.text for each in reader.edits(statement, passage_of(*passage))]
    assert wanted in edits
    assert not [each for each in edits if unwanted in each]


def test_a_name_is_not_swapped_for_another_of_the_same_person():
    text = "Александр открыл окно. Потом Зеленин сел за стол. Вечером Саша устал. Утром пришёл Николай."
    edits = russian.edits("Александр открыл окно.", passage_of(text, "ru"))
    assert [each.text for each in edits if "не" not in each.text.split()] == ["Николай открыл окно."]


def test_a_long_russian_sentence_is_cut_only_where_the_start_stays_true():
    text = "Трудно найти читателя, забывшего первую книгу. Река замёрзла до дна, рыбаки вернулись в деревню."
    found = said(russian, text, "ru")
    assert {"Река замёрзла до дна.", "Рыбаки вернулись в деревню."} <= set(found)
    assert "Трудно найти читателя." not in found


def test_a_number_that_is_only_a_bound_is_left_alone():
    edits = english.edits("The hall holds up to 300 people.", passage_of(ENGLISH, "en"))
    assert all("300" in each.text for each in edits)


def test_an_open_question_that_asks_for_the_exception_gets_no_variant_of_its_key():
    def offered(stem):
        return [
            each.text for each in from_passage(Item.of(Question(stem=stem, answer="Иван.", passage=RUSSIAN)))
        ]

    assert "Николай." in offered("Кто нашёл уцелевшие книги?")
    assert offered("Кто не участвовал в стройке?") == []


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
