"""`complete` and `evaluate distractors`."""

import json
from pathlib import Path

import pytest

from foilsmith.core.errors import ModelError
from foilsmith.formats.questions import read_questions
from foilsmith.storage import review
from tests.formats.questions.support import shared
from tests.scripted import ScriptedDistractors, ScriptedPipelines
from tests.stocking import examples, make_bank, question, stored, write_lines


def read_lines(name):
    return [json.loads(line) for line in Path(name).read_text().splitlines()]


def test_complete_keeps_ids_order_and_every_other_field(run):
    records = [{"id": f"q{n % 200}", "stem": f"Which is {n}?", "answer": "oak"} for n in range(250, 0, -1)]
    records[0] |= {
        "distractors": ["elm"],
        "answer_index": 1,
        "passage": "Trees.",
        "week": 3,
        "by": {"a": [1.5]},
    }
    records[1] |= {"distractors": ["9", "2", "5", "1"], "answer": "3"}
    write_lines("in.jsonl", records)
    pipelines = ScriptedPipelines()
    result = run("complete in.jsonl -o out.jsonl", pipelines=pipelines)
    written = read_lines("out.jsonl")
    assert [line["stem"] for line in written] == [record["stem"] for record in records]
    assert [line["id"] for line in written] == [record["id"] for record in records]
    assert written[0] == records[0] | {
        "distractors": ["elm", "granite", "marble"],
        "spares": ["basalt", "slate"],
    }
    assert written[1] == records[1]
    assert [len(questions) for questions, _ in pipelines.distractors.calls] == [99, 100, 50]
    assert "Added 746 distractors" in result.stderr and "same-as-key 249" in result.stderr


def test_a_shortfall_is_named_and_neither_padded_nor_dropped(run):
    Path("in.csv").write_text("Week,Question,Answer\n1,Which is a tree?,oak\n2,Which is vague?,fog\n")
    result = run("complete in.csv -n 4 -o out.xlsx")
    assert "1 of 2 questions has fewer than 4 distractors" in result.stderr and "in-2" in result.stderr
    tree, vague = read_questions("out.xlsx", Path("out.xlsx").read_bytes(), unfinished=True).questions
    assert (len(tree.distractors), vague.answer, vague.distractors) == (4, "fog", ())
    assert (tree.other_fields, vague.other_fields) == ({"Week": "1"}, {"Week": "2"})
    assert "Left out in-2: it has no distractors" in run("complete in.csv -o out.xml").stderr


def test_adding_nothing_is_an_error(run):
    Path("in.csv").write_text("Question,Answer\nWhich is vague?,fog\n")
    assert "No distractor could be added" in run("complete in.csv -o out.jsonl", status=1).stderr
    assert not Path("out.jsonl").exists()


def test_a_job_that_fails_half_way_still_writes_every_question(run):
    class Failing(ScriptedDistractors):
        def complete(self, *arguments):
            if self.calls:
                raise ModelError("The model is gone.")
            return super().complete(*arguments)

    write_lines("in.jsonl", [question(n, distractors=()) for n in range(130)])
    result = run("complete in.jsonl -o out.jsonl", pipelines=ScriptedPipelines(pipeline=Failing()))
    assert "Stopped at 100 of 130" in result.stderr
    assert [len(line["distractors"]) for line in read_lines("out.jsonl")] == [3] * 100 + [0] * 30


def test_a_bank_lends_only_approved_questions_and_is_not_changed(run, queue):
    draft, approved = question(1, distractors=("draft",)), question(1, distractors=("elm",))
    make_bank(queue, "B", stock=[draft], approved=[approved])
    make_bank(queue, "Twin", stock=[draft], approved=[approved])
    write_lines("in.jsonl", [question(1, distractors=())] * 101)
    before, pipelines = stored(queue, bank_id=1), ScriptedPipelines()

    def reuse(bank):
        run(f"complete in.jsonl --bank {bank} -o out.jsonl", pipelines=pipelines)
        first, second = (resources.approved for _, resources in pipelines.distractors.calls[-2:])
        assert first.load() is second.load()
        return first.version, read_lines("out.jsonl")[0]["distractors"][0]

    version, best = reuse("B")
    assert (best, stored(queue, bank_id=1)) == ("elm", before)
    assert reuse("B")[0] == version != reuse("Twin")[0]
    with queue.database.write() as session:
        review.edit_question(session, 2, 1, question(1, distractors=("ash",)), "ada")
    edited, best = reuse("B")
    assert (best, edited != version) == ("ash", True)


def test_a_bank_with_nothing_approved_is_explained(run):
    run("import bank.csv --bank B")
    assert "Approve its drafts" in run("complete bank.csv --bank B").stderr
    assert "Approve its drafts" in run("complete bank.csv --bank B --method reuse", status=1).stderr


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("complete bare.csv --bank None", 'no bank named "None"'),
        ("complete bare.csv --model None", 'no trained model named "None"'),
        ("complete bare.csv --model a@b", "NAME@3"),
        ("complete bare.csv --method beam", "needs a trained model"),
        ("complete bare.csv --method reuse", "needs a bank"),
        ("complete bare.csv -o bare.csv", "being read"),
        ("evaluate distractors bare.csv", "distractors to score against"),
        ("evaluate distractors test.jsonl --predictions bare.csv", "same ids"),
    ],
)
def test_a_hopeless_request_starts_no_job(run, line, cause):
    Path("bare.csv").write_text("Question,Answer\nWhich is a tree?,oak\n")
    write_lines("test.jsonl", examples(3))
    (said,) = run(line, status=1).stderr.splitlines()
    assert cause in said and run("jobs").stdout == ""


def test_evaluation_hides_the_gold_and_scores_before_and_after_the_gate(run):
    rocks = {
        "distractors": ("granite", "x", "y"),
        "spares": ("z",),
        "feedback": "Not x.",
        "passage": "Rocks.",
    }
    write_lines("test.jsonl", [question(1, **rocks), question(2), question(3, id="bare", distractors=())])
    pipelines = ScriptedPipelines()
    result = run("evaluate distractors test.jsonl --json", pipelines=pipelines)
    scores = json.loads(result.stdout)
    assert scores["p_at_1"] == {"value": 0.5, "low": 0.0, "high": 1.0, "n": 2}
    values = [scores[name]["value"] for name in ("f1_at_3", "ungated_p_at_1", "ungated_mrr")]
    assert values == pytest.approx([1 / 6, 0, 0.25])
    assert (scores["key_or_repeat"]["value"], scores["ungated_key_or_repeat"]["value"]) == (0, 1)
    assert "unseen_p_at_1" not in scores and "left out: bare" in result.stderr
    assert "50.00%" in run("evaluate distractors test.jsonl --no-passages", pipelines=pipelines).stdout
    shown = [questions[0] for questions, _ in pipelines.distractors.calls]
    assert shown == [question(1, id="test-1", distractors=(), passage=each) for each in ("Rocks.", None)]


def test_overlap_with_a_bank_or_training_data_is_warned_of_and_scored_apart(run, queue):
    make_bank(queue, "B", approved=examples(2))
    write_lines("train.jsonl", examples(40, start=3))
    write_lines("test.jsonl", examples(4))
    run("train distractors train.jsonl --name M")
    result = run("evaluate distractors test.jsonl --bank B --model M --json")
    assert "2 of the 4 test questions overlap the bank" in result.stderr
    assert "1 of the 4 test questions overlap the training data of M@1" in result.stderr
    scores = json.loads(result.stdout)
    assert (scores["p_at_1"]["value"], scores["unseen_p_at_1"]["value"], scores["unseen_p_at_1"]["n"]) == (
        0.5,
        0,
        1,
    )


def test_predictions_are_matched_by_id_and_a_missing_one_scores_nothing(run):
    write_lines("test.jsonl", examples(4))
    write_lines(
        "given.jsonl", [*examples(1, 3), question(0, id="q0", distractors=("no", "x")), *examples(1, 1)]
    )
    pipelines = ScriptedPipelines()
    result = run("evaluate distractors test.jsonl --predictions given.jsonl --json", pipelines=pipelines)
    assert json.loads(result.stdout)["mrr"]["value"] == (0.5 + 1 + 0 + 1) / 4
    assert "score 0: q2" in result.stderr and pipelines.distractors.calls == []


def percentages(result, names, digits=2):
    scores = json.loads(result.stdout)
    return [round(100 * scores[name]["value"], digits) for name in names]


@pytest.mark.parametrize("name", ["dgen-t5-base", "dgen-t5-infonce", "sciq-t5-base", "sciq-t5-infonce"])
def test_the_papers_outputs_get_their_published_scores(run, name):
    table = shared("data/SOURCES.md").read_text().splitlines()
    (row,) = [line.strip("| ").split(" | ") for line in table if line.startswith(f"| {name} ")]
    file = str(shared(f"data/published-predictions/{name}.json"))
    names = [
        "p_at_1",
        "r_at_1",
        "f1_at_3",
        "mrr",
        "paper_ndcg_at_3",
        "distinct_f1_at_3",
        "distinct_ndcg_at_3",
    ]
    assert percentages(run("evaluate distractors --paper --json", file), names) == [*map(float, row[1:])]


def test_the_papers_outputs_can_be_scored_on_the_official_test_set(run):
    test, given = shared("data/sciq/test.jsonl"), shared("data/published-predictions/sciq-t5-infonce.json")
    result = run("evaluate distractors --json", str(test), "--predictions", str(given))
    assert percentages(result, ["p_at_1", "f1_at_3"], 1) == [23.1, 16.2]
    other = str(shared("data/dgen/test.jsonl"))
    assert "same order" in run("evaluate distractors", other, "--predictions", str(given), status=1).stderr
