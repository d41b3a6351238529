from collections import Counter
from contextlib import closing
from functools import cache

import numpy as np
import pytest

from benchmarks.item_flags import Design, simulate
from foilsmith.cli.inputs import read_documents
from foilsmith.core.questions import Provenance, Question
from foilsmith.core.settings import Settings
from foilsmith.methods.exams.analysis import analyse
from foilsmith.methods.exams.responses import Item
from foilsmith.storage import chunks, item_statistics, review
from foilsmith.storage.errors import ConflictError
from foilsmith.storage.item_statistics import Version
from foilsmith.storage.proposals import ProposalState
from foilsmith.storage.proven import proven_digest, proven_questions
from foilsmith.storage.tables import QuestionState
from foilsmith.tasks import editing, healing
from foilsmith.tasks.authors import compare_authors
from foilsmith.tasks.queue import JobQueue
from foilsmith.worker.pipelines import ModelPipelines
from tests.scripted import ROOT, ScriptedPipelines, chapter, run_job
from tests.services import on_both_backends
from tests.stocking import bank_status, examples, make_bank, question_set, stored, submit
from tests.worker.test_authoring import asking

ACCEPTED, DISMISSED, RETIRED = ProposalState.ACCEPTED, ProposalState.DISMISSED, ProposalState.RETIRED
# What becomes of the choices that 200 students made in a sound question, whose key is its first option.
FAULTS = {
    "sound": lambda chosen: chosen,
    "wrong key": lambda chosen: np.array([1, 0, 2, 3])[chosen],
    "dead": lambda chosen: np.minimum(chosen, 2),
    "random": lambda chosen: np.array([0, 0, 1, 2, 3])[np.arange(200) % 5],
    "random, dead": lambda chosen: np.array([0, 0, 1, 2])[np.arange(200) % 4],
}


@cache
def figures(fault, options):
    responses, _ = simulate(Design(wrong_keys=0, difficulty=(0, 0), slopes=(1.5, 1.5)), 200, seed=3)
    responses.choice[responses.item == 0] = FAULTS[fault](responses.choice[responses.item == 0])
    responses.items[0] = Item(options, 0)
    return analyse(responses).items[0]


def give_results(queue, bank_id, faults):
    """To the bank's first questions as they are now. Their other wordings keep theirs."""
    rows = stored(queue, bank_id=bank_id)[: len(faults)]
    with queue.database.write() as session:
        known = {each.id: each.statistics for each in item_statistics.answered_versions(session, bank_id)}
        versions = [Version(row.id, row.version, row.question) for row in rows]
        for row, fault in zip(
            item_statistics.ensure_answered(session, bank_id, versions), faults, strict=True
        ):
            known[row.id] = figures(fault, tuple(row.question.options))
        item_statistics.set_figures(session, bank_id, known)


def ailing_bank(queue, faults=("wrong key", "dead", "random", "sound"), documents=None, **fields):
    notes = {"x": "Not x.", "y": "Not y.", "z": "Not z."}
    own = {"feedback": "Because.", "option_feedback": notes, "topic": "cell", "points": 2} | fields
    items = [asking(number, id=f"q{number}", **own) for number in range(len(faults))]
    documents = [chapter(30)] if documents is None else documents
    bank_id = make_bank(queue, documents=documents, approved=items, target=len(faults))
    give_results(queue, bank_id, faults)
    return bank_id


def heal(queue, pipelines=None):
    return run_job(queue, submit(queue, "heal", bank_id=1), pipelines).job


def proposed(queue):
    with queue.database.read() as session:
        return {each.question.id: each for each in healing.list_proposals(session, 1).items}


def decide(queue, change, decision):
    with queue.database.write() as session:
        healing.decide(session, change.id, decision, "ada")


def edit(queue, index, **changes):
    row = stored(queue, bank_id=1)[index]
    with queue.database.write() as session:
        editing.edit(session, row.id, row.version, changes, "bob")


@on_both_backends
def test_nothing_changes_until_a_proposal_is_accepted(queue):
    ailing_bank(queue)
    before = stored(queue, bank_id=1)
    job, changes = heal(queue), proposed(queue)
    assert (job.state, job.done, job.shortfall) == ("succeeded", 3, None)
    assert {label: each.remedy for label, each in changes.items()} == {
        "q0": "key",
        "q1": "distractors",
        "q2": "question",
    }
    assert stored(queue, bank_id=1) == before
    assert "no new proposal" in heal(queue).summary and proposed(queue) == changes

    for change in [*changes.values()] * 2:
        decide(queue, change, ACCEPTED)
    key, dead, bad, sound, new = rows = stored(queue, bank_id=1)
    assert [row.state for row in rows] == ["approved", "approved", "retired", "approved", "approved"]
    assert [key.question, dead.question] == [changes["q0"].proposed, changes["q1"].proposed]
    assert (key.question.answer, set(key.question.distractors)) == ("x", {"cell0", "y", "z"})
    assert (key.question.feedback, set(key.question.option_feedback)) == (None, {"y", "z"})
    assert (dead.question.distractors, dead.question.feedback) == (("x", "y", "granite"), "Because.")
    assert "discrimination" in bad.reason and sound == before[3]
    assert (new.question.stem, new.question.points, new.source_id) == (changes["q2"].proposed.stem, 2, 1)
    assert new.question.answer == f"cell{new.block}" != "cell2"
    assert proposed(queue) == {} and bank_status(queue, 1).missing == 0
    with pytest.raises(ConflictError, match="it was accepted"):
        decide(queue, changes["q0"], DISMISSED)
    assert compare_authors(queue.database, 1).origins[0].flagged == 3


def test_retiring_leaves_a_place_for_replenishing(queue):
    ailing_bank(queue)
    heal(queue)
    decide(queue, proposed(queue)["q0"], RETIRED)
    assert run_job(queue, submit(queue, "replenish", bank_id=1)).job.done == 1


def test_a_dismissal_holds_and_lets_the_next_remedy_be_tried(queue):
    ailing_bank(queue, ["random, dead"])
    for remedy in ("question", "distractors"):
        heal(queue)
        assert proposed(queue)["q0"].remedy == remedy
        decide(queue, proposed(queue)["q0"], DISMISSED)
    assert (heal(queue).done, proposed(queue), stored(queue, bank_id=1)[0].version) == (0, {}, 1)


def test_a_proposal_lapses_with_its_wording_or_its_flags_but_not_with_a_label(queue):
    ailing_bank(queue, ["wrong key", "dead", "dead"])
    heal(queue)
    changes = proposed(queue)
    give_results(queue, 1, ["dead"])
    edit(queue, 1, stem="Which part is it?")
    edit(queue, 2, topic="rocks", option_feedback={"x": "Newly not x."})
    assert list(proposed(queue)) == ["q2"]
    for label in ("q0", "q1"):
        with pytest.raises(ConflictError, match="no longer applies"):
            decide(queue, changes[label], ACCEPTED)
    decide(queue, changes["q2"], ACCEPTED)
    healed = stored(queue, bank_id=1)[2].question
    assert (healed.topic, healed.option_feedback) == ("rocks", {"x": "Newly not x."})
    heal(queue)
    assert [each.remedy for each in proposed(queue).values()] == ["distractors"]


def test_a_distractor_that_was_dead_once_does_not_return(queue):
    ailing_bank(queue, ["dead"], distractors=("x", "y", "granite"))
    for expected in ("marble", "basalt"):
        heal(queue)
        decide(queue, proposed(queue)["q0"], ACCEPTED)
        assert stored(queue, bank_id=1)[0].question.distractors == ("x", "y", expected)
        give_results(queue, 1, ["dead"])


def test_without_a_replacement_retiring_is_proposed_and_the_job_says_so(queue):
    ailing_bank(queue, ["random", "dead"], documents=[], stem="Which is vague?")
    job, changes = heal(queue), proposed(queue)
    assert (
        job.shortfall == "No replacement passed the checks for q0, q1. The bank has no sources to write from."
    )
    assert [(label, each.proposed) for label, each in changes.items()] == [("q0", None)]
    heal(queue)
    assert proposed(queue) == changes


def test_options_that_name_letters_are_left_to_a_person(queue):
    ailing_bank(queue, ["dead"], distractors=("x", "Both A and B", "z"))
    assert (heal(queue).total, proposed(queue)) == (0, {})


def test_many_questions_and_two_jobs_at_once_give_one_proposal_each(queue):
    ailing_bank(queue, ["dead"] * 23)
    for job_id in [submit(queue, "heal", bank_id=1) for _ in range(2)]:
        run_job(queue, job_id)
    with queue.database.read() as session:
        first = healing.list_proposals(session, 1, limit=20)
        rest = healing.list_proposals(session, 1, first.next_cursor)
    assert [each.question_id for each in first.items + rest.items] == list(range(1, 24))


def test_a_chat_model_is_told_the_evidence_and_writes_the_replacements(server):
    queue = JobQueue(Settings())
    with closing(queue.database):
        ailing_bank(queue, ["dead", "random"])
        assert heal(queue, pipelines=object()).state == "succeeded"
        dead, bad = (each.proposed for each in proposed(queue).values())
    assert server.tutor.asked["distract"][0]["questions"][0]["turned_down"] == [
        "Almost no student chose “z”."
    ]
    assert "discrimination" in server.tutor.asked["revise"][0]["drafts"][0]["faults"][0]
    assert dead.option_feedback == {"x": "Not x.", "y": "Not y.", "granite": "granite is no part of it."}
    assert (bad.provenance.model, bad.points) == ("chat:tutor", 2)


def test_the_built_in_models_replace_a_dead_distractor_and_a_bad_question(queue, models):
    frothy = Question(
        stem="Which frothy rock holds so many gas bubbles that it can float on water?",
        answer="pumice",
        distractors=("basalt", "granite", "a spoon"),
    )
    crust = Question(stem="What lies under our feet?", answer="crust", distractors=("air", "cloud", "rain"))
    documents = read_documents([ROOT / "examples" / "restless-earth.md"])
    give_results(queue, make_bank(queue, documents=documents, approved=[frothy, crust]), ["dead", "random"])
    pipelines = ModelPipelines(queue.settings)
    pipelines._models = models
    heal(queue, pipelines)
    mended, new = (each.proposed for each in proposed(queue).values())
    assert mended.distractors[:2] == ("basalt", "granite") and mended.distractors[2] not in frothy.options
    assert "crust" in new.evidence.text and len(new.distractors) == 3


def test_a_bank_lends_the_distractors_that_students_chose(queue):
    ailing_bank(queue, ["wrong key", "sound", "sound"])
    with queue.database.read() as session:
        before = proven_digest(session, 1)
    give_results(queue, 1, ["wrong key", "dead"])
    with queue.database.read() as session:
        assert proven_digest(session, 1) != before
        doubted, dead, sound = (each.distractors for each in proven_questions(session, 1))
    counts = {option.text: option.count for option in figures("sound", ("cell2", "x", "y", "z")).distractors}
    assert (set(doubted), dead, list(sound)) == ({"y", "z"}, ("y", "x"), sorted(counts, key=counts.get)[::-1])
    set_id = question_set(queue, [asking(1, distractors=())])
    job = run_job(queue, submit(queue, "complete", question_set_id=set_id, bank_id=1)).job
    with queue.database.read() as session:
        assert chunks.completed_questions(session, job.id, 0)[0].distractors == ("y", "x", "granite")


def test_retraining_leaves_out_dead_distractors(queue):
    bank_id, pipelines = make_bank(queue, approved=examples()), ScriptedPipelines()
    give_results(queue, bank_id, ["dead"] * 10)
    run_job(queue, submit(queue, "train-distractors", name="Rocks", bank_id=bank_id), pipelines)
    training, held_out = pipelines.distractors.trained[0][1]
    learnt = Counter(each.distractors for each in (*training, *held_out))
    assert learnt == {("y", "x"): 10, ("x", "y", "z"): 30}


def test_authors_are_compared_by_their_questions_as_students_first_met_them(queue):
    makers = [None, None, *(Provenance(method="author", model=name) for name in "aab")]
    bank_id = make_bank(
        queue, documents=[chapter(9)], approved=[asking(n, provenance=by) for n, by in enumerate(makers)]
    )
    give_results(queue, bank_id, ["sound", "dead", "sound", "sound", "random"])
    run_job(queue, submit(queue, "evaluate-rad", bank_id=bank_id))
    edit(queue, 1, distractors=("u", "v", "w"))
    give_results(queue, bank_id, ["sound", "sound"])
    with queue.database.write() as session:
        review.set_state(session, 5, 1, QuestionState.RETIRED, "ada")
    found = compare_authors(queue.database, bank_id)
    generated, imported = found.origins
    assert (generated.questions, imported.questions, imported.flagged) == (3, 2, 1)
    assert (generated.working_distractors.value, imported.working_distractors.value) == pytest.approx(
        (1, 5 / 6)
    )
    good, bad = found.authors
    assert (good.name, bad.name, good.rad) == ("a (author)", "b (author)", {"discriminating": 2})
    assert good.discrimination.value > 0.4 > 0.1 > bad.discrimination.value and bad.discrimination.high == 1
    assert [(each.name, each.questions) for each in found.verdicts] == [("discriminating", 4)]
