"""What jobs with an answerer share. One answerer serves a job from its first question to its last."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from foilsmith.core.answering import Answerer
from foilsmith.core.batching import batches
from foilsmith.core.errors import ModelError
from foilsmith.models.chat.answering import ChatAnswerer
from foilsmith.storage import trained
from foilsmith.storage.database import require
from foilsmith.storage.tables import Job
from foilsmith.storage.trained import Trained
from foilsmith.tasks.examples import name_some
from foilsmith.worker.chat import JobChat
from foilsmith.worker.handler import Work

Item = TypeVar("Item")

CHUNK_QUESTIONS = 20
_AT_ONCE = 5  # between looks at whether the job was cancelled


def answerer_plan(work: Work, model: Trained | None) -> dict[str, str | None]:
    label = model.label if model else None
    return {"model": label, "answerer": label or work.settings.answerer_name}


def job_answerer(work: Work) -> Answerer:
    with work.database.read() as session:
        plan = require(session, Job, work.claim.job_id).plan
        model = trained.resolve(session, plan["model"]) if plan["model"] else None
    if model is None and plan["answerer"] != work.settings.answerer_name:
        raise ModelError(
            f"This job began with the answerer {plan['answerer']}, and this worker's is "
            f"{work.settings.answerer_name}. Give all workers the same settings, or evaluate anew."
        )
    if model is None and work.settings.answers_by_chat:
        return ChatAnswerer(JobChat(work, work.settings.chat.model).author)
    return work.pipelines.answerer(work.folders.open(model.version.folder) if model else None)


def slices(work: Work, items: Sequence[Item]) -> Iterator[Sequence[Item]]:
    for batch in batches(items, _AT_ONCE):
        work.checkpoint()
        yield batch


def explain_skips(skips: Sequence[tuple[str, str]], total: int) -> str | None:
    """From the id and the reason of each question that was not scored."""
    if not skips:
        return None
    ids, (first, reason) = name_some([label for label, _ in skips]), skips[0]
    return f"{len(skips):,} of the {total:,} questions could not be scored: {ids}. For {first}: {reason}"
