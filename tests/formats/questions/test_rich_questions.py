"""Formulas, code, tables, images, labels and true/false questions, in and out."""

import base64
import io
import json
import zipfile

import PIL.Image
import pytest
from lxml import etree, html

from foilsmith.core import markup
from foilsmith.core.arrangement import arrange
from foilsmith.core.questions import Evidence, Image, Kind, Level, Provenance, Question
from foilsmith.core.repeats import fingerprint
from foilsmith.formats import limits
from foilsmith.formats.questions import read_questions
from tests.formats.questions.support import FULL, export, read_text, round_trip, shared, unzipped, zipped

LMS = ["moodle", "gift", "canvas", "qti21"]
WHOLE = [*LMS, "csv", "xlsx", "jsonl"]


def png(colour):
    PIL.Image.new("RGB", (40, 30), colour).save(out := io.BytesIO(), "PNG")
    return out.getvalue()


def picture(colour):
    return Image(media_type="image/png", data=base64.b64encode(png(colour)).decode(), alt=f'A "{colour}" box')


def question(stem, answer, *distractors, **fields):
    return Question(id="q", stem=stem, answer=answer, distractors=distractors, answer_index=0, **fields)


MOLARITY = question(
    "A flask holds $0.50\\ \\text{mol}$ of $\\text{H}_2\\text{SO}_4$ in \\(2.0\\ \\text{L}\\). Use\n"
    "$$M = \\frac{n}{V}$$\nWhich is **not** wrong, at \\$5 or $6 a litre?",
    "$\\frac{1}{4}\\ \\text{M}$",
    "$x < 1$",
    "$\\sin\\sqrt{2} \\times 10^{-3}$",
    "$\\left(\\begin{matrix}1 & 2\\end{matrix}\\right)$",
    passage="| Flask | $V$ |\n| --- | --- |\n| P | 2 L |",
    feedback="Divide: $n/V$.",
    option_feedback={"$x < 1$": "That is a [bound]{.underline}, not a value."},
    evidence=Evidence(text="Molarity is $\\dfrac{n}{V}$.", source="a*b*.md"),
    marked=True,
)
TRACE = question(
    "What does this print?\n\n```python\nfor n in range(3):\n"
    "    if n < 2 and n & 1:\n\n        print('<b>', n)\n```",
    "`<b> 1`",
    "```\n0\n  1\n```",
    "`a[i] * b[j]`",
    feedback="Only `1` is *odd*.",
    evidence=Evidence(text="```python\nprint(1)\n```"),
    marked=True,
)
LITERAL = question("Is <b> 2*3*4, *x*, `y`, $z$ or $5 and $6?", "**a**", "| a |\n| --- |", "[b]{.bold}")
PICTURED = question(
    "Which matches?\n\n[image: my leaf.png]",
    "[image: a.png]",
    "[image: b.png]",
    feedback="See [image: a.png].",
    images={"my leaf.png": picture("green"), "a.png": picture("red"), "b.png": picture("blue")},
)
LABELLED = question(
    "Which?",
    "oak",
    "elm",
    topic="Plants & trees/Week 1",
    level=Level.APPLY,
    objective="Name a tree, <fast>",
    difficulty="3",
    points=2.5,
)
CLAIM = Question(
    id="q",
    stem="Ice sinks.",
    answer="False",
    distractors=("True",),
    answer_index=1,
    kind=Kind.TRUE_FALSE,
    feedback="It is less dense.",
    option_feedback={"True": "Look at a pond.", "False": "Yes."},
)


@pytest.mark.parametrize("format", WHOLE)
@pytest.mark.parametrize(
    "before", [MOLARITY, TRACE, LITERAL, LABELLED, CLAIM], ids=lambda each: each.stem[:8]
)
def test_it_comes_back_unchanged(before, format):
    (after,) = round_trip([before], format)
    assert fingerprint(after) == fingerprint(before)
    if before is MOLARITY and format in LMS:  # a backslash that was not needed goes
        before = before.model_copy(update={"stem": before.stem.replace("\\$5", "$5")})
    assert after.model_dump() == before.model_dump()


@pytest.mark.parametrize("format", [*LMS, "jsonl"])
def test_images_come_back_unchanged(format):
    assert round_trip([PICTURED, PICTURED], format) == [PICTURED, PICTURED]


def test_a_format_without_images_says_so():
    assert "image" in export([PICTURED.model_copy(update={"stem": "Which?"})], "aiken")[1].refused[0].reason
    assert "not the images" in export([PICTURED], "xlsx")[1].notes[0]


def test_each_format_gets_formulas_and_code_as_it_displays_them():
    moodle = etree.fromstring(export([MOLARITY, TRACE], "moodle")[0])
    canvas = "".join(unzipped(export([MOLARITY, TRACE], "canvas")[0]).values())
    for xml in ("".join(moodle.itertext()), canvas.replace("&lt;", "<").replace("&gt;", ">")):
        assert "\\(\\frac{1}{4}\\ \\text{M}\\)" in xml and "\\[M = \\frac{n}{V}\\]" in xml
        assert "<pre><code" in xml and "<table" in xml
    page = html.fromstring(export([MOLARITY, TRACE, PICTURED], "html")[0].decode()).find(".//main")
    assert len(page.findall(".//mfrac")) == 2 and "\\" not in page.text_content()
    assert "print('<b>', n)" in page.find(".//pre").text_content()
    assert page.find(".//img").get("src") == PICTURED.images["my leaf.png"].data_url
    assert b"A) \\(x^2\\)" in export([question("Which?", "$x^2$", "y", marked=True)], "aiken")[0]


def test_qti21_stays_valid():
    schema = etree.XMLSchema(etree.parse(shared("formats/qti21/xsd/qtiv2p1/imsqti_v2p1.xsd")))
    with zipfile.ZipFile(
        io.BytesIO(export([MOLARITY, TRACE, PICTURED, LABELLED, CLAIM], "qti21")[0])
    ) as files:
        items = [etree.fromstring(files.read(path)) for path in files.namelist() if path.startswith("q")]
    assert len(items) == 5 and items[0].find(".//{*}mfrac") is not None
    for item in items:
        schema.assertValid(item)


def test_true_false_is_each_lms_s_own_type():
    assert b'<question type="truefalse">' in export([CLAIM], "moodle")[0]
    assert b"FALSE#[plain]Look at a pond.#[plain]Yes." in export([CLAIM], "gift")[0]
    assert "true_false_question" in "".join(unzipped(export([CLAIM], "canvas")[0]).values())


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "Question,Answer\nIce sinks.,FALSE"),
        ("a.csv", "Question,Type,A,B,C,Answer\nIce sinks.,True/False,,,,F"),
        ("a.csv", "Question,Correct answer,Incorrect 1\nIce sinks.,False,True"),
        ("a.txt", "Ice sinks.\nAnswer: False"),
        ("a.txt", "Ice sinks.\nA) True\nB) False\nAnswer: F"),
    ],
)
def test_true_false_as_people_type_it(name, text):
    (read,) = read_text(name, text).questions
    assert (read.kind, read.options, read.answer) == (Kind.TRUE_FALSE, ["True", "False"], "False")


def test_feedback_is_in_each_lms_s_own_fields():
    moodle = etree.fromstring(export([FULL], "moodle")[0]).find("question[@type='multichoice']")
    assert FULL.feedback in moodle.findtext("generalfeedback/text")
    assert moodle.findtext("answer/feedback/text") == FULL.option_feedback["nucleus"]
    (quiz,) = (xml for xml in unzipped(export([FULL], "canvas")[0]).values() if "<item " in xml)
    item = etree.fromstring(quiz.encode())
    shown = {
        condition.findtext(".//{*}varequal"): "".join(
            item.find(f".//{{*}}itemfeedback[@ident='{link.get('linkrefid')}']").itertext()
        )
        for condition in item.iter("{*}respcondition")
        for link in condition.iter("{*}displayfeedback")
    }
    assert FULL.feedback in shown[None] and shown["1001"] == FULL.option_feedback["nucleus"]


def moodle_image(content, name="x.png"):
    file = f'<file name="{name}" path="/" encoding="base64">{base64.b64encode(content).decode()}</file>'
    xml = export([question("Which? IMG", "a", "b")], "moodle")[0].decode()
    xml = xml.replace("IMG&lt;/p&gt;</text>", f'&lt;img src="@@PLUGINFILE@@/{name}"&gt;</text>{file}')
    return read_text("quiz.xml", xml)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"<svg onload='x()'/>", "not PNG"), (png("red") + bytes(limits.MAX_IMAGE_BYTES), "larger than 2 MB")],
    ids=["svg", "large"],
)
def test_an_unusable_image_is_marked_and_reported(content, cause):
    result, other = moodle_image(content), moodle_image(content + b" ")
    assert result.questions[0].images == {} and "[image: x.png" in result.questions[0].stem
    assert cause in result.skipped[0].reason
    assert fingerprint(result.questions[0]) != fingerprint(other.questions[0])


def test_an_image_is_named_and_typed_by_its_content():
    assert list(moodle_image(png("red"), "page.html").questions[0].images) == ["page.html.png"]
    forged = {"media_type": "image/png", "data": base64.b64encode(b"<script>").decode()}
    result = read_text("a.jsonl", json.dumps({"stem": "[image: a]", "answer": "b", "images": {"a": forged}}))
    assert result.questions[0].images == {} and "not PNG" in result.skipped[0].reason


@pytest.mark.parametrize("format", ["moodle", "gift"])
def test_a_slash_in_a_name_is_no_subcategory(format):
    imported = question("A?", "a", "b", topic="Nets/TCP/IP", topic_path=("Nets", "TCP/IP"))
    generated = question("B?", "a", "b", topic="TCP/IP", provenance=Provenance(method="terms"))
    questions = [imported, generated, question("C?", "a", "b")]
    text = export(questions, format, "Bank")[0].decode()
    assert "top/Nets/TCP//IP" in text and "top/Bank/TCP//IP" in text
    assert [each.topic for each in round_trip(questions, format)] == ["Nets/TCP/IP", "TCP/IP", None]


@pytest.mark.parametrize(
    ("labels", "fields"),
    [
        ({"level": "Remember", "points": "2,5 pts"}, {"level": "recall", "points": 2.5}),
        ({"level": "hard"}, {"difficulty": "hard"}),
        ({"level": "Create", "points": "many"}, {"other_fields": {"level": "Create", "points": "many"}}),
    ],
)
@pytest.mark.parametrize("format", WHOLE)
def test_a_file_s_own_labels_never_refuse_a_row(labels, fields, format):
    sheet = f"Question;A;B;Answer;{';'.join(labels)}\nWhich?;a;b;A;{';'.join(labels.values())}"
    record = json.dumps({"stem": "Which?", "answer": "a", "distractors": ["b"], **labels})
    names = {"level", "points", "difficulty", "other_fields"}
    for read in (*read_text("a.csv", sheet).questions, *read_text("a.jsonl", record).questions):
        assert read.model_dump(include=names, exclude_defaults=True) == fields
        (again,) = round_trip([read], format)
        assert (again.level, again.points or 1, again.difficulty) == (
            read.level,
            read.points or 1,
            read.difficulty,
        )
        assert again.other_fields.get("level") == read.other_fields.get("level")


def test_other_programs_json_fields_are_reported_or_handed_back():
    record = {"stem": "Which?", "answer": "a", "level": 3, "difficulty": 2, "images": ["a.png"], "week": 1}
    line = json.dumps(record).encode()
    assert [str(note) for note in read_questions("a.jsonl", line).skipped] == [
        'all records: unknown fields left out: "images", "week"'
    ]
    back = json.loads(export(read_questions("a.jsonl", line, unfinished=True).questions, "jsonl")[0])
    assert back == record | {"id": "a-1", "distractors": []}


def test_numbers_in_formulas_go_in_order():
    (placed,) = arrange([question("Which?", "$2$", "$3$", r"$\frac{1}{2}$", marked=True)])
    assert placed.options == [r"$\frac{1}{2}$", "$2$", "$3$"]


def test_of_moodle_s_languages_the_first_is_kept():
    xml = export([question("{mlang en}Which?{mlang}{mlang de}Was?{mlang}", "a", "b")], "moodle")[0]
    result = read_questions("quiz.xml", xml)
    assert result.questions[0].stem == "Which?" and "translation" in result.skipped[0].reason


def test_an_unknown_entity_in_a_package_is_named():
    files = unzipped(export([FULL], "canvas")[0])
    result = read_questions(
        "q.zip", zipped({path: xml.replace("Think", "&rarr;") for path, xml in files.items()})
    )
    assert "&rarr; on line" in result.errors[0].reason


def canvas_shuffling(*questions):
    data, result = export(arrange(questions), "canvas")
    return "<shuffle_answers>true<" in "".join(unzipped(data).values()), " ".join(result.notes)


def test_only_options_that_name_each_other_stop_canvas_shuffling():
    is_on, notes = canvas_shuffling(FULL, question("How many?", "2", "0", "3"), CLAIM)
    assert is_on and "(1 of 3 questions)" in notes
    is_on, notes = canvas_shuffling(FULL, question("Which?", "neon", "argon", "both a and b"))
    assert not is_on and notes.endswith("name each other in q.")
    assert canvas_shuffling(FULL, CLAIM) == (True, "")


def test_canvas_options_keep_their_plain_text():
    xml = "".join(
        unzipped(export([question("Which?", "x < 3 & y", "`x > 3`", marked=True)], "canvas")[0]).values()
    )
    assert '<mattext texttype="text/plain">x &lt; 3 &amp; y</mattext>' in xml
    assert "x &amp;#62; 3" in xml  # Canvas deletes named entities, and decodes numbered ones


def course_questions():
    """One for each formula and each piece of code in two public texts."""
    for name in ("science-chemistry-molarity.md", "programming-data-wrangling.md"):
        nodes = markup.walk(markup.parse(shared(f"data/courses/en/{name}").read_text(encoding="utf-8")))
        for node in dict.fromkeys(nodes):
            if isinstance(node, markup.Formula | markup.CodeBlock | markup.Code):
                text = markup.write([node])
                yield question(f"What does this give?\n{text}", text, "nothing", marked=True)


@pytest.mark.parametrize("format", ["moodle", "canvas", "qti21", "xlsx"])
def test_a_course_s_formulas_and_code_come_back_unchanged(format):
    questions = list(course_questions())
    assert len(questions) > 50
    assert round_trip(questions, format) == questions
