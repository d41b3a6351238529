"""TFDG outside English, on the real multilingual models."""

from dataclasses import replace

import pytest

from foilsmith.core.generation import Request
from foilsmith.core.languages import require_language
from foilsmith.core.protocols import Verdict
from foilsmith.core.questions import STATEMENT_KINDS, Kind
from foilsmith.formats.documents import read_document
from foilsmith.methods.sources.tfdg.source import Tfdg
from tests.methods.support import Generator, check_each

TEXTS = {
    "ru": """Первый маяк на острове построили в 1824 году. Каменная башня маяка поднимается на 46 метров.
Новую гавань для рыбаков открыли в 1871 году. Мост между островом и городом имеет длину 340 метров.
Морская школа на острове приняла учеников в 1903 году. В музее острова хранится 250 моделей кораблей.
Железная дорога дошла до гавани в 1912 году. Паром ходит от гавани до города за 35 минут.
Этот путь считался опасным в 1850 году. На острове живёт более 900 человек из рыбацких семей.""",
    "zh-Hans": """海岛上的第一座灯塔建成于1824年。灯塔的石头塔身一共有46米高。供渔民使用的新港口在1871年开放。
连接海岛和城市的大桥全长340米。海岛上的航海学校在1903年开始招生。海岛博物馆收藏了250件轮船模型。
通往港口的铁路在1912年正式通车。渡轮从港口开到城市需要35分钟。这条航线在1850年被认为十分危险。
海岛上住着超过900位来自渔民家庭的居民。""",
}
REQUEST = Request(dict.fromkeys(STATEMENT_KINDS, 1))


@pytest.mark.parametrize("code", TEXTS)
def test_statements_have_their_polarity_and_pass_the_checker(models, code):
    text, language = TEXTS[code], require_language(code)
    documents = [read_document("notes.md", text.encode())]
    generator = Generator(documents, models, Tfdg(documents, language, models.of(language)))
    made = generator.make(replace(REQUEST, language=code)).questions
    assert {question.kind for question in made} == set(STATEMENT_KINDS)
    for question in made:
        true = [option for option in question.options if option in text]
        assert true == (
            [question.answer] if question.kind is Kind.TRUE_STATEMENT else list(question.distractors)
        )
        assert question.stem == language.wording.stem(question.kind)
        # A sentence that points back is no option, and "more than 900" has no exact wrong number.
        assert not [each for each in question.options if each.startswith(("Этот", "这"))]
        assert all("900" in each for each in question.options if "более" in each or "超过" in each)
    assert not any(check_each(made, documents, models))


def test_without_verification_no_change_is_judged(models):
    class Unsure:
        def judge(self, pairs):
            return [Verdict(0.0, 1.0, 0.0)] * len(pairs)

    language, documents = require_language("ru"), [read_document("notes.md", TEXTS["ru"].encode())]
    source = Tfdg(documents, language, replace(models.of(language), entailer=Unsure()))
    assert not source.draft(documents, REQUEST).questions
    assert len(source.draft(documents, replace(REQUEST, verify=False)).questions) == 2


def test_a_text_without_sentences_gives_nothing(models):
    language = require_language("ru")
    drafts = Tfdg([], language, models.of(language)).draft([], replace(REQUEST, topics=("маяк", "гавань")))
    assert (drafts.questions, drafts.spent) == ([], set(STATEMENT_KINDS))
