from lxml import html

from foilsmith.core.questions import Question
from tests.formats.questions.support import ESCAPING, FULL, export


def page(questions, title="Week 3 & 4"):
    return html.fromstring(export(questions, "html", title)[0].decode())


def test_the_printed_test_hides_its_keys_until_the_answer_key():
    document = page([FULL, FULL.model_copy(update={"stem": "And then?"}), ESCAPING])
    test = document.find(".//main")
    assert [[item.text for item in options] for options in test.iter("ol")] == [FULL.options] * 2 + [
        ESCAPING.options
    ]
    assert test.text_content().count("Cells need energy & oxygen.") == 1
    assert "questions 1–2" in test.text_content()
    assert not any(text in test.text_content() for text in (FULL.feedback, FULL.evidence.text))
    rows = document.findall(".//tbody/tr")
    assert [row[1].text_content() for row in rows] == ["C", "C", "E"]
    assert "cells & you.pdf, page 12" in rows[0].text_content()


def test_text_stays_text_on_the_page():
    markup = '"><script>alert(1)</script>'
    fields = dict.fromkeys(("stem", "answer", "passage", "feedback", "language"), markup)
    document = page([Question(distractors=(markup,), **fields)], title=markup)
    assert document.findall(".//script") == []
    assert document.findtext(".//h1") == markup


def test_the_terminal_print_out():
    question = FULL.model_copy(update={"passage": None, "stem": "Which\x1b[2J organelle\nmakes ATP?"})
    assert export([question], "text")[0].decode().splitlines() == [
        "1. Which[2J organelle",
        "   makes ATP?",
        "   A) nucleus",
        "   B) ribosome",
        "   C) mitochondrion",
        "   D) vacuole",
        "   Answer: C) mitochondrion",
        "   Feedback: Think of respiration.",
        "   Evidence: “The mitochondrion makes ATP.” (cells & you.pdf, page 12)",
    ]
