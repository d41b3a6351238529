"""From passages to questions: draft, judge, and revise once what failed."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from foilsmith.core.chat import NoReplyError
from foilsmith.core.documents import Document
from foilsmith.core.generation import Batch, Request, rejection
from foilsmith.core.questions import Question
from foilsmith.methods.gate.gate import Context, Gate
from foilsmith.methods.protocols import DraftSource, Judged
from foilsmith.methods.text.passages import find_quotation

# Mending these means asking something else, which is a later batch's work.
_BEYOND_REVISION = ("repeat", "answered-elsewhere")

# Given the drafts, the other questions that they might repeat.
FindEarlier = Callable[[Sequence[Question]], Sequence[Question]]


def generate(
    source: DraftSource,
    gate: Gate,
    documents: Sequence[Document],
    request: Request,
    earlier: FindEarlier = lambda drafts: (),
) -> Batch:
    drafts = source.draft(documents, request)
    exhausted = request.substitutes if drafts.exhausted else drafts.spent
    batch = Batch([], list(drafts.rejections), set(drafts.tried), set(exhausted))
    _settle(source, gate, drafts.questions, Context(documents, request, earlier(drafts.questions)), batch)
    return batch


def rewrite(source: DraftSource, gate: Gate, old: Judged, context: Context) -> Batch:
    assert context.request
    batch = Batch()
    _settle(source, gate, source.revise(context.documents, context.request, [old]), context, batch)
    return batch


def _settle(
    source: DraftSource, gate: Gate, drafts: Sequence[Question], context: Context, batch: Batch
) -> None:
    assert context.request
    failed = _judge(gate, drafts, context, batch)
    mendable = [each for each in failed if not any(flag.rule in _BEYOND_REVISION for flag in each.flags)]
    if mendable and len(batch.questions) < context.request.total:
        documents = _cited(context.documents, [each.question for each in mendable])
        with suppress(NoReplyError):  # those that passed are kept all the same
            revised = source.revise(documents, context.request, mendable)
            again = replace(context, documents=documents, earlier=[*context.earlier, *batch.questions])
            _judge(gate, revised, again, batch)


def _judge(gate: Gate, drafts: Sequence[Question], context: Context, batch: Batch) -> list[Judged]:
    """Adds each draft to the batch's questions or to its rejections, and returns the latter."""
    judged = list(map(Judged, drafts, gate.judge(drafts, context)))
    batch.questions += [question for question, flags in judged if not flags]
    failed = [each for each in judged if each.flags]
    batch.rejections += [rejection(question, flags[0]) for question, flags in failed]
    return failed


def _cited(documents: Sequence[Document], drafts: Sequence[Question]) -> Sequence[Document]:
    """The passages that the drafts quote, or all of them if a quotation is in none."""
    homes = [
        [each for each in documents if draft.evidence and find_quotation(draft.evidence.text, [each])]
        for draft in drafts
    ]
    return [each for each in documents if any(each in own for own in homes)] if all(homes) else documents
