import random
import re

import pytest

from foilsmith.core.languages import require_language
from foilsmith.methods.multilingual.analysers import grammar_of
from foilsmith.methods.multilingual.facts import Facts
from foilsmith.methods.multilingual.numbers import other_numbers, value
from foilsmith.methods.multilingual.source import AnalysedSource
from tests.methods.multilingual.texts import RUSSIAN, SIMPLIFIED, document


def grammar(code):
    return grammar_of(require_language(code))


def marked(code, text):
    """The sentence, and its mention that is in brackets."""
    sentence, start = re.sub(r"[\[\]]", "", text), text.index("[")
    span = start, text.index("]") - 1
    return sentence, next(m for m in grammar(code).mentions(sentence) if (m.start, m.end) == span)


def source(code, text):
    return AnalysedSource([document(text)], None, grammar(code))


def blanks(code, text):
    return Facts(source(code, text)).blanks


@pytest.mark.parametrize(
    ("text", "foil", "form"),
    [
        ("Лес растет в [Южной Америке].", "Северная Африка", "Северной Африке"),
        ("Послы отправились к [Рейну].", "Волга", "Волге"),
        ("Клетка дышит [митохондриями].", "хлоропласт", "хлоропластами"),
        ("Врач изучал работу [печени].", "желудок", "желудка"),
        ("Закон был открыт [Исааком Ньютоном].", "Джон Дальтон", "Джоном Дальтоном"),
        ("Премию дали [Джеймсу Дьюару].", "Антуан Лавуазье", "Антуану Лавуазье"),
        ("[Кислород] был открыт в Швеции.", "азот", "Азот"),
        ("Вода кипит при [низком] давлении.", "высокий", "высоком"),
        ("Добыча угля [увеличилась] за год.", "уменьшиться", "уменьшилась"),
        ("Река течет по [пяти] странам.", "7", "семи"),
        ("Храм построен в [XII] веке.", "14", "XIV"),
        ("[Перотти] показал вред неравенства.", "Стиглиц", "Стиглиц"),
        # The dictionary misreads one word of each pair, and the foil would stay in the nominative.
        ("Сон зависит от уровня [мелатонина].", "инсулин", None),
        ("Шоссе идет по долинам [Калифорнии].", "Невада", None),
        # The predicate, the adjective, the preposition or the noun would give these away.
        ("[Кислород] был открыт в Швеции.", "сера", None),
        ("Провод сделан из чистой [меди].", "алюминий", None),
        ("Лес растет в [Испании].", "Франция", None),
        ("В городе стоит [21] башня.", "25", None),
        ("Закон открыл [Исаак Ньютон].", "Мария Кюри", None),
    ],
)
def test_a_russian_foil_agrees_with_its_place_or_is_refused(text, foil, form):
    sentence, mention = marked("ru", text)
    assert grammar("ru").fit(foil, sentence, mention) == form


@pytest.mark.parametrize(
    ("code", "claim", "alone"),
    [
        ("ru", "Волга впадает в Каспийское море.", True),
        ("ru", "Менделеев составил таблицу, и она носит имя ученого.", False),
        ("ru", "Он составил таблицу элементов.", False),
        ("ru", "Этот закон был открыт позже всех.", False),
        ("ru", "Таблица элементов Дмитрия Менделеева.", False),
        ("ru", "Волга is the longest river of Europe.", False),
        ("zh-Hans", "长江注入东海。", True),
        ("zh-Hans", "他在1905年发表了论文。", False),
        ("zh-Hant", "這座城市建於1900年。", False),
        ("zh-Hans", "虽然长江很长。", False),
        ("zh-Hans", "也被称为扬子江。", False),
    ],
)
def test_a_claim_must_stand_alone(code, claim, alone):
    assert (grammar(code).why_dependent(claim) is None) == alone


def test_tidying_drops_asides_and_stray_spaces():
    assert grammar("ru").tidy("Однако Волга (Итиль) впадает в море[3] .") == "Волга впадает в море."
    assert (
        grammar("zh-Hant").tidy("此外， 長江 （揚子江）長 6,300 公里, 注入東海.")
        == "長江長6,300公里，注入東海。"
    )


def test_a_pronoun_keeps_the_sentence_that_explains_it():
    text = "Пулковская обсерватория стоит под Петербургом. Она была открыта в 1839 году."
    [blank] = [each for each in blanks("ru", text) if each.key == "1839"]
    assert blank.around("1839") == blank.sentence.evidence.text == text


@pytest.mark.parametrize(
    ("code", "text", "key"),
    [
        ("ru", "Озеро Байкал содержит более 20% пресной воды планеты.", "20"),
        ("ru", "Кофе выращивают в Бразилии и Колумбии на склонах гор.", "Бразилии"),
        ("ru", "Римляне плавили мягкие металлы, например свинец, в глиняных печах.", "свинец"),
        ("ru", "Иммунология изучает иммунную защиту организма от инфекций.", "Иммунология"),
        ("ru", "К 1916 году Транссибирская магистраль дошла до Хабаровска.", "1916"),
        ("zh-Hans", "到1916年，西伯利亚铁路已经修到了伯力。", "1916"),
        ("zh-Hans", "咖啡主要产于巴西、越南等热带国家。", "巴西"),
        ("zh-Hans", "贝加尔湖储存了地球上超过20%的地表淡水。", "20"),
    ],
)
def test_no_blank_where_others_are_as_true_or_the_stem_tells(code, text, key):
    assert key in [mention.text for mention in grammar(code).mentions(text)]
    assert key not in [blank.key for blank in blanks(code, text)]


def test_wrong_numbers_look_like_the_key_and_do_not_bracket_it():
    sentence, year = marked("ru", "Завод открыли в [1890] году и закрыли в 1925 году.")
    ranks = set()
    for seed in range(40):
        years = [int(each) for each in other_numbers(year, sentence, random.Random(seed))[:3]]
        assert len(set(years)) == 3 and 1890 not in years and max(years) < 1925
        ranks.add(sum(each < 1890 for each in years))
    assert ranks == {0, 1, 2, 3}
    sentence, share = marked("ru", "Леса покрывают [45,5]% площади края.")
    shares = other_numbers(share, sentence, random.Random(0))
    assert len(shares) >= 3 and all(re.fullmatch(r"\d+,\d", each) and value(each) < 100 for each in shares)


@pytest.mark.parametrize(
    ("code", "text", "joiner"), [("ru", RUSSIAN, " "), ("zh-Hans", SIMPLIFIED, "")], ids="rz"
)
def test_damaged_text_raises_nothing(code, text, joiner):
    chance, found = random.Random(0), 0
    for _ in range(10):
        pieces = [each for each in (text.split() if joiner else text) if chance.random() < 0.85]
        damaged = joiner.join(each + chance.choice([""] * 20 + [*".。，,0·«"]) for each in pieces)
        for blank in blanks(code, damaged.replace("#", "")):
            assert blank.around(blank.key) == blank.sentence.clean
            found += 1
    assert found


def test_half_a_name_is_no_person():
    def people(text):
        return [each.text for each in grammar("zh-Hans").mentions(text) if each.sort == "person"]

    assert people("詹姆斯·杜瓦制成了液氧。") == ["詹姆斯·杜瓦"]
    assert people("阿布·拉伊汗·比鲁尼测量了地球。") == []


@pytest.mark.parametrize(
    ("code", "clear", "unclear"),
    [
        (
            "ru",
            "Суэцкий канал оказался очень дорогим для Египта.",
            "Проект оказался очень дорогим для казны.",
        ),
        (
            "ru",
            "В 1869 году Лессепс открыл судоходный канал.",
            "В 1869 году комиссия открыла судоходный канал.",
        ),
        ("ru", "Волга впадает в Каспийское море.", "Волга впадаетв Каспийское море и мелеет."),
        ("zh-Hans", "莱茵河发源于阿尔卑斯山的冰川。", "学校吸引了很多学生前来学习。"),
    ],
)
def test_a_claim_that_leans_or_is_damaged_ranks_lower(code, clear, unclear):
    def clarity(text):
        return max(Facts(source(code, text)).clarity.values())

    assert clarity(clear) > clarity(unclear) + 0.1


@pytest.mark.parametrize(
    ("code", "sentence", "claim"),
    [
        ("ru", "Город взяли в 1930 году, а немецкая армия ушла из него.", "Город взяли в 1930 году."),
        ("zh-Hant", "鐵路於1909年建成，但它很快就停運了。", "鐵路於1909年建成。"),
        ("zh-Hans", "伽利略也发现了四颗卫星。", "伽利略发现了四颗卫星。"),
    ],
)
def test_what_leans_is_cut_from_a_claim(code, sentence, claim):
    assert claim in grammar(code).claims(sentence)


@pytest.mark.parametrize(
    ("code", "text", "topic"),
    [
        ("ru", "# Глава 2. Реки\n\n## Волга\n\nПлотину построили в 1961 году.", "Реки / Волга"),
        ("ru", "# Реки\n\n## Введение\n\nПлотину построили в 1961 году.", "Реки"),
        ("ru", "Плотину построили в 1961 году.\n\nМост открыли в 1965 году.", None),
        ("zh-Hant", "# 第三章 长江\n\n## 簡介\n\n大壩於2006年建成完工。", "長江"),
    ],
    ids=range(4),
)
def test_the_topic_is_the_headings_that_say_something(code, text, topic):
    analysed = source(code, text)
    assert analysed.topic(analysed.claims[0]) == topic


def test_without_a_heading_the_topic_is_what_recurs_throughout():
    text = "\n\n".join(f"Енисей проходит через город на {mile}-м километре." for mile in range(12))
    analysed = source("ru", text.replace("город", "село", 6))
    assert analysed.topic(analysed.claims[0]) == "Енисей"


def test_what_the_whole_text_is_about_is_a_poor_key():
    fact = "В 1206 году Чингисхан собрал съезд князей в Монголии."
    theme = " Монгольские воины ездили верхом. Монгольские луки били далеко. Монголы жили в юртах."

    def score(text):
        return next(blank.score for blank in blanks("ru", text) if blank.key == "Монголии")

    assert score(fact + theme) < 0.5 * score(fact)


def test_a_name_that_acts_is_a_person_and_a_pronoun_is_not():
    def people(text):
        return [each.text for each in grammar("ru").mentions(text) if each.sort == "person"]

    assert people("Перотти показал вред неравенства.") == ["Перотти"]
    assert people("Он показал вред неравенства.") == people("Их считали опасными.") == []
