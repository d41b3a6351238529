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
from foilsmith.methods.flaws import find_flaws
from foilsmith.methods.gate.gate import Context
from foilsmith.methods.gate.repeats import check_overlap
from foilsmith.methods.sources import Drafts, Judged
from foilsmith.methods.sources.drafting.builder import with_spares
from foilsmith.methods.sources.drafting.topics import MIN_SIMILARITY
from foilsmith.methods.sources.local.distractors import is_number
from foilsmith.methods.sources.local.terms import Passage, Term, is_said, short_passages
from foilsmith.methods.sources.local.writer import LocalWriter

KINDS = (Kind.QUESTION, Kind.CLOZE)
_DRAFTS_A_QUESTION = 4
_FEWEST_DRAFTS, _MOST_DRAFTS = 10, 20  # at once; fewer would leave the model's batches half empty
_LEAST_YIELD = 0.1  # the best terms come first, so later drafts would do worse
_GOLDEN = (math.sqrt(5) - 1) / 2  # its multiples spread evenly, however few are taken


class LocalSource:
    """A draft depends on its request alone. What earlier ones used up comes back in `request.tried`."""

    def __init__(
        self, documents: Sequence[Document], language: Language, model: InstructModel, embedder: Embedder
    ) -> None:
        self._writer = LocalWriter(documents, language, model, embedder)
        self._passages, self._embedder = short_passages(documents, language), embedder

    def draft(self, documents: Sequence[Document], request: Request) -> Drafts:
        size = min(max(_DRAFTS_A_QUESTION * request.total, _FEWEST_DRAFTS), _MOST_DRAFTS)
        topics = self._on_topic(request.topics)
        due = self._due(list(topics), request)
        read, unread = due[:size], due[size:]
        named = self._writer.terms(read)
        fresh = _fresh(named, request)
        terms = fresh[:size]
        judged = self._writer.draft(terms, named, request)
        if Kind.QUESTION not in request.substitutes:
            judged = self._writer.as_cloze(judged)
        kept, spares, failed = _select(dict(zip(terms, judged, strict=True)), request)

        tried = {_name(term) for term in (*kept, *failed)} | {
            f"spare:{term.passage.number}" for term in spares
        }
        unfinished = {term.passage for term in (*fresh[size:], *spares)}
        tried |= {f"read:{each.number}" for each in read if each not in unfinished}
        barren = (
            len(terms) >= _FEWEST_DRAFTS
            and len(kept) < request.total
            and len(kept) < _LEAST_YIELD * len(terms)
        )
        return Drafts(
            [
                each.model_copy(update={"topic": topics[term.passage] or each.topic})
                for term, each in kept.items()
            ],
            exhausted=barren or not (unfinished or unread),
            rejections=[rejection(question, flags[0]) for question, flags in failed.values()],
            tried=frozenset(tried),
        )

    def revise(
        self, documents: Sequence[Document], request: Request, failed: Sequence[Judged]
    ) -> list[Question]:
        return with_spares(failed)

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

    @staticmethod
    def _due(passages: Sequence[Passage], request: Request) -> list[Passage]:
        """First those with a good draft left over, which is cached, and then the least asked about."""
        offset = random.Random(request.seed).random()
        cited = Counter(each.evidence.text for each in request.held if each.evidence)
        drafted = Counter(name.partition(":")[0] for name in request.tried)

        def order(passage: Passage) -> tuple[bool, int, float]:
            number = passage.number
            asked = drafted[f"term{number}"] + sum(cited[each.text] for each in passage.sentences)
            return f"spare:{number}" not in request.tried, asked, (offset + number * _GOLDEN) % 1

        return sorted((each for each in passages if f"read:{each.number}" not in request.tried), key=order)


def _name(term: Term) -> str:
    return f"term{term.passage.number}:{term.text}"


def _fresh(terms: Sequence[Term], request: Request) -> list[Term]:
    """Each term once, unless it was tried or is a key already."""
    keys = {answer_key(each.answer) for each in request.held}
    fresh: dict[str, Term] = {}
    for term in terms:
        if answer_key(term.text) not in keys and _name(term) not in request.tried:
            fresh.setdefault(answer_key(term.text), term)
    return list(fresh.values())


def _select(
    drafts: dict[Term, Judged], request: Request
) -> tuple[dict[Term, Question], list[Term], dict[Term, Judged]]:
    """The best drafts, the good ones beyond the number asked for, and the faulty."""
    weights = request.ranker or ranking.built_in_weights()
    failed = {term: each for term, each in drafts.items() if each.flags}
    chances = {
        term: ranking.usable_chance(each.question, weights) for term, each in drafts.items() if not each.flags
    }
    in_bank = request.with_answer_keys(sorted({answer_key(drafts[term].question.answer) for term in chances}))
    most_numbers = max(1, (len(request.held) + request.total - 1) // 3)
    kept: dict[Term, Question] = {}
    spares = []
    for term in sorted(chances, key=chances.__getitem__, reverse=True):
        draft, earlier = drafts[term].question, [*request.held, *kept.values()]
        flags = find_flaws(draft) + check_overlap([draft], Context((), request, [*earlier, *in_bank]))[0]
        if chances[term] < ranking.LEAST_CHANCE:
            flags.append(Flag(rule="weak", message="The ranker doubts that it can be used as it is."))
        if flags:
            failed[term] = Judged(draft, flags)
        elif len(kept) == request.total:
            spares.append(term)
        elif is_number(draft.answer) and sum(is_number(each.answer) for each in earlier) >= most_numbers:
            failed[term] = Judged(draft, [Flag(rule="numbers", message="Enough keys are numbers already.")])
        else:
            kept[term] = draft
    return kept, spares, failed
