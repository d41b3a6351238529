import pytest

from foilsmith.core.questions import Question
from foilsmith.methods.evaluation.resemblance import (
    aligned,
    bleu,
    bleu_counts,
    shuffled_references,
    text_scores,
)

GOLD = ["Жители построили новую библиотеку у реки.", "Зимой дороги были очень опасными."]


def scores(predicted, gold=GOLD, language="ru"):
    texts = aligned(predicted, gold)
    return text_scores(texts, language) | {"bleu": bleu([bleu_counts(texts)]).value}


def test_the_same_cyrillic_options_score_full_marks_in_any_order_case_or_quotes():
    assert scores([f"«{GOLD[1].upper()}»", GOLD[0], "Лишний вариант."]) == pytest.approx(
        {"bleu": 1, "chrf": 1, "meteor": 1, "rouge_l": 1}, abs=1e-3
    )


def test_punctuation_earns_nothing():
    found = scores(['"Кошка спит"; ".', '"Снег идёт"; ".'], ['"Поезд ушёл"; ".', '"Мама дома"; ".'])
    assert (found["bleu"], found["meteor"], found["rouge_l"]) == (0, 0, 0)
    assert set(scores([]).values()) == {0}


def test_rouge_counts_words_and_meteor_their_stems():
    found = scores(["Жители построили мост"], ["Жители строят новые мосты"])
    assert found["rouge_l"] == pytest.approx(2 / 7)
    assert found["meteor"] > scores(["Жители построили дом"], ["Жители строят новые мосты"])["meteor"]
    assert scores(["新的图书馆"], ["旧图书馆"], "zh")["rouge_l"] == pytest.approx(2 / 3)


def test_the_floor_takes_the_options_of_a_question_on_another_passage():
    questions = [Question(stem="?", answer="a", distractors=(text,), passage=text) for text in "xxxy"]
    assert shuffled_references(questions) == [("y",), ("y",), ("y",), ("x",)]
    assert shuffled_references(questions[:3]) == [None] * 3
