"""Dataset jobs. The first chunk picks or converts the questions; the others translate a batch each."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from sqlmodel import Session

from foilsmith.core.batching import batches
from foilsmith.core.jobs import ConvertExamSpec, DatasetSpec, PickQuestionsSpec
from foilsmith.core.questions import Flag, Kind, Question, Rejection
from foilsmith.core.repeats import fingerprint
from foilsmith.methods.datasets.multiple_keys import single_key
from foilsmith.methods.datasets.selection import picked, translated
from foilsmith.methods.text.reading_kinds import reading_kind
from foilsmith.storage import chunks, sources
from foilsmith.storage.jobs import record_rejections
from foilsmith.storage.tables import Job
from foilsmith.tasks.refusals import translator_for
from foilsmith.worker.handler import Outcome, Work
from foilsmith.worker.jobs.completion import as_data

_CHUNK_QUESTIONS = 50
_TEXTS_A_CALL = 64
_REPEAT = Flag(rule="repeat", message="An earlier question is the same.")
_OUTCOMES = {
    "other": "of other kinds left out",
    "flipped": "had their stems flipped",
    "trimmed": "kept only their first key",
    "unchanged": "had one key already",
}


def run(work: Work) -> Outcome:
    spec = work.claim.spec
    assert isinstance(spec, DatasetSpec)
    return _finish(work, spec) if work.claim.payload else _plan(work, spec)


def _offered(work: Work, spec: DatasetSpec) -> Iterator[Question]:
    for set_id in spec.question_set_ids:
        work.checkpoint()
        with work.database.read() as session:
            questions = sources.load_question_set(session, set_id)
        yield from questions


def _dropped(question: Question, flag: Flag) -> Rejection:
    return Rejection(
        kind=reading_kind(question) or Kind.QUESTION,
        stem=question.stem,
        answer=question.answer,
        flag=flag.model_copy(update={"message": f"{question.id}: {flag.message}"}),
    )


def _sorted_out(
    spec: DatasetSpec, offered: Iterable[Question]
) -> tuple[list[Question], list[Rejection], Counter[str]]:
    kept: dict[str, Question] = {}
    dropped, outcomes = [], Counter[str]()
    for question in offered:
        result: Question | Flag | None
        if isinstance(spec, PickQuestionsSpec):
            result, outcome = picked(question, spec.kinds), "picked"
        else:
            converted = single_key(question)
            result, outcome = (converted, "") if isinstance(converted, Flag) else converted
        if isinstance(result, Question) and kept.setdefault(fingerprint(result), result) is not result:
            result = _REPEAT
        if isinstance(result, Flag):
            dropped.append(_dropped(question, result))
        outcomes["other" if result is None else "dropped" if isinstance(result, Flag) else outcome] += 1
    return list(kept.values()), dropped, outcomes


def _plan(work: Work, spec: DatasetSpec) -> Outcome:
    kept, dropped, outcomes = _sorted_out(spec, _offered(work, spec))
    # Not under "questions", or an export would take those that await translation for finished.
    payloads = [{"waiting": as_data(some)} for some in batches(kept, _CHUNK_QUESTIONS)]

    def store(session: Session, job: Job) -> None:
        job.total, job.plan = len(kept), {"outcomes": dict(outcomes), "kept": 0}
        record_rejections(session, job, dropped)
        for lane, payload in enumerate(payloads):
            chunks.add_chunk(session, job.id, lane, payload)

    return Outcome(store)


def _translate(work: Work, model: str, texts: Sequence[str]) -> list[str | None]:
    said: list[str | None] = []
    for some in batches(texts, _TEXTS_A_CALL):
        work.checkpoint()
        said += work.pipelines.distractors.translate(model, some)
    return said


def _finish(work: Work, spec: DatasetSpec) -> Outcome:
    questions = [Question(**each) for each in work.claim.payload["waiting"]]
    results: Sequence[Question | Flag] = questions
    if isinstance(spec, PickQuestionsSpec) and (target := translator_for(spec, work.settings)):
        results = translated(questions, target[0], partial(_translate, work, target[1]))
    kept = [each for each in results if isinstance(each, Question)]
    pairs = zip(questions, results, strict=True)
    dropped = [_dropped(question, result) for question, result in pairs if isinstance(result, Flag)]

    def store(session: Session, job: Job) -> None:
        job.done += len(questions)
        job.plan = job.plan | {"kept": job.plan["kept"] + len(kept)}
        record_rejections(session, job, dropped)

    return Outcome(store, {"questions": as_data(kept)})


def conclude(session: Session, job: Job) -> None:
    outcomes: dict[str, Any] = job.plan["outcomes"]
    verb = "Converted" if job.type == ConvertExamSpec.model_fields["type"].default else "Kept"
    details = [f"{outcomes[name]:,} {words}" for name, words in _OUTCOMES.items() if outcomes.get(name)]
    job.summary = f"{verb} {job.plan['kept']:,} of {sum(outcomes.values()):,} questions"
    job.summary += f": {', '.join(details)}." if details else "."
    if job.rejections:
        reasons = ", ".join(f"{rule} {number:,}" for rule, number in Counter(job.rejections).most_common())
        job.summary += f" Dropped {sum(job.rejections.values()):,}: {reasons}."
