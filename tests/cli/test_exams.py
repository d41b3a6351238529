import json
from pathlib import Path

import pytest

from foilsmith.formats.papers import FORM_FORMATS
from foilsmith.formats.questions import FORMATS, read_questions
from tests.scripted import chapter
from tests.stocking import examples, make_bank, question, stored


def lines(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def test_an_exam_is_created_shown_swapped_exported_and_deleted(run, queue):
    make_bank(queue, approved=examples(12))
    assert "2 forms of 5 questions" in run("exams create Midterm --bank biology -n 5 --forms 2").stderr
    first = run("exams show midterm").stdout.splitlines()[1].split()[2]
    assert f"Swapped {first} for" in run(f"exams swap Midterm {first}").stderr
    assert "with --form: B" in run("exams export Midterm -o a.jsonl").stderr
    run("exams export Midterm --form b -o b.jsonl")
    a, b = ([each["id"] for each in lines(name)] for name in ("a.jsonl", "b.jsonl"))
    assert a != b and sorted(a) == sorted(b) and len(a) == 5 and first not in a
    assert "has been issued" in run(f"exams swap Midterm {a[0]}", status=1).stderr
    assert "only A, B" in run("exams export Midterm --form C -o c.pdf", status=1).stderr
    assert ".pdf or .docx" in run("exams export Midterm -o c.doc", status=1).stderr
    assert "A B" in run("exams").stdout
    run("exams delete Midterm --yes")
    assert "No exams yet" in run("exams list").stderr and len(stored(queue, bank_id=1)) == 12


def test_every_format_carries_the_form_in_its_order(run, queue):
    make_bank(queue, approved=examples(6))
    run("exams create Quiz --bank Biology -n 6")
    run("exams export Quiz -o issued.jsonl")
    issued = [each.options for each in read_questions("a.jsonl", Path("issued.jsonl").read_bytes()).questions]
    for name, format in FORM_FORMATS.items():
        run(f"exams export Quiz --format {name} -o {(path := Path(name + format.suffix))}")
        if name in FORMATS and format.readable:
            assert [each.options for each in read_questions(path.name, path.read_bytes()).questions] == issued
    run("exams export Quiz --key -o key.html")
    assert "Answer key" in Path("key.html").read_text() and "Answer key" not in Path("html.html").read_text()


def test_a_shortfall_names_its_cells_and_replenishing_fills_exactly_those(run, queue):
    make_bank(queue, documents=[chapter(40)], approved=[question(n, topic="Rocks") for n in range(3)])
    Path("plan.csv").write_text("topic,level,count\nRocks,,3\ncell,,2\n")
    create = "exams create Final --bank Biology --blueprint plan.csv"
    said = run(create, status=1).stderr
    assert "cell, any level: 2 of 2 missing" in said and "Rocks," not in said and "--replenish" in said
    assert "Wrote 2 drafts" in run(create, "--replenish", status=1).stderr
    assert "Wrote 0 drafts" in run(create, "--replenish", status=1).stderr
    run("review approve --bank Biology --all")
    assert "1 form of 5 questions" in run(create).stderr


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("create Quiz --bank Biology -n 2", 'named "Quiz" already'),
        (
            "create New --bank Biology -n 2 --blueprint plan.csv",
            "asks for 3 questions, but a form is to have 2",
        ),
        ("create New --bank Biology --blueprint none.csv", "Cannot read none.csv"),
        ("export Quiz -o a.pdf", 'Write "Biology/Quiz" or "Physics/Quiz"'),
        ("swap Physics/Quiz q0", "no other approved question"),
    ],
)
def test_refusals_name_their_cause(run, queue, line, cause):
    Path("plan.csv").write_text("topic,count\n,3\n")
    for name in ("Biology", "Physics"):
        make_bank(queue, name, approved=examples(2))
        run(f"exams create Quiz --bank {name} -n 2")
    assert cause in run(f"exams {line}", status=1).stderr
