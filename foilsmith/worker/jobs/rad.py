"""RAD jobs.

The first chunk fixes the answerer and the sources, builds their index and makes a row for each question.
The next fill in a few rows each, and the last sums up.
"""

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from sqlmodel import Session

from foilsmith.core.batching import batches
from foilsmith.core.documents import Document
from foilsmith.core.jobs import EvaluateRadSpec
from foilsmith.core.rad import RadScore, RadSkip
from foilsmith.core.scores import VERDICT_LABELS
from foilsmith.methods.rad.evaluation import evaluate
from foilsmith.methods.rad.summary import summarise
from foilsmith.methods.retrieval.bm25 import Bm25Retriever
from foilsmith.methods.retrieval.library import Library
from foilsmith.models.lucene import LuceneRetriever
from foilsmith.storage import chunks, rad, sources
from foilsmith.storage.database import require
from foilsmith.storage.indexes import Indexes, plan_index
from foilsmith.storage.jobs import record_scores
from foilsmith.storage.tables import Job
from foilsmith.tasks.answering import chosen_answerer, rad_source_ids, rad_test
from foilsmith.worker.handler import Outcome, Work
from foilsmith.worker.jobs import answering
from foilsmith.worker.jobs.final_scores import SCORING_CHUNK, add_scoring_chunk
from foilsmith.worker.jobs.overlap import find_overlap, training_data

conclude = add_scoring_chunk


def run(work: Work) -> Outcome:
    spec = work.claim.spec
    assert isinstance(spec, EvaluateRadSpec)
    if work.claim.payload == SCORING_CHUNK:
        return _sum_up(work)
    return _score(work, spec) if work.claim.payload else _plan(work, spec)


@lru_cache(maxsize=1)
def _indexed(documents: tuple[Document, ...], retriever: str, language: str | None, cache: Path) -> Library:
    index = LuceneRetriever if retriever == "lucene" else Bm25Retriever
    return Library(documents, partial(index, cache_dir=cache), language)


def _library(work: Work, spec: EvaluateRadSpec, plan: Mapping[str, Any]) -> Library | None:
    with work.database.read() as session:
        documents = tuple(sources.load_document(session, source_id) for source_id in plan["source_ids"])
    if not documents:
        return None
    folder = Indexes(work.settings, work.database).open(plan["index"])
    return _indexed(documents, plan["retriever"], spec.language, folder)


def _plan(work: Work, spec: EvaluateRadSpec) -> Outcome:
    with work.database.read() as session:
        model, test = chosen_answerer(session, spec), rad_test(session, spec)
        source_ids = rad_source_ids(session, spec)
        index = plan_index(session, source_ids)
    retriever = spec.retriever or work.settings.retriever
    plan: dict[str, Any] = {
        **answering.answerer_plan(work, model),
        "source_ids": source_ids,
        "retriever": retriever,
    }
    plan["index"] = index
    _library(work, spec, plan)  # so that a retriever that cannot start fails before any model loads
    seen, warnings = find_overlap([question for _, question in test], training_data(work, model), "distorts")
    if warnings and spec.question_set_id is None:
        warnings[-1] += " The bank does not keep their verdicts."
    entries = [
        rad.Entry(question, number, learned) for (number, question), learned in zip(test, seen, strict=True)
    ]

    def store(session: Session, job: Job) -> None:
        job.total, job.plan, job.warnings = len(entries), plan, [*job.warnings, *warnings]
        ids = rad.enter(session, job.id, entries)
        for lane, rows in enumerate(batches(ids, answering.CHUNK_QUESTIONS)):
            chunks.add_chunk(session, job.id, lane, {"rows": rows})

    return Outcome(store)


def _score(work: Work, spec: EvaluateRadSpec) -> Outcome:
    with work.database.read() as session:
        plan = require(session, Job, work.claim.job_id).plan
        rows = rad.get_results(session, work.claim.payload["rows"])
    library, answerer = _library(work, spec, plan), answering.job_answerer(work)
    results: dict[int, RadScore | RadSkip] = {}
    for few in answering.slices(work, rows):
        found = evaluate([row.question for row in few], library, answerer, not spec.bare_keywords)
        results.update(zip((row.id for row in few), found, strict=True))

    def store(session: Session, job: Job) -> None:
        rad.record(session, results)
        job.done += len(results)

    return Outcome(store)


def _sum_up(work: Work) -> Outcome:
    results: list[RadScore | RadSkip] = []
    unseen: list[RadScore] = []
    with work.database.read() as session:
        for row in rad.all_results(session, work.claim.job_id):
            if score := row.score:
                results.append(score := score.model_copy(update={"references": ()}))  # they are most of it
                unseen += () if row.learned else (score,)
            else:
                results.append(RadSkip(id=row.question.id, reason=row.skipped or ""))
    scores = summarise(results)
    counts = Counter(result.verdict for result in results if isinstance(result, RadScore))
    if 0 < len(unseen) < counts.total():
        scores |= {f"unseen_{name}": estimate for name, estimate in summarise(unseen).items()}
    tally = ", ".join(f"{label.lower()} {counts[verdict]:,}" for verdict, label in VERDICT_LABELS.items())
    skips = [(result.id, result.reason) for result in results if isinstance(result, RadSkip)]

    def store(session: Session, job: Job) -> None:
        record_scores(session, job.id, scores)
        job.summary = f"Verdicts by {job.plan['answerer']}: {tally}."
        job.shortfall = answering.explain_skips(skips, len(results))

    return Outcome(store)
