"""Jobs with a chat model as the author, against a scripted one behind a real connection."""

import json
import threading
from collections import Counter
from contextlib import closing

import pytest
from sqlmodel import select

from foilsmith.core.errors import InputError
from foilsmith.core.jobs import ReplenishSpec
from foilsmith.core.questions import Question
from foilsmith.core.settings import Settings
from foilsmith.formats.documents import read_document
from foilsmith.storage import review, sources, workers
from foilsmith.storage.replies import StoredReply
from foilsmith.storage.tables import Job, QuestionState
from foilsmith.tasks.queue import JobQueue
from foilsmith.worker.runner import Runner, run_until_done
from tests.models.chat.mock_server import Raw, completion, error
from tests.models.chat.tutor import task_of, wrong
from tests.scripted import chapter, sentences
from tests.services import on_both_backends
from tests.stocking import make_bank, question_set, stored, submit, submit_generate, wait_for


@pytest.fixture
def queue(backend, server):
    queue = JobQueue(Settings())
    with closing(queue.database):
        yield queue


def run(queue, job_id):
    """With no pipelines, so that no built-in model can take part."""
    return run_until_done(queue, job_id, None, lambda status: None)


def with_settings(queue, **changes):
    queue.settings = queue.settings.model_copy(
        update={"chat": queue.settings.chat.model_copy(update=changes)}
    )


def made(queue, **where):
    return [each.question for each in stored(queue, **where)]


def asking(number, subject="cell", **fields):
    stem = f"Which part of the {subject} has the number {number}?"
    return Question(**{"stem": stem, "answer": f"{subject}{number}", "distractors": ("x", "y", "z")} | fields)


@on_both_backends
def test_questions_are_cited_explained_mixed_and_spread(queue, server):
    status = run(queue, job_id := submit_generate(queue, [chapter(600)], 60))
    questions = made(queue, job_id=job_id)
    assert (status.job.state, len(questions), status.job.shortfall) == ("succeeded", 60, None)
    assert Counter(each.level for each in questions) == {"apply": 24, "understand": 24, "recall": 12}
    assert len({each.kind for each in questions}) == 4
    assert {int(each.answer[4:]) // 100 for each in questions} == set(range(6))
    first = questions[0]
    assert first.evidence.text.endswith(f" {first.answer}.") and first.evidence.source == "cell.md"
    assert first.feedback and set(first.option_feedback) == set(first.distractors)
    assert (first.provenance.model, first.topic) == ("chat:tutor", "cell")
    assert first.provenance.prompt.startswith("write@")
    assert status.usage == (len(server.requests), 100 * len(server.requests)) and status.usage.calls <= 30
    with queue.database.read() as session:
        assert set(session.exec(select(StoredReply.text))) == {""}


def test_the_checker_is_blind_and_proofreads_without_the_source(queue, server):
    with_settings(queue, checker="examiner")
    run(queue, submit_generate(queue, [chapter(40)], 10))
    assert {(task_of(each), each["model"]) for each in server.requests} == {
        ("write", "tutor"),
        ("solve", "examiner"),
        ("proofread", "examiner"),
    }
    (solve,), (proofread,) = server.tutor.asked["solve"], server.tutor.asked["proofread"]
    assert set(solve) == {"source", "questions"} and set(proofread) == {"questions"}
    assert all(set(item) == {"number", "stem", "options"} for item in solve["questions"])
    places = {
        letter for item in solve["questions"] for letter, text in item["options"].items() if "cell" in text
    }
    assert len(places) > 2


FAULTS = {
    "suspect-key": lambda draft: {"key": "gneiss"},
    "second-key": lambda draft: {"distractors": wrong("slate", "chalk", f"also {draft['key']}")},
    "leaning-stem": lambda draft: {"stem": f"As said above: {draft['stem']}"},
    "evidence": lambda draft: {"evidence": "A sentence that the source never held."},
    "repeated-option": lambda draft: {"distractors": wrong("0.5 kg", "500 g", "slate")},
    "form": lambda draft: {"explanation": "It is $\frac{1}{2}$."},
    "longest-key": lambda draft: {"key": f"{draft['key']} and a great deal more besides"},
}


@pytest.mark.parametrize("rule", FAULTS)
def test_a_failed_draft_is_revised_once_with_the_reason(queue, server, rule):
    server.tutor.spoil = lambda draft, task: draft | FAULTS[rule](draft) if task == "write" else draft
    job = run(queue, submit_generate(queue, [chapter(3)], 3)).job
    assert (job.done, job.rejections) == (3, {rule: 3})
    (revision,) = server.tutor.asked["revise"]
    assert all(draft["faults"] for draft in revision["drafts"])
    assert all(each.provenance.prompt.startswith("revise@") for each in made(queue, job_id=job.id))


def test_what_fails_again_is_dropped_and_the_job_ends(queue, server):
    server.tutor.spoil = lambda draft, task: draft | {"key": f"no{draft['key']}"}
    job = run(queue, submit_generate(queue, [chapter(40)], 5)).job
    assert job.done == 0 and "suspect-key" in job.shortfall
    assert len(server.tutor.asked["write"]) == 2


def test_a_short_text_gives_what_it_has(queue):
    job = run(queue, submit_generate(queue, [chapter(3)], 10)).job
    assert job.done == 3 and job.shortfall.startswith("Made 3 of 10")


def test_few_questions_from_a_long_text_read_an_even_sample(queue, server):
    job = run(queue, submit_generate(queue, [chapter(5000)], 5)).job
    (written,) = server.tutor.asked["write"]
    assert job.done == 5 and len(written["source"]) == 5
    assert [int(text.split("number ")[1].split()[0]) // 1000 for text in written["source"]] == [0, 1, 2, 3, 4]


def test_objectives_and_topics_steer_label_and_are_reported(queue, server):
    aims = {"objectives": ["Name the parts of the leaf", "Describe the moon"], "topics": ["root"]}
    documents = [chapter(100, subject) for subject in ("cell", "leaf", "root")]
    job = run(queue, submit_generate(queue, documents, 8, levels=["apply"], **aims)).job
    labels = Counter(
        (each.answer[:4], each.objective, each.topic, each.level) for each in made(queue, job_id=job.id)
    )
    assert labels == {("leaf", aims["objectives"][0], "leaf", "apply"): 4, ("root", None, "root", "apply"): 4}
    assert job.warnings == ['The sources teach nothing, or nothing new, on "Describe the moon".']


def test_a_thin_objective_leaves_its_share_to_the_others(queue):
    aims = ["Name the parts of the leaf", "Name the parts of the root"]
    job_id = submit_generate(queue, [chapter(40, "leaf"), chapter(1, "root")], 10, objectives=aims)
    assert run(queue, job_id).job.done == 10


def test_code_counts_towards_a_passages_length(queue, server):
    code = "```\n" + "total = total + 1\n" * 60 + "```\n\n"
    text = "\n\n".join(sentences(3)) + "\n\n" + code * 60
    run(queue, submit_generate(queue, [read_document("loops.md", text.encode())], 3))
    assert max(len(each.split()) for data in server.tutor.asked["write"] for each in data["source"]) < 1500


def test_decimal_commas_and_trailing_zeros_are_left_to_the_solver(queue, server):
    server.tutor.spoil = lambda draft, task: draft | {"distractors": wrong("0,125", "125", "125.0")}
    assert run(queue, submit_generate(queue, [chapter(3)], 3)).job.rejections == {}


def test_replies_that_are_cut_short_are_counted_and_named(queue, server):
    server.say = lambda request: completion('{"language": "e', "length")
    status = run(queue, submit_generate(queue, [chapter(40)], 5))
    assert "ran out of context" in status.job.shortfall and "exhausted" not in status.job.shortfall
    assert status.usage.tokens == 100 * len(server.requests)


def test_a_retry_asks_again_for_what_could_not_be_read(queue, server):
    server.say = lambda request: completion("Sure!")
    failed = run(queue, job_id := submit_generate(queue, [chapter(1000)], 100))
    assert "unusable replies" in failed.job.error
    server.say = server.tutor
    queue.retry(job_id)
    assert run(queue, job_id).job.done == 100


def test_a_schedule_does_not_pay_again_for_an_exhausted_text(queue, server):
    bank_id = make_bank(queue, documents=[chapter(3)], target=10, topics={"moon": 2})
    schedule = queue.schedule(ReplenishSpec(bank_id=bank_id), "0 0 * * *", "UTC", "ada")
    calls = []
    for schedule_id in (schedule.id, schedule.id, None):
        job_id = submit(queue, "replenish", bank_id=bank_id)
        with queue.database.write() as session:
            session.get(Job, job_id).schedule_id = schedule_id
        status = run(queue, job_id)
        assert "exhausted" in status.job.shortfall
        calls.append(status.usage.calls)
    assert calls[0] > 0 and calls[1] == 0 and calls[2] > 0


def test_a_label_that_the_checker_denies_is_not_kept(queue, server):
    server.tutor.spoil = lambda draft, task: draft | {"aim": 1}
    job = run(
        queue, submit_generate(queue, [chapter(3, "leaf"), chapter(3, "root")], 4, topics=["leaf", "root"])
    ).job
    assert {each.answer[:4] for each in made(queue, job_id=job.id) if each.topic == "leaf"} == {"leaf"}
    assert job.rejections["off-aim"]


def test_refills_meet_topic_targets_and_repeat_nothing(queue, server):
    documents = [chapter(20), chapter(20, "leaf")]
    bank_id = make_bank(queue, documents=documents, stock=[asking(0)], target=12, topics={"leaf": 8})
    for refill in range(1, 4):
        assert run(queue, submit(queue, "replenish", bank_id=bank_id)).job.shortfall is None
        live = stored(queue, bank_id=bank_id, state="draft")
        assert len(live) == 12 and sum(each.question.topic == "leaf" for each in live) >= 8
        with queue.database.write() as session:
            for each in live[:4]:
                review.set_state(
                    session, each.id, each.version, QuestionState.REJECTED, "ada", f"Dull {refill}"
                )
    answers = [each.answer for each in made(queue, bank_id=bank_id)]
    assert len(answers) == len(set(answers)) == 20
    assert "Dull 2" in server.tutor.asked["write"][-1]["complaints"][0]


def test_a_reworded_repeat_is_caught_across_passages_written_at_once(queue, server):
    def reword(draft, task):
        again = int(draft["key"][4:]) >= 100
        return draft | {"stem": f"Name it, in a {'body' if again else 'plant'}. {draft['stem']}"}

    first = chapter(45)
    summary = first.model_copy(update={"name": "summary.md"})
    server.tutor.spoil = reword
    job = run(queue, submit_generate(queue, [first, summary], 20)).job
    answers = [each.answer for each in made(queue, job_id=job.id)]
    assert len(answers) == len(set(answers)) == 20 and job.rejections["repeat"] >= 9


def test_approved_questions_are_shown_as_models(queue, server):
    bank_id = make_bank(queue, documents=[chapter(20)], approved=[asking(7, "rock")])
    run(queue, submit(queue, "generate", bank_id=bank_id, count=2))
    assert [each["key"] for each in server.tutor.asked["write"][0]["examples"]] == ["rock7"]


def test_calls_shrink_to_fit_a_short_context(queue, server):
    too_long = error(400, "The request exceeds the context size.")
    server.say = lambda request: (
        too_long
        if len(request["messages"][-1]["content"]) > 9000
        else server.tutor(request)
        if request["max_tokens"] > 16
        else {}
    )
    job = run(queue, submit_generate(queue, [chapter(300)], 10)).job
    assert (job.done, job.warnings) == (10, [])


@on_both_backends
def test_a_job_stops_at_its_budget_and_a_retry_pays_for_nothing_twice(queue, server):
    with_settings(queue, token_budget=1000)
    status = run(queue, job_id := submit_generate(queue, [chapter(600)], 60))
    assert status.job.state == "failed" and "budget of 1,000 tokens" in status.job.error
    assert status.usage.tokens == 1000 and 20 < status.job.done < 60
    with_settings(queue, token_budget=10**6)
    queue.retry(job_id)
    assert run(queue, job_id).job.done == 60
    assert len({json.dumps(each) for each in server.requests}) == len(server.requests)


def test_a_killed_worker_repeats_only_the_calls_in_flight(queue, server, start):
    held, killed, answered = [], threading.Event(), threading.Semaphore(25)

    def say(request):
        if not killed.is_set() and not answered.acquire(blocking=False):
            held.append(request)
            killed.wait(60)
        return server.tutor(request)

    server.say = say
    job_id = submit_generate(queue, [chapter(1500)], 150)
    worker = start("jobs", "watch", job_id)
    wait_for(lambda: len(held) == queue.settings.chat.concurrency)
    worker.kill()
    worker.wait()
    killed.set()
    assert run(queue, job_id).job.done == len({each.answer for each in made(queue, job_id=job_id)}) == 150
    sent = Counter(json.dumps(each) for each in server.requests)
    assert {text for text, times in sent.items() if times > 1} == set(map(json.dumps, held))


def test_an_outage_is_shown_and_a_cancel_frees_the_worker(queue, server):
    server.say = lambda request: Raw(429)
    job_id = submit_generate(queue, [chapter(20)], 5)
    worker = threading.Thread(target=run, args=(queue, job_id))
    worker.start()
    wait_for(lambda: "answered 429" in (queue.status(job_id).notice or ""))
    queue.cancel(job_id)
    worker.join(30)
    assert not worker.is_alive()


def test_no_other_model_stands_in(queue, server):
    job_id = submit_generate(queue, [chapter(20)], 5)
    Runner(queue, None, job_id).run(1)
    with_settings(queue, model="")
    assert "began with the chat model tutor, and this worker has none" in run(queue, job_id).job.error
    with pytest.raises(InputError, match="The level apply needs a chat model"):
        submit_generate(queue, [chapter(20)], 5, levels=["apply"])
    with queue.database.write() as session:
        workers.record_heartbeat(session, "plain", None, 60)
    with_settings(queue, model="tutor")
    with pytest.raises(InputError, match="running workers: none, tutor"):
        submit_generate(queue, [chapter(20)], 5)


def source_ids(queue, document):
    with queue.database.write() as session:
        return [sources.add_source(session, document).id]


def test_check_uses_the_solver_past_one_call_and_one_chunk(queue, server):
    with_settings(queue, concurrency=1)
    stock = [asking(number) for number in range(0, 400, 10)]
    stock[3] = asking(30, answer="cell31")
    stock[37] = asking(370, distractors=("x", "the cell370 itself"))
    bank_id = make_bank(queue, documents=[chapter(400)], stock=stock)
    pipelines = type("Pipelines", (), {"find_repeats": lambda self, questions: [[] for _ in questions]})()
    run_until_done(queue, submit(queue, "check", bank_id=bank_id), pipelines, lambda status: None)
    flags = {
        each.question.answer: each.flags[0].rule for each in stored(queue, bank_id=bank_id) if each.flags
    }
    assert flags == {"cell31": "suspect-key", "cell370": "second-key"}
    assert len(server.tutor.asked["solve"]) == 4


def test_complete_keeps_only_candidates_that_the_solver_finds_wrong(queue, server):
    from foilsmith.storage.chunks import completed_questions

    server.tutor.candidates = ("the cell1 too", "a cell1 again", "one cell1 more", *server.tutor.candidates)
    stems = [asking(number, distractors=("mine",), id=f"q{number}") for number in range(12)]
    stems[5] = stems[5].model_copy(update={"answer": "gneiss"})
    spec = {"question_set_id": question_set(queue, stems), "source_ids": source_ids(queue, chapter(12))}
    job = run(queue, submit(queue, "complete", **spec)).job
    with queue.database.read() as session:
        done = completed_questions(session, job.id)
    assert [len(each.distractors) for each in done] == [3] * 12
    assert done[1].distractors == ("mine", "granite", "marble") and done[1].spares
    assert done[1].option_feedback["marble"] == "marble is no part of it."
    assert job.warnings == ["A blind solver doubts the key of: q5."]


def rewrite(queue, bank_id, **fields):
    (old,) = stored(queue, bank_id=bank_id)
    job = run(
        queue, submit(queue, "rewrite", bank_id=bank_id, question_id=old.id, version=old.version, **fields)
    ).job
    return job, stored(queue, bank_id=bank_id)[0]


def test_a_question_or_one_distractor_is_rewritten_as_a_draft(queue, server):
    bank_id = make_bank(queue, documents=[chapter(9)], approved=[asking(4, topic="Mine", tags=("a",))])
    _, new = rewrite(queue, bank_id, distractor="y", instruction="Use a rock.")
    assert (new.question.distractors, new.state, new.version) == (("x", "granite", "z"), "draft", 2)
    assert server.tutor.asked["distract"][0]["wish"] == "Use a rock."
    _, new = rewrite(queue, bank_id)
    question = new.question
    assert (question.distractors, question.topic, question.tags) == (
        ("granite", "marble", "basalt"),
        "Mine",
        ("a",),
    )
    assert question.evidence.source == "cell.md"


def test_a_rewrite_that_fails_the_gate_changes_nothing(queue, server):
    server.tutor.spoil = lambda draft, task: draft | {"key": "gneiss"}
    bank_id = make_bank(queue, documents=[chapter(9)], approved=[asking(4)])
    job, same = rewrite(queue, bank_id)
    assert "unchanged. A blind solver found the key" in job.error
    assert (same.state, same.version) == ("approved", 1)


def test_a_failed_jobs_replies_go_with_the_source_that_they_quote(queue, server):
    bank_id = make_bank(queue, documents=[chapter(9)])
    with_settings(queue, token_budget=100)
    assert run(queue, submit(queue, "generate", bank_id=bank_id, count=2)).job.state == "failed"
    with queue.database.write() as session:
        assert "number 0" in session.exec(select(StoredReply.text)).one()
        sources.detach_source(session, bank_id, 1)
        assert session.exec(select(StoredReply.text)).all() == [""]
    with_settings(queue, token_budget=10**6)
    queue.retry(1)
    assert run(queue, 1).job.done == 2  # the job has kept its source
