"""Rewrite jobs: the author redoes one of a bank's questions, or one of its distractors."""

from collections.abc import Sequence

from sqlmodel import Session

from foilsmith.core.completion import Completion
from foilsmith.core.documents import Document
from foilsmith.core.errors import InputError, ModelError
from foilsmith.core.generation import Aim, Batch, Request
from foilsmith.core.jobs import RewriteSpec
from foilsmith.core.notation import as_marked
from foilsmith.core.questions import GENERATED_KINDS, Flag, Kind, Level, Question
from foilsmith.methods.complete import complete
from foilsmith.methods.flaws import find_flaws
from foilsmith.methods.gate.gate import Context, Gate
from foilsmith.methods.generate import rewrite
from foilsmith.methods.retrieval.passages import PassageFinder
from foilsmith.methods.retrieval.questions import QuestionIndex
from foilsmith.methods.sources import Judged
from foilsmith.methods.sources.author import Author
from foilsmith.storage import precedents, questions, review, sources
from foilsmith.storage.questions import Scope
from foilsmith.storage.tables import Job, QuestionState
from foilsmith.tasks.refusals import NO_AUTHOR, question_to_rewrite
from foilsmith.worker.chat import JobChat
from foilsmith.worker.handler import Outcome, Work
from foilsmith.worker.jobs.parts import Span, locate

# What a new wording replaces. The rest, such as the topic, the tags and the points, is the teacher's.
_WORDING = (
    *("stem", "answer", "distractors", "answer_index", "shuffle", "spares"),
    *("kind", "level", "feedback", "option_feedback", "provenance"),
)


def run(work: Work) -> Outcome:
    spec = work.claim.spec
    assert isinstance(spec, RewriteSpec)
    if not work.settings.chat.model:
        raise ModelError(f"Rewriting {NO_AUTHOR}")
    with work.database.read() as session:
        stored, scope = question_to_rewrite(session, spec), Scope(spec.bank_id)
        source_ids = [stored.source_id] if stored.source_id else sources.job_source_ids(session, spec)
        documents = {source_id: sources.load_document(session, source_id) for source_id in source_ids}
        style = precedents.bank_style(session, spec.bank_id)
        known = (
            []
            if spec.distractor
            else precedents.precedents(session, scope, questions.newest_id(session, scope))
        )
    chat = JobChat(work, work.settings.chat.model)
    author = Author(chat.author, style, spec.instruction)
    passages = PassageFinder(list(documents.values()))

    def redo(old: Judged) -> Question:
        if spec.distractor:
            return _replace_distractor(author, chat.gate, old, spec.distractor, passages)
        others = QuestionIndex(each.question for each in known if each.id != stored.id)
        return _rewrite(author, chat.gate, old, passages, others.rivals([old.question]))

    reasons = [Flag(rule="review", message=stored.reason)] if stored.reason else []
    (new,) = chat.author.map(redo, [Judged(stored.question, [*stored.flags, *reasons])])
    kept = [flag for flag in stored.flags if spec.distractor and flag.option in new.options]

    place = None
    if documents and new.evidence and new.evidence.source and new.evidence != stored.question.evidence:
        everything = [Span(number, 0, len(each.blocks)) for number, each in documents.items()]
        place = locate(new.evidence, everything, documents)

    def store(session: Session, job: Job) -> None:
        flags = list(dict.fromkeys([*kept, *find_flaws(new)]))
        draft = QuestionState.DRAFT
        edited = review.edit_question(
            session, stored.id, spec.version, new, job.author, flags, "rewritten", state=draft
        )
        if place:  # the bank now quotes that source, and review shows the paragraph
            edited.source_id, edited.block = place
        job.done = job.total = 1
        job.summary = "The new version passed the checks, and is a draft."

    return Outcome(store)


def rewritten(
    author: Author, gate: Gate, old: Judged, passages: PassageFinder, rivals: Sequence[Question]
) -> Batch:
    """A question on the same point without the old one's faults, if one passes the gate."""
    question = old.question
    own = [Document.of_text(question.passage)] if question.passage else []
    request = Request(
        counts={Kind.QUESTION: 1},
        substitutes=GENERATED_KINDS,
        levels=dict.fromkeys(Level, 0),
        aims={Aim(question.objective): 1} if question.objective else {},
        language=question.language or "",
    )
    context = Context([*own, *passages.about([question])], request, rivals)
    return rewrite(author, gate, old, context)


def _rewrite(
    author: Author, gate: Gate, old: Judged, passages: PassageFinder, rivals: Sequence[Question]
) -> Question:
    question, batch = old.question, rewritten(author, gate, old, passages, rivals)
    if not batch.questions:
        raise _unchanged([each.flag for each in batch.rejections])
    new = batch.questions[0]
    evidence = {"evidence": new.evidence} if new.evidence and new.evidence.source else {}
    return as_marked(question).model_copy(update={name: getattr(new, name) for name in _WORDING} | evidence)


def new_distractors(
    author: Author, gate: Gate, old: Judged, unwanted: Sequence[str], passages: PassageFinder
) -> Completion:
    """The question with its other distractors, then new ones. Its flags name those that must not return."""
    kept = tuple(each for each in old.question.distractors if each not in unwanted)
    rest = old.question.model_copy(update={"distractors": kept, "answer_index": None})
    return complete(author, gate, [Judged(rest, old.flags)], len(old.question.distractors), passages)[0]


def _replace_distractor(
    author: Author, gate: Gate, old: Judged, distractor: str, passages: PassageFinder
) -> Question:
    question = old.question
    faults = [flag for flag in old.flags if flag.option == distractor]
    faults.append(
        Flag(rule="review", option=distractor, message=f"The teacher wants “{distractor}” replaced.")
    )
    done = new_distractors(author, gate, Judged(question, faults), [distractor], passages)
    if not (added := [each for each in done.question.distractors if each not in question.distractors]):
        raise _unchanged(done.flags[len(faults) :])
    in_place = tuple(added[0] if each == distractor else each for each in question.distractors)
    return done.question.model_copy(update={"distractors": in_place, "answer_index": question.answer_index})


def _unchanged(flags: Sequence[Flag]) -> InputError:
    why = f" {flags[-1].message}" if flags else ""
    return InputError(f"No new version passed the checks, so the question is unchanged.{why}")


def conclude(session: Session, job: Job) -> None:
    """Its one chunk has stored the result."""
