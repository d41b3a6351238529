"""Moodle XML and QTI, beyond what the public samples show."""

import pytest
from lxml import etree

from foilsmith.formats.questions import read_questions
from tests.formats.questions.support import ESCAPING, FULL, export, read_text, unzipped, zipped


def moodle(stem="Which?", fractions=(100, 0)):
    answers = "".join(
        f'<answer fraction="{value}"><text>o{n}</text></answer>' for n, value in enumerate(fractions)
    )
    text = f"<questiontext><text><![CDATA[{stem}]]></text></questiontext>"
    return read_text(
        "quiz.xml",
        f'\n<?xml version="1.0"?><quiz><question type="multichoice">{text}{answers}</question></quiz>',
    )


@pytest.mark.parametrize("fractions", [(33, 33, 34), (100, 100, 0)])
def test_split_credit_is_reported_as_not_single_answer(fractions):
    result = moodle(fractions=fractions)
    assert result.questions == []
    assert "not single-answer" in result.skipped[0].reason


@pytest.mark.parametrize("fractions", [(0, 0), ("all", 0), ("nan", 100), (100,)])
def test_a_question_without_a_clear_key_is_an_error(fractions):
    result = moodle(fractions=fractions)
    assert (result.questions, len(result.errors)) == ([], 1)


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p>One\n  line</p><p>two<br>three</p>", "One line\n\ntwo\nthree"),
        ("10<sup>-3</sup> of CO<sub>2</sub> is e<sup>x+1</sup>", "10⁻³ of CO₂ is e^(x+1)"),
        ("Which is <b>not</b> a <b>gas</b>?", "Which is **not** a **gas**?"),
        ('<ol type="I"><li>red</li><li><p>blue</p></li></ol>Which?', "I. red\nII. blue\n\nWhich?"),
        (
            "<table><tr><td>a</td><td>1</td></tr><tr><td>b</td><td>2</td></tr></table>",
            "| --- | --- |\n| a | 1 |\n| b | 2 |",
        ),
        ("Run:<pre>if x:\n    y()</pre>", "Run:\n```\nif x:\n    y()\n```"),
        ("Is x < 2<script>alert(1)</script><!-- note -->?", "Is x < 2?"),
        ("<math><mfrac><mn>1</mn><mi>x</mi></mfrac></math>", r"$\frac{1}{x}$"),
        ("Is a<b and b>0 in List<String>?", "Is a<b and b>0 in List<String>?"),
        ("Pay <i></i>$5 and $6 for *2*", "Pay $5 and $6 for *2*"),
        ('<img data-equation-content="x^2" src="eq.png">', "$x^2$"),
    ],
)
def test_html_keeps_its_meaning_as_text(html, text):
    result = moodle(html)
    assert (result.questions[0].stem, result.skipped) == (text, [])


@pytest.mark.parametrize(("text", "reported"), [("Your answer is incorrect.", 0), ("See chapter 2.", 1)])
def test_combined_feedback_is_reported_unless_it_is_the_stock_text(text, reported):
    feedback = f"<incorrectfeedback><text>{text}</text></incorrectfeedback><single>"
    result = read_text("quiz.xml", export([ESCAPING], "moodle")[0].decode().replace("<single>", feedback))
    assert (len(result.questions), len(result.skipped)) == (1, reported)


def test_an_image_leaves_a_mark_and_is_reported():
    result = moodle('Name this: <img src="@@PLUGINFILE@@/leaf.png">')
    assert result.questions[0].stem == "Name this: [image: leaf.png]"
    assert [(problem.reason.split()[0], problem.question_kept) for problem in result.skipped] == [
        ("image", True)
    ]


@pytest.mark.parametrize("format", ["moodle", "gift", "canvas", "qti21"])
def test_the_student_sees_the_citation_with_the_feedback(format):
    data, _ = export([FULL], format)
    text = data.decode() if format in ("moodle", "gift") else "".join(unzipped(data).values())
    assert text.index(FULL.feedback) < text.index(FULL.evidence.text) < text.index("page 12")


def test_canvas_package_agrees_with_itself_and_repeats_the_passage():
    files = unzipped(export([FULL, FULL.model_copy(update={"stem": "And then?"})], "canvas")[0])
    manifest = etree.fromstring(files["imsmanifest.xml"].encode())
    quiz, meta = manifest.iter("{*}resource")
    assert quiz.find("{*}dependency").get("identifierref") == meta.get("identifier")
    items, settings = (
        etree.fromstring(files[each.find("{*}file").get("href")].encode()) for each in (quiz, meta)
    )
    assert quiz.get("identifier") == items[0].get("ident") == settings.get("identifier")
    assert items[0].get("title") == settings.findtext("{*}title") == "Week 3 & 4"
    stems = [item.findtext(".//{*}mattext") for item in items.iter("{*}item")]
    assert ["Cells need energy" in stem for stem in stems] == [True, True]


@pytest.mark.parametrize("format", ["canvas", "qti21"])
def test_a_top_up_never_reuses_the_identifiers_of_an_earlier_export(format):
    first, second = (export([question], format)[0] for question in (FULL, ESCAPING))
    assert unzipped(first).keys() & unzipped(second).keys() == {"imsmanifest.xml"}
    assert first == export([FULL], format)[0]


@pytest.mark.parametrize(
    ("format", "old", "new", "cause"),
    [
        ("qti21", "<value>E</value>", "<value>Z</value>", "names no option"),
        ("qti21", 'simpleChoice identifier="B"', 'simpleChoice identifier="A"', "same identifier"),
        ("qti21", "</prompt>", "", "not well-formed"),
        ("canvas", ">1005</varequal>", ">9</varequal>", "names no option"),
        ("canvas", 'ident="1002"', 'ident="1001"', "same identifier"),
    ],
)
def test_a_faulty_item_is_refused(format, old, new, cause):
    files = {path: xml.replace(old, new) for path, xml in unzipped(export([ESCAPING], format)[0]).items()}
    result = read_questions("quiz.zip", zipped(files))
    assert result.questions == []
    assert [cause in error.reason for error in result.errors] == [True]


@pytest.mark.parametrize("format", ["canvas", "qti21"])
def test_a_package_zipped_by_hand_on_a_mac(format):
    files = unzipped(export([FULL, ESCAPING], format)[0])
    members = {f"quiz/{path}": xml for path, xml in reversed(files.items())} | {
        "__MACOSX/quiz/._a.xml": b"\0\5"
    }
    result = read_questions("quiz.zip", zipped(members))
    assert ([question.id for question in result.questions], result.errors) == ([FULL.id, ESCAPING.id], [])
