"""Heal jobs. The first chunk proposes keys, which needs no model; the others write a few replacements."""

from collections.abc import Sequence
from itertools import groupby

from sqlmodel import Session

from foilsmith.core.batching import batches
from foilsmith.core.chat import NoReplyError
from foilsmith.core.completion import Resources
from foilsmith.core.errors import InputError
from foilsmith.core.generation import Request
from foilsmith.core.healing import Remedy, present_spelling
from foilsmith.core.item_statistics import ItemRule
from foilsmith.core.jobs import HealSpec
from foilsmith.core.languages import resolve_language
from foilsmith.core.notation import as_marked
from foilsmith.core.questions import GENERATED_KINDS, Evidence, Flag, Kind, Question
from foilsmith.core.repeats import fingerprint
from foilsmith.core.wording import counted
from foilsmith.methods.retrieval.passages import PassageFinder
from foilsmith.methods.retrieval.questions import QuestionIndex
from foilsmith.methods.sources import Judged
from foilsmith.methods.sources.author import Author
from foilsmith.storage import chunks, precedents, proposals, questions, sources
from foilsmith.storage.proposals import Case, Proposal
from foilsmith.storage.questions import Scope
from foilsmith.storage.tables import Job
from foilsmith.tasks.examples import name_some
from foilsmith.tasks.refusals import rewritable
from foilsmith.worker.approved import approved_in_bank
from foilsmith.worker.chat import JobChat
from foilsmith.worker.handler import Outcome, Work
from foilsmith.worker.jobs import rewriting
from foilsmith.worker.jobs.parts import Span, locate, part_documents, split_sources

CHUNK_QUESTIONS = 10


def run(work: Work) -> Outcome:
    spec = work.claim.spec
    assert isinstance(spec, HealSpec)
    return _write(work, spec) if work.claim.payload else _plan(work, spec)


def _plan(work: Work, spec: HealSpec) -> Outcome:
    with work.database.read() as session:
        cases = proposals.due_cases(session, spec.bank_id)
    keys = [case.proposal() for case in cases if case.treatment.remedy == Remedy.KEY]
    others = [case.answered_version_id for case in cases if case.treatment.remedy != Remedy.KEY]

    def store(session: Session, job: Job) -> None:
        for some in batches(keys, 1000):
            proposals.add_proposals(session, spec.bank_id, some)
        job.done, job.total, job.plan = len(keys), len(cases), {"unreplaced": []}
        for lane, ids in enumerate(batches(others, CHUNK_QUESTIONS)):
            chunks.add_chunk(session, job.id, lane, {"ids": list(ids), "author": work.settings.chat.model})

    return Outcome(store)


def _write(work: Work, spec: HealSpec) -> Outcome:
    ids, author = work.claim.payload["ids"], work.claim.payload["author"]
    with work.database.read() as session:
        cases = proposals.due_cases(session, spec.bank_id, ids)
    legible = [
        case for case in cases if case.treatment.remedy != Remedy.KEY and rewritable(case.stored.question)
    ]
    writer = _Writer(work, spec, legible)
    written = writer.by_author(JobChat(work, author), legible) if author else writer.built_in(legible)
    made, unreplaced = [], []
    for case in cases:
        new = written.get(case.stored.id)
        if case.treatment.remedy == Remedy.KEY:  # results came in meanwhile
            made.append(case.proposal())
        elif new is None:
            unreplaced.append(case.stored.label)
            made += [case.proposal()] if case.treatment.remedy == Remedy.QUESTION else []
        else:
            made.append(new)

    def store(session: Session, job: Job) -> None:
        proposals.add_proposals(session, spec.bank_id, made)
        job.done, job.total = job.done + len(made), job.total - (len(ids) - len(cases))
        job.plan = {"unreplaced": job.plan["unreplaced"] + unreplaced}

    return Outcome(store)


class _Writer:
    """Gives proposals by question id. A case has none if nothing passed the checks."""

    def __init__(self, work: Work, spec: HealSpec, cases: Sequence[Case]) -> None:
        self._work, self._scope = work, Scope(spec.bank_id)
        with work.database.read() as session:
            self._documents = sources.job_documents(session, spec)
            self._dead = {case.stored.id: proposals.dead_options(session, case.stored.id) for case in cases}
            self._proposed = proposals.proposed_questions(session, spec.bank_id)
        self._everything = [Span(number, 0, len(each.blocks)) for number, each in self._documents.items()]

    def by_author(self, chat: JobChat, cases: Sequence[Case]) -> dict[int, Proposal | None]:
        with self._work.database.read() as session:
            author = Author(chat.author, precedents.bank_style(session, self._scope.bank_id))
            known = QuestionIndex(self._proposed)
            if any(case.treatment.remedy == Remedy.QUESTION for case in cases):
                held = precedents.precedents(session, self._scope, questions.newest_id(session, self._scope))
                known.add(each.question for each in held)
        passages = PassageFinder(list(self._documents.values()))

        def distractors(case: Case) -> Proposal | None:
            question = case.stored.question
            faults = [
                Flag(rule=ItemRule.DEAD_DISTRACTOR, option=text, message=f"Almost no student chose “{text}”.")
                for text in self._dead[case.stored.id]
            ]
            unwanted = [present_spelling(question, text) for text in case.treatment.options]
            new = rewriting.new_distractors(author, chat.gate, Judged(question, faults), unwanted, passages)
            return _with_distractors(case, question, new.question)

        def whole(case: Case) -> Proposal | None:
            old = Judged(case.stored.question, [*case.statistics.flags, *case.stored.flags])
            rivals = [each for each in known.rivals([old.question]) if each != old.question]
            try:
                batch = rewriting.rewritten(author, chat.gate, old, passages, rivals)
            except NoReplyError:
                return None
            new = [each for each in batch.questions if fingerprint(each) != case.stored.fingerprint]
            passage = {"passage": as_marked(old.question).passage}
            return self._with_question(case, new[0].model_copy(update=passage)) if new else None

        writers = {Remedy.DISTRACTORS: distractors, Remedy.QUESTION: whole}
        written = chat.author.map(lambda case: writers[case.treatment.remedy](case), cases)
        return {case.stored.id: proposal for case, proposal in zip(cases, written, strict=True)}

    def built_in(self, cases: Sequence[Case]) -> dict[int, Proposal | None]:
        written = self._complete([case for case in cases if case.treatment.remedy == Remedy.DISTRACTORS])
        for case in cases:
            if case.treatment.remedy == Remedy.QUESTION and (new := self._generate(case.stored.question)):
                self._proposed.append(new)
                written[case.stored.id] = self._with_question(case, new)
        return written

    def _with_answer_keys(self, keys: Sequence[str]) -> list[Question]:
        with self._work.database.read() as session:
            return questions.with_answer_keys(session, self._scope, keys)

    def _complete(self, cases: Sequence[Case]) -> dict[int, Proposal | None]:
        """Dead distractors stay in the question that is completed, so that none is offered again."""
        if not cases:
            return {}
        asked = {}
        for case in cases:
            question = case.stored.question
            former = (text for text in self._dead[case.stored.id] if text not in question.options)
            asked[case.stored.id] = question.model_copy(
                update={"distractors": (*question.distractors, *former)}
            )

        def count(case: Case) -> int:
            return len(asked[case.stored.id].distractors) + len(case.treatment.options)

        work, written = self._work, {}
        resources = Resources(approved_in_bank(work), documents=list(self._documents.values()))
        for wanted, group in groupby(sorted(cases, key=count), count):
            alike = list(group)
            before = [asked[case.stored.id] for case in alike]
            after = work.pipelines.distractors.complete(before, wanted, resources, work.checkpoint)
            for case, old, new in zip(alike, before, after, strict=True):
                written[case.stored.id] = _with_distractors(case, old, new.question)
        return written

    def _generate(self, old: Question) -> Question | None:
        """From the part of the sources that the old one is about: on its key, or else on its topic."""
        if not self._documents or old.passage:
            return None
        source_id, block = locate(
            old.evidence or Evidence(text=old.answer), self._everything, self._documents
        )
        parts = split_sources({source_id: self._documents[source_id]})
        part = next(part for part in parts if part[0].start <= block < part[0].stop)
        documents = part_documents(part, self._documents)
        try:
            (language,) = resolve_language(documents, None)
        except InputError:  # a language that the built-in models do not write
            return None
        kinds = tuple(kind for kind in GENERATED_KINDS if kind in language.kinds)
        with self._work.database.read() as session:
            held = [*questions.from_blocks(session, self._scope, *part[0]), *self._proposed]
        for topic in filter(None, (old.answer, old.topic)):
            request = Request(
                {old.kind if old.kind in kinds else Kind.CLOZE: 1},
                topics=(topic,),
                held=held,
                with_answer_keys=self._with_answer_keys,
                substitutes=kinds,
                language=language.code,
            )
            for new in self._work.pipelines.generate(documents, request, self._work.checkpoint).questions:
                return new
        return None

    def _with_question(self, case: Case, new: Question) -> Proposal:
        cited = self._documents and new.evidence and new.evidence.source
        source_id, block = locate(new.evidence, self._everything, self._documents) if cited else (None, None)
        return case.proposal(
            content=new.model_dump(mode="json", exclude_defaults=True), source_id=source_id, block=block
        )


def _with_distractors(case: Case, before: Question, completed: Question) -> Proposal | None:
    added = [text for text in completed.distractors if text not in before.distractors]
    swaps = dict(zip(case.treatment.options, added, strict=False))
    notes = {text: why for text, why in completed.option_feedback.items() if text in added}
    return case.proposal(swaps=swaps, option_feedback=notes) if swaps else None


def conclude(session: Session, job: Job) -> None:
    assert job.bank_id is not None
    if job.done:
        job.summary = (
            f"Proposed a change to {counted(job.done, 'question')}. None is made until it is accepted."
        )
    elif not proposals.has_results(session, job.bank_id):
        job.summary = "The bank has no results yet, so there is nothing to heal."
    elif not job.total:
        job.summary = "The results call for no new proposal."
    if unreplaced := job.plan["unreplaced"]:
        advice = (
            "" if sources.list_sources(session, job.bank_id) else " The bank has no sources to write from."
        )
        job.shortfall = f"No replacement passed the checks for {name_some(unreplaced)}.{advice}"
