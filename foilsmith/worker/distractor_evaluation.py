"""Jobs that score distractors against a test set's own.

The first chunk deals the questions out, the next complete and score a batch each, and the last sums up.
Given predictions need no model, so the first chunk scores them itself.
"""

from collections.abc import Sequence

from sqlmodel import Session

from foilsmith.core.estimates import Estimate
from foilsmith.core.jobs import EvaluateDistractorsSpec
from foilsmith.core.questions import Question
from foilsmith.methods.completion.distinct import distinct_scores
from foilsmith.methods.completion.metrics import item_scores, summarise
from foilsmith.storage import chunks
from foilsmith.storage.jobs import record_rejections, record_scores
from foilsmith.storage.tables import Job
from foilsmith.storage.trained import Trained
from foilsmith.tasks.predictions import load_test
from foilsmith.worker.completion import CHUNK_QUESTIONS, Start, complete, deal, rejections
from foilsmith.worker.handler import Outcome, Work
from foilsmith.worker.lending import bank_lender
from foilsmith.worker.overlap import find_overlap, training_data
from foilsmith.worker.summing import SUM_UP, sum_up_last

_COUNT = 3

Scores = dict[str, float]

conclude = sum_up_last


def run(work: Work) -> Outcome:
    spec = work.claim.spec
    assert isinstance(spec, EvaluateDistractorsSpec)
    if work.claim.payload == SUM_UP:
        return _sum_up(work)
    return _score(work, spec) if work.claim.payload else _plan(work, spec)


def _plan(work: Work, spec: EvaluateDistractorsSpec) -> Outcome:
    with work.database.read() as session:
        start, test = Start.read(session, spec), load_test(session, spec)
    start.require_readable(work, test.questions)
    seen, overlaps = _overlap(work, test.questions, start.model)
    payloads, items = [], []
    if test.predictions is None:
        payloads = [
            payload | {"seen": seen[lane * CHUNK_QUESTIONS : (lane + 1) * CHUNK_QUESTIONS]}
            for lane, payload in enumerate(deal(test.questions))
        ]
    else:
        items = [
            {"seen": known, "scores": _scores(question, given, spec.paper)}
            for question, given, known in zip(test.questions, test.predictions, seen, strict=True)
        ]

    def store(session: Session, job: Job) -> None:
        start.record(job, len(test.questions))
        job.plan |= {"predictions": test.predictions is not None}
        job.done, job.warnings = len(items), [*job.warnings, *test.warnings, *overlaps]
        for lane, payload in enumerate(payloads):
            chunks.add_chunk(session, job.id, lane, payload)

    return Outcome(store, {"items": items})


def _overlap(
    work: Work, questions: Sequence[Question], model: Trained | None
) -> tuple[list[bool], list[str]]:
    lender = bank_lender(work)
    places = ({"the bank": lender.load()} if lender else {}) | training_data(work, model)
    return find_overlap(questions, places)


def _scores(gold: Question, predicted: Sequence[str], paper: bool) -> Scores:
    scores = item_scores(gold.answer, predicted, gold.distractors, paper)
    return scores | distinct_scores(predicted, gold.distractors) if paper else scores


def _hidden(question: Question, passages: bool) -> Question:
    """Only what is named here is shown, since feedback and spares can give the distractors away."""
    shown = ["id", "stem", "answer", "kind", "language", *(("passage", "evidence") if passages else ())]
    return Question(**{name: getattr(question, name) for name in shown})


def _score(work: Work, spec: EvaluateDistractorsSpec) -> Outcome:
    questions = [Question(**each) for each in work.claim.payload["questions"]]
    completions = complete(work, [_hidden(question, spec.passages) for question in questions], _COUNT)
    items = []
    for gold, completion, seen in zip(questions, completions, work.claim.payload["seen"], strict=True):
        made = completion.question
        full = len(made.distractors) == _COUNT
        ranked = (*made.distractors, *(made.spares if full else ()))
        scores = _scores(gold, ranked, spec.paper) | {"full_sets": float(full)}
        ungated = _scores(gold, completion.before_gate, spec.paper)
        items.append({"seen": seen, "scores": scores, "ungated": ungated})

    def store(session: Session, job: Job) -> None:
        job.done += len(items)
        record_rejections(session, job, rejections(completions))

    return Outcome(store, {"items": items})


def _named(prefix: str, items: Sequence[Scores]) -> dict[str, Estimate]:
    return {prefix + name: estimate for name, estimate in summarise(items).items()}


def _sum_up(work: Work) -> Outcome:
    with work.database.read() as session:
        items = [
            item for result in chunks.chunk_results(session, work.claim.job_id) for item in result["items"]
        ]
    scores = _named("", [item["scores"] for item in items])
    scores |= _named("ungated_", [item["ungated"] for item in items if "ungated" in item])
    if any(item["seen"] for item in items):
        scores |= _named("unseen_", [item["scores"] for item in items if not item["seen"]])
    return Outcome(lambda session, job: record_scores(session, job.id, scores))
