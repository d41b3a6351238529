"""Jobs that score an answerer. The first chunk deals the questions out, and the last sums up."""

from collections.abc import Sequence
from typing import Any

from sqlmodel import Session

from foilsmith.core.answerers import as_choice, marks
from foilsmith.core.answering import Answerer, UnreadableError
from foilsmith.core.batching import batches
from foilsmith.core.errors import InputError
from foilsmith.core.estimates import mean_of
from foilsmith.core.jobs import EvaluateAnswererSpec
from foilsmith.core.questions import Question
from foilsmith.storage import chunks
from foilsmith.storage.jobs import record_scores
from foilsmith.storage.tables import Job
from foilsmith.tasks.answering import answerer_test, chosen_answerer
from foilsmith.worker.handler import Outcome, Work
from foilsmith.worker.jobs import answering
from foilsmith.worker.jobs.completion import as_data
from foilsmith.worker.jobs.final_scores import SCORING_CHUNK, add_scoring_chunk
from foilsmith.worker.jobs.overlap import find_overlap, training_data

conclude = add_scoring_chunk


def run(work: Work) -> Outcome:
    if work.claim.payload == SCORING_CHUNK:
        return _sum_up(work)
    return _score(work) if work.claim.payload else _plan(work)


def _plan(work: Work) -> Outcome:
    spec, size = work.claim.spec, answering.CHUNK_QUESTIONS
    assert isinstance(spec, EvaluateAnswererSpec)
    with work.database.read() as session:
        model, (questions, warnings) = chosen_answerer(session, spec), answerer_test(session, spec)
    seen, overlaps = find_overlap(questions, training_data(work, model))
    payloads = [
        {"questions": as_data(some), "seen": own}
        for some, own in zip(batches(questions, size), batches(seen, size), strict=True)
    ]

    def store(session: Session, job: Job) -> None:
        job.total, job.warnings = len(questions), [*job.warnings, *warnings, *overlaps]
        job.plan = answering.answerer_plan(work, model)
        for lane, payload in enumerate(payloads):
            chunks.add_chunk(session, job.id, lane, payload)

    return Outcome(store)


def _mark(answerer: Answerer, questions: Sequence[Question]) -> list[dict[str, Any]]:
    try:
        opened = marks(answerer, questions)
        has_text = any(as_choice(question).references for question in questions)
        closed = marks(answerer, questions, closed_book=True) if has_text else opened
    except UnreadableError as error:
        if len(questions) == 1:
            return [{"skip": (questions[0].id, str(error))}]
        return [item for question in questions for item in _mark(answerer, [question])]
    return [
        {"scores": {"accuracy": with_text, "closed_book": without, "chance": 1 / len(question.options)}}
        for question, with_text, without in zip(questions, opened, closed, strict=True)
    ]


def _score(work: Work) -> Outcome:
    answerer, payload = answering.job_answerer(work), work.claim.payload
    questions = [Question(**each) for each in payload["questions"]]
    marked = [item for few in answering.slices(work, questions) for item in _mark(answerer, few)]
    items = [item | {"seen": seen} for item, seen in zip(marked, payload["seen"], strict=True)]

    def store(_session: Session, job: Job) -> None:
        job.done += len(items)

    return Outcome(store, {"items": items})


def _sum_up(work: Work) -> Outcome:
    with work.database.read() as session:
        results = chunks.chunk_results(session, work.claim.job_id)
    items = [item for result in results for item in result.get("items", ())]
    skips = [item["skip"] for item in items if "skip" in item]
    if not (scored := [item for item in items if "scores" in item]):
        raise InputError(f"No question could be scored. {skips[0][1]}")
    unseen = [item for item in scored if not item["seen"]]
    readings = {"": scored, "unseen_": unseen} if 0 < len(unseen) < len(scored) else {"": scored}
    scores = {
        prefix + name: mean_of([item["scores"][name] for item in among])
        for prefix, among in readings.items()
        for name in scored[0]["scores"]
    }

    def store(session: Session, job: Job) -> None:
        record_scores(session, job.id, scores)
        job.summary = f"The answerer was {job.plan['answerer']}."
        job.shortfall = answering.explain_skips(skips, len(items))

    return Outcome(store)
