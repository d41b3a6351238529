"""Exports, as other people's readers and the official schemas see them. See .ci/install-format-checkers."""

import ast
import csv
import html
import json
import re
import subprocess

from lxml import etree

from foilsmith.core.questions import Question
from tests.formats.questions import awkward
from tests.formats.questions.support import ESCAPING, FULL, REPOSITORY, existing, export, shared, unzipped

CHECKERS = REPOSITORY / ".checkers"
QUESTIONS = [ESCAPING, FULL, *awkward.questions(seed=1, count=150)]

GIFT_READER = """
const text = require("fs").readFileSync(0, "utf8");
console.log(JSON.stringify(require("gift-pegjs").parse(text)));
"""
MOODLE_READER = """
import dataclasses, json, sys
from moodle_xml_parser.parser import parse_bytes
print(json.dumps([dataclasses.asdict(each) for each in parse_bytes(sys.stdin.buffer)["multichoice"]]))
"""


def run(command, data=b"", cwd=CHECKERS):
    existing(CHECKERS / "installed")
    done = subprocess.run(command, input=data, cwd=cwd, capture_output=True, timeout=120)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def squeezed(text):
    return "".join(text.split())


def without_layout(text):
    return squeezed(re.sub(r'<span class="keep-spaces"[^>]*>|</span>|<br/>', "", text))


def keys(questions):
    return [
        [index == question.answer_index for index in range(len(question.options))] for question in questions
    ]


def test_gift_pegjs_reads_gift():
    def shown(part):
        return html.unescape(without_layout(part["text"])) if part["format"] == "html" else part["text"]

    category, *items = json.loads(run(["node", "-e", GIFT_READER], export(QUESTIONS, "gift")[0]))
    assert category["title"] == "$course$/top/Week 3 & 4"
    assert {item["type"] for item in items} == {"MC"}
    assert [[choice["isCorrect"] for choice in item["choices"]] for item in items] == keys(QUESTIONS)
    assert items[0]["stem"]["text"] == ESCAPING.stem
    for item, question in zip(items, QUESTIONS, strict=True):
        assert [squeezed(shown(choice["text"])) for choice in item["choices"]] == list(
            map(squeezed, question.options)
        )
    assert (items[1]["id"], items[1]["tags"]) == (FULL.id, list(FULL.tags))
    assert "page 12" in items[1]["globalFeedback"]["text"]


def test_moodle_xml_parser_reads_moodle_xml():
    items = json.loads(
        run([CHECKERS / "venv/bin/python", "-c", MOODLE_READER], export(QUESTIONS, "moodle")[0])
    )
    fractions = [[100 * is_key for is_key in row] for row in keys(QUESTIONS)]
    assert [[option["score_fraction"] for option in item["options"]] for item in items] == fractions
    for item, question in zip(items, QUESTIONS, strict=True):
        assert (item["single"], item["shuffle_answers"]) == (True, question.shuffle)
        assert [without_layout(option["answer"]) for option in item["options"]] == list(
            map(squeezed, question.options)
        )
    assert ESCAPING.stem in items[0]["text_pre_parse"]
    assert all(part in items[1]["general_feedback"] for _, part in FULL.evidence)


def test_qti2txt_reads_canvas(tmp_path):
    second = Question(
        passage=FULL.passage, stem="What else?", answer="air", distractors=("sand",), answer_index=1
    )
    questions = [ESCAPING, FULL, second]
    (tmp_path / "quiz.zip").write_bytes(export(questions, "canvas")[0])
    run([CHECKERS / "venv/bin/qti2txt", "-f", "quiz.zip"], cwd=tmp_path)
    with (tmp_path / "question_details.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    for row, question in zip(rows, questions, strict=True):
        choices = ast.literal_eval(row["choices"])
        assert [choice["text"] for choice in choices] == question.options
        assert ast.literal_eval(row["correct_choices"]) == [choices[question.answer_index]["ident"]]
        assert (row["quiz_name"], row["points_possible"]) == ("Week 3 & 4", "1.0")
    assert ["Cells need energy & oxygen." in row["question_text"] for row in rows] == [False, True, True]
    assert "page 12" in rows[1]["feedback_general"]


def test_qti21_is_valid_and_consistent():
    schemas = shared("formats/qti21/xsd")
    qti = etree.XMLSchema(etree.parse(schemas / "qtiv2p1/imsqti_v2p1.xsd"))
    packaging = etree.XMLSchema(etree.parse(schemas / "imscp_v1p1.xsd"))
    questions = [*QUESTIONS, ESCAPING]
    files = {
        path: etree.fromstring(xml.encode()) for path, xml in unzipped(export(questions, "qti21")[0]).items()
    }
    manifest = files.pop("imsmanifest.xml")
    packaging.assertValid(manifest)
    assert sorted(file.get("href") for file in manifest.iter("{*}file")) == sorted(files)
    for root in files.values():
        qti.assertValid(root)

    # The schema lets through a key that names no option, and repeated option identifiers.
    (test,) = (root for root in files.values() if root.tag.endswith("assessmentTest"))
    items = [files[reference.get("href")] for reference in test.iter("{*}assessmentItemRef")]
    assert len({item.get("identifier") for item in items}) == len(questions)
    for item, question in zip(items, questions, strict=True):
        identifiers = [choice.get("identifier") for choice in item.iter("{*}simpleChoice")]
        assert len(set(identifiers)) == len(question.options)
        assert item.findtext(".//{*}correctResponse/{*}value") == identifiers[question.answer_index]
