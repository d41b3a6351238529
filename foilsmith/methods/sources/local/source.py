"""Chooses what the local model reads, has it draft more than is needed, and keeps the best."""

import math
import random
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from foilsmith.core.documents import Document
from foilsmith.core.generation import Request, rejection
from foilsmith.core.instruct import InstructModel
from foilsmith.core.languages import Language
from foilsmith.core.protocols import Embedder, Vectors
from foilsmith.core.questions import Flag, Kind, Question
from foilsmith.core.repeats import answer_key
from foilsmith.methods import ranking
from foilsmith.methods.gate.gate import Context
from foilsmith.methods.gate.repeats import check_overlap
from foilsmith.methods.sources import Drafts, Judged
from foilsmith.methods.sources.drafting.builder import with_spares
from foilsmith.methods.sources.drafting.topics import MIN_SIMILARITY
from foilsmith.methods.sources.local.assessment import assess, check_without_passage
from foilsmith.methods.sources.local.distractors import METHOD
from foilsmith.methods.sources.local.passages import Passage, short_passages
from foilsmith.methods.sources.local.terms import Term, Vocabulary, is_number, is_said, key_terms, term_key
from foilsmith.methods.sources.local.writer import LocalWriter

KINDS = (Kind.QUESTION, Kind.CLOZE)
_DRAFTS_A_QUESTION, _DRAFTS_A_PASSAGE = 6, 1.5
_FEWEST_DRAFTS, _MOST_DRAFTS = 16, 32  # at once; fewer would leave the model's batches half empty
_LEAST_PROMISE = -2.5  # log-odds
_ALWAYS_NUMBERS = 3  # keys that may be numbers, however few are asked for; beyond that, under a third
_MOST_WAITING = 100  # terms; another worker would have to read their passages again
_PATIENCE = 40  # drafts for each question, beyond which a text is given up
_EXHAUSTED = "exhausted:local"
_GOLDEN = (math.sqrt(5) - 1) / 2  # its multiples spread evenly, however few are taken


class LocalSource:
    """A draft depends on its request alone. What earlier ones did comes back in `request.tried`.

    A passage is `read`, and `done` once it has no term left. A term is `drafted`, and `used` once that
    draft is rejected or `kept`. A draft that is not used is a spare, which the model has cached.
    """

    def __init__(
        self, documents: Sequence[Document], language: Language, model: InstructModel, embedder: Embedder
    ) -> None:
        self._writer, self._model, self._embedder = LocalWriter(language, model, embedder), model, embedder
        self._passages, self._vocabulary = short_passages(documents, language), Vocabulary(documents)

    def draft(self, documents: Sequence[Document], request: Request) -> Drafts:
        if _EXHAUSTED in request.tried:
            return Drafts([], exhausted=True)
        topics, tried = self._on_topic(request.topics), request.tried
        read, unread = _open_passages(list(topics), request)
        named = key_terms(read, self._model, self._writer.prompts)
        terms = [term for term in _fresh(named, request) if _mark("drafted", term) in tried]
        kept, failed, over = _select(self._judged(terms, named, request), request)
        if lacking := request.total - len(kept):
            size = min(max(_DRAFTS_A_QUESTION * lacking, _FEWEST_DRAFTS), _MOST_DRAFTS)
            more = math.ceil(size / _DRAFTS_A_PASSAGE)
            read, unread = read + unread[:more], unread[more:]
            named = key_terms(read, self._model, self._writer.prompts)
            fresh = _fresh(named, request)
            terms += [term for term in fresh if _mark("drafted", term) not in tried][:size]
            kept, failed, over = _select(self._judged(terms, named, request), request)

        left = [term for term in _fresh(named, request) if term not in kept and term not in failed]
        left = sorted(left, key=lambda term: term not in terms)[:_MOST_WAITING]
        unfinished = {term.passage for term in left}
        marks = {
            *(f"read:{each.number}" for each in read),
            *(f"done:{each.number}" for each in read if each not in unfinished),
            *(_mark("drafted", term) for term in terms),
            *(_mark("used", term) for term in (*kept, *failed)),
            *(_mark("kept", term) for term in kept),
        }
        undrafted = any(_mark("drafted", term) not in tried | marks for term in left)
        exhausted = not over and (_is_barren(tried | marks, request) or not (unread or undrafted))
        return Drafts(
            [
                each.model_copy(update={"topic": topics[term.passage] or each.topic})
                for term, each in kept.items()
            ],
            exhausted=exhausted,
            rejections=[rejection(question, flags[0]) for question, flags in failed.values()],
            tried=frozenset(marks | ({_EXHAUSTED} if exhausted else set())),
        )

    def revise(
        self, documents: Sequence[Document], request: Request, failed: Sequence[Judged]
    ) -> list[Question]:
        return with_spares(failed)

    def doubts(self, drafts: Sequence[Question], request: Request) -> list[Sequence[Flag]]:
        """The same judgement and ranking, for another source's questions on terms."""
        posed = [
            Judged(each.model_copy(update={"passage": each.evidence and each.evidence.text}))
            for each in drafts
        ]
        return [each.flags for each in self._ranked(posed, request)]

    def _ranked(self, drafts: Sequence[Judged], request: Request) -> list[Judged]:
        weak = [Flag(rule="weak", message="The ranker doubts that it can be used as it is.")]
        ranked = [
            Judged(draft, flags or weak * (_chance(draft, request) < ranking.LEAST_CHANCE))
            for draft, flags in assess(drafts, self._model, self._vocabulary)
        ]
        return check_without_passage(ranked, self._model)

    def _judged(self, terms: Sequence[Term], named: Sequence[Term], request: Request) -> dict[Term, Judged]:
        taught = sorted({*(term.text for term in named), *self._vocabulary.marked})
        drafts = self._ranked(self._writer.draft(terms, taught, request), request)
        drafts = drafts if Kind.QUESTION in request.substitutes else self._writer.as_cloze(drafts)
        return dict(zip(terms, drafts, strict=True))

    @cached_property
    def _vectors(self) -> Vectors:
        return self._embedder.embed([each.text for each in self._passages])

    def _on_topic(self, topics: Sequence[str]) -> dict[Passage, str | None]:
        """Each with its nearest topic. With no topics, every passage is on them."""
        if not (topics and self._passages):
            return dict.fromkeys(self._passages)
        found: dict[Passage, str | None] = {}
        for passage, cosines in zip(
            self._passages, self._vectors @ self._embedder.embed(topics).T, strict=True
        ):
            nearness = cosines + [MIN_SIMILARITY * is_said(topic, passage.text) for topic in topics]
            if nearness.max() >= MIN_SIMILARITY:
                found[passage] = topics[int(nearness.argmax())]
        return found


def _open_passages(passages: Sequence[Passage], request: Request) -> tuple[list[Passage], list[Passage]]:
    """Those begun and not done, and the unread: the least asked about first, spread over the text."""
    offset = random.Random(request.seed).random()
    cited = Counter(each.evidence.text for each in request.held if each.evidence)

    def order(passage: Passage) -> tuple[int, float]:
        return sum(cited[each.text] for each in passage.sentences), (offset + passage.number * _GOLDEN) % 1

    due = sorted((each for each in passages if f"done:{each.number}" not in request.tried), key=order)
    begun = [each for each in due if f"read:{each.number}" in request.tried]
    return begun, [each for each in due if each not in begun]


def _mark(state: str, term: Term) -> str:
    return f"{state}:{term_key(term.text)}"


def _is_barren(tried: frozenset[str], request: Request) -> bool:
    """A job first drafts again what earlier jobs rejected, so their questions earn it some patience too."""
    states = Counter(name.partition(":")[0] for name in tried)
    held = sum(each.provenance.method == METHOD for each in request.held if each.provenance)
    return states["drafted"] >= _PATIENCE * (states["kept"] + 1) + _DRAFTS_A_QUESTION * held


def _fresh(terms: Sequence[Term], request: Request) -> list[Term]:
    """Each promising term once, unless it was used or is a key already."""
    keys = {term_key(each.answer) for each in request.held}
    fresh: dict[str, Term] = {}
    for term in terms:
        unused = term_key(term.text) not in keys and _mark("used", term) not in request.tried
        if unused and term.promise >= _LEAST_PROMISE:
            fresh.setdefault(term_key(term.text), term)
    return list(fresh.values())


def _chance(draft: Question, request: Request) -> float:
    return ranking.usable_chance(draft, request.ranker or ranking.built_in_weights())


def _select(
    drafts: dict[Term, Judged], request: Request
) -> tuple[dict[Term, Question], dict[Term, Judged], bool]:
    """The best drafts, the faulty, and whether there are more good ones than were asked for."""
    failed = {term: each for term, each in drafts.items() if each.flags}
    chances = {term: _chance(each.question, request) for term, each in drafts.items() if not each.flags}
    in_bank = request.with_answer_keys(sorted({answer_key(drafts[term].question.answer) for term in chances}))
    most_numbers = max(_ALWAYS_NUMBERS, (len(request.held) + request.total - 1) // 3)
    kept: dict[Term, Question] = {}
    over = False
    for term in sorted(chances, key=chances.__getitem__, reverse=True):
        draft, earlier = drafts[term].question, [*request.held, *kept.values()]
        [flags] = check_overlap([draft], Context((), request, [*earlier, *in_bank]))
        if flags:
            failed[term] = Judged(draft, flags)
        elif len(kept) == request.total:
            over = True
        elif not is_number(draft.answer) or sum(is_number(each.answer) for each in earlier) < most_numbers:
            kept[term] = draft
    return kept, failed, over
