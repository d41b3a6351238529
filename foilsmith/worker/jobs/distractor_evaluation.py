"""Jobs that score distractors against a test set's own.

The first chunk deals the questions out, the next complete and score a batch each, and the last sums up.
Given predictions need no completing, so the first chunk scores them itself.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlmodel import Session

from foilsmith.core.estimates import Estimate, mean_of
from foilsmith.core.jobs import EvaluateDistractorsSpec
from foilsmith.core.questions import Question
from foilsmith.methods.evaluation import resemblance
from foilsmith.methods.evaluation.matches import distinct_scores, item_scores
from foilsmith.methods.text.reading_kinds import main_language, mostly_reading
from foilsmith.storage import chunks
from foilsmith.storage.jobs import record_rejections, record_scores
from foilsmith.storage.tables import Job
from foilsmith.storage.trained import Trained
from foilsmith.tasks.predictions import load_test
from foilsmith.worker.approved import approved_in_bank
from foilsmith.worker.handler import Outcome, Work
from foilsmith.worker.jobs.completion import CHUNK_QUESTIONS, Start, complete, deal, rejections
from foilsmith.worker.jobs.final_scores import SCORING_CHUNK, add_scoring_chunk
from foilsmith.worker.jobs.overlap import find_overlap, training_data

_COUNT = 3

Scores = dict[str, Any]  # a number each, but BLEU's counts

conclude = add_scoring_chunk


@dataclass(frozen=True)
class _Scorer:
    work: Work
    paper: bool
    language: str
    bertscore: bool

    def item(
        self, gold: Question, predicted: Sequence[str], seen: bool, others: Sequence[str] | None
    ) -> Scores:
        floor = {"floor": self._resemblance(gold, others)} if others else {}
        return {"seen": seen, "scores": self.scores(gold, predicted)} | floor

    def scores(self, gold: Question, predicted: Sequence[str]) -> Scores:
        scores = item_scores(gold.answer, predicted, gold.distractors, self.paper)
        scores |= distinct_scores(predicted, gold.distractors) if self.paper else {}
        return scores | self._resemblance(gold, predicted)

    def _resemblance(self, gold: Question, predicted: Sequence[str]) -> Scores:
        self.work.checkpoint()
        texts, settings = resemblance.aligned(predicted, gold.distractors), self.work.settings
        scores: Scores = {
            "bleu": resemblance.bleu_counts(texts),
            **resemblance.text_scores(texts, self.language),
        }
        if self.bertscore:
            pipeline = self.work.pipelines.distractors
            (scores["bertscore"],) = pipeline.bert_scores(
                settings.bertscore_model, settings.bertscore_layer, [texts]
            )
        return scores


def run(work: Work) -> Outcome:
    spec = work.claim.spec
    assert isinstance(spec, EvaluateDistractorsSpec)
    if work.claim.payload == SCORING_CHUNK:
        return _sum_up(work)
    return _score(work, spec) if work.claim.payload else _plan(work, spec)


def _plan(work: Work, spec: EvaluateDistractorsSpec) -> Outcome:
    with work.database.read() as session:
        start, test = Start.read(session, spec, work.settings.chat.model), load_test(session, spec)
    start.require_readable(work, test.questions)
    seen, overlaps = _overlap(work, test.questions, start.model)
    bertscore = mostly_reading(test.questions) if spec.bertscore is None else spec.bertscore
    scorer = _Scorer(work, spec.paper, main_language(test.questions), bertscore)
    others = resemblance.shuffled_references(test.questions)
    payloads, items = [], []
    if test.predictions is None:
        for lane, payload in enumerate(deal(test.questions, CHUNK_QUESTIONS)):
            span = slice(lane * CHUNK_QUESTIONS, (lane + 1) * CHUNK_QUESTIONS)
            settings = {"language": scorer.language, "bertscore": bertscore}
            payloads.append(payload | settings | {"seen": seen[span], "others": others[span]})
    else:
        rows = zip(test.questions, test.predictions, seen, others, strict=True)
        items = [scorer.item(*row) for row in rows]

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
    approved = approved_in_bank(work)
    places = ({"the bank": approved.load()} if approved else {}) | training_data(work, model)
    return find_overlap(questions, places)


def _hidden(question: Question, passages: bool) -> Question:
    """Only what is named here is shown, since feedback and spares can give the distractors away."""
    shown = ["id", "stem", "answer", "kind", "language", *(("passage", "evidence") if passages else ())]
    return Question(**{name: getattr(question, name) for name in shown})


def _score(work: Work, spec: EvaluateDistractorsSpec) -> Outcome:
    questions = [Question(**each) for each in work.claim.payload["questions"]]
    completions = complete(work, [_hidden(question, spec.passages) for question in questions], _COUNT)
    payload, items = work.claim.payload, []
    scorer = _Scorer(work, spec.paper, payload["language"], payload["bertscore"])
    for gold, completion, *more in zip(
        questions, completions, payload["seen"], payload["others"], strict=True
    ):
        made = completion.question
        full = len(made.distractors) == _COUNT
        ranked = (*made.distractors, *(made.spares if full else ()))
        item = scorer.item(gold, ranked, *more)
        item["scores"]["full_sets"] = float(full)
        items.append(item | {"ungated": scorer.scores(gold, completion.before_gate)})

    def store(session: Session, job: Job) -> None:
        job.done += len(items)
        record_rejections(session, job, rejections(completions))

    return Outcome(store, {"items": items})


def _named(prefix: str, items: Sequence[Scores]) -> dict[str, Estimate]:
    scores = {}
    for name in items[0] if items else ():
        values = [item[name] for item in items]
        scores[prefix + name] = resemblance.bleu(values) if name == "bleu" else mean_of(values)
    return scores


def _sum_up(work: Work) -> Outcome:
    with work.database.read() as session:
        items = [
            item for result in chunks.chunk_results(session, work.claim.job_id) for item in result["items"]
        ]
    scores = _named("", [item["scores"] for item in items])
    for variant in ("ungated", "floor"):
        scores |= _named(f"{variant}_", [item[variant] for item in items if variant in item])
    if any(item["seen"] for item in items):
        scores |= _named("unseen_", [item["scores"] for item in items if not item["seen"]])
    return Outcome(lambda session, job: record_scores(session, job.id, scores))
