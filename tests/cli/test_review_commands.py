import re

from tests.scripted import chapter
from tests.stocking import make_bank, question, stored
from tests.worker.test_authoring import asking


def listed(run, options):
    return [line.split()[0] for line in run(f"review list --bank B {options}").stdout.splitlines()[1:]]


def test_bulk_approval_names_what_it_passed_over_and_can_be_undone(run, queue):
    make_bank(queue, "B", stock=[question(1, id="a"), question(2, id="b", answer="x")])
    said = run("review approve --all --bank B").stderr
    assert "Passed over 1 question whose key is in doubt: b." in said and listed(run, "--state approved") == [
        "a"
    ]
    run(re.search(r"foilsmith (review undo .*)", said)[1])
    assert listed(run, "--state approved") == []
    run("review approve a b --bank B --include-doubted")
    assert listed(run, "--state approved") == ["a", "b"]


def test_a_new_key_is_a_draft_unless_approved_too(run, queue):
    make_bank(queue, "B", approved=[question(1, id="a")])
    assert "a is a draft again" in run("review edit a --bank B --answer two").stderr
    run("review restore a 1 --bank B --approve")
    assert [(row.state, row.question.answer) for row in stored(queue, bank_id=1)] == [("approved", "n2")]


def test_letters_are_guarded(run, queue):
    make_bank(queue, "B", stock=[question(1, id="a", answer="Both A and B")])
    command = "review edit a --bank B --distractor y --distractor z"
    assert "by their letters" in run(command, status=1).stderr
    run(f"{command} --letters-checked")


def test_labels_are_edited_shown_and_filtered_by(run, queue):
    make_bank(
        queue, "B", stock=[question(1, id="a", stem="Is CO₂\n    heavy?")], approved=[question(2, id="b")]
    )
    run(
        "review edit a --bank B --category Air/Gases --level apply --difficulty hard --objective Weigh",
        "--points=0",
    )
    assert listed(run, "--category air --level apply --difficulty HARD --objective weigh --points 0") == ["a"]
    shown = run("review show a --bank B").stdout
    assert "Is CO₂\n    heavy?" in shown and "Points: 0" in shown
    assert "among the draft questions" in run("review list --bank B --state approved --search CO2").stderr
    run("review edit a --bank B", "--level", "", "--points", "")
    assert listed(run, "--level apply") == listed(run, "--points 0") == []
    assert "from 0 to 10,000" in run("review edit a --bank B --points nan", status=2).stderr


def test_rewrite_shows_the_new_version(run, server, queue):
    make_bank(queue, "B", documents=[chapter(9)], approved=[asking(4, id="a")])
    shown = run("review rewrite a --bank B --distractor y").stdout
    assert "a: draft" in shown and "granite" in shown
