"""Work that is cut into chunks, rounds or batches gives what it gives in one piece."""

import pytest

from foilsmith.core import arrangement
from foilsmith.core.completion import Resources
from foilsmith.core.questions import Question
from foilsmith.methods import candidates
from foilsmith.methods.evaluation import held_out
from foilsmith.storage import chunks, jobs, permissions, rad
from foilsmith.storage.errors import NotFoundError
from foilsmith.storage.members import Right
from foilsmith.storage.tables import StoredQuestion
from foilsmith.worker.distractor_pipeline import ModelDistractorPipeline
from foilsmith.worker.jobs import answering, checking, completion, datasets, distractor_evaluation
from tests.methods.reading.scripted import ScriptedReader
from tests.methods.reading.texts import ENGLISH
from tests.scripted import chapter, run_job
from tests.stocking import examples, make_bank, question, question_set, rad_questions, submit
from tests.web.clients import add_account

MIXED = [
    *rad_questions(),
    *examples(4),
    question(7, id="same", distractors=("granite", "n8")),
    question(8, id="rocks", distractors=("granite", "marble", "y")),
]
TITLES = [
    Question(
        id=str(number),
        stem="What is the best title for the passage?",
        answer=f"An illegible sign {number}" if number == 4 else f"The storm of day {number}",
        distractors=("A quiet week", "Rivers", "Old roads"),
        passage=ENGLISH,
    )
    for number in range(11)
]


def outcome(queue, job_id):
    job = run_job(queue, job_id).job
    assert job.state == "succeeded", job.error
    with queue.database.read() as session:
        results = chunks.chunk_results(session, job_id)
        return {
            "job": (job.done, job.total, job.summary, job.shortfall, job.warnings, job.rejections),
            "scores": [(each.name, each.value, each.n) for each in jobs.list_scores(session, job_id)],
            "verdicts": [line for result in results for line in result.get("verdicts", ())],
            "rad": [(row.score, row.skipped) for row in rad.all_results(session, job_id)],
            "questions": chunks.completed_questions(session, job_id),
        }, len(results)


@pytest.mark.parametrize(
    "job_type",
    ["check", "complete", "evaluate-distractors", "evaluate-answerer", "evaluate-rad", "pick-questions"],
)
def test_a_job_of_several_chunks_gives_what_one_chunk_gives(queue, monkeypatch, job_type):
    if job_type == "pick-questions":
        fields = {"question_set_ids": [question_set(queue, TITLES)], "language": "ru"}
    else:
        fields = {"question_set_id": question_set(queue, MIXED)}
    if job_type in ("complete", "evaluate-distractors", "evaluate-rad"):
        fields["bank_id"] = make_bank(queue, documents=[chapter(30)], approved=examples(2, start=2))
    if job_type == "complete":
        fields["count"] = 4
    whole, few = outcome(queue, submit(queue, job_type, **fields))
    for module in (answering, checking, completion, distractor_evaluation):
        monkeypatch.setattr(module, "CHUNK_QUESTIONS", 3)
    monkeypatch.setattr(answering, "_AT_ONCE", 2)
    monkeypatch.setattr(datasets, "_CHUNK_QUESTIONS", 3)
    monkeypatch.setattr(datasets, "_TEXTS_A_CALL", 2)
    pieces, many = outcome(queue, submit(queue, job_type, **fields))
    assert pieces == whole and whole["job"][0] > 9 and many >= few + 3


def test_held_out_scores_cover_every_round():
    class Proposer:
        def propose(self, cues, beams):
            return [
                ["x"] if "after 0?" in cue.prompt or "after 100?" in cue.prompt else ["w"] for cue in cues
            ]

        def likelihoods(self, cues, options):
            return [[-1.0] * len(each) for each in options]

    count = 2 * held_out._ROUND + 1
    score = held_out.score_generator(Proposer(), "stem-and-key", examples(count), lambda: None)["p_at_1"]
    assert (score.n, score.value) == (count, pytest.approx(2 / count))


def test_keys_stay_evenly_placed_across_blocks(monkeypatch):
    monkeypatch.setattr(arrangement, "_BLOCK", 7)
    placed = list(arrangement.arrange(examples(40)))
    assert [each.id for each in placed] == [each.id for each in examples(40)]
    assert sorted(each.answer_index for each in placed) == sorted([0, 1, 2, 3] * 10)


def test_each_round_of_completing_goes_back_to_its_own_questions(models, tmp_path, monkeypatch):
    monkeypatch.setattr(candidates, "BATCH", 1)
    keys = {"How long is the trail?": "42 km", "How heavy is the sack?": "15 kg"}
    terms = [Question(stem=stem, answer=key) for stem, key in keys.items()]
    reading = [
        Question(
            stem="Which of these is true?", answer="A storm ruined the first building.", passage=ENGLISH
        ),
        Question(
            stem="Which of these is NOT true?", answer="The council paid for the roof.", passage=ENGLISH
        ),
    ]
    given = [question(1), terms[0], reading[0], terms[1], reading[1]]
    pipeline = ModelDistractorPipeline(models, tmp_path, ScriptedReader())
    made = [each.question for each in pipeline.complete(given, 3, Resources(), lambda: None)]
    assert [each.stem for each in made] == [each.stem for each in given] and made[0] == given[0]
    assert [{option[-2:] for option in each.distractors} for each in made[1::2]] == [{"km"}, {"kg"}]
    assert all(each.distractors for each in made[2::2])


def test_rights_are_checked_in_every_batch_of_ids(queue, monkeypatch):
    monkeypatch.setattr(permissions, "_BATCH", 2)
    make_bank(queue, stock=examples(5))
    editor = add_account(queue, "editor")
    with queue.database.read() as session:
        permissions.require_right(session, editor, Right.EDIT, StoredQuestion, range(1, 6))
        with pytest.raises(NotFoundError, match="question 6"):
            permissions.require_right(session, editor, Right.EDIT, StoredQuestion, range(1, 7))
