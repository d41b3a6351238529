"""True-statement and false-statement questions, after the TFDG pipeline."""

import math
import re
from collections.abc import Callable, Sequence
from functools import cached_property, partial

from foilsmith.core.questions import Flag, Kind, Question
from foilsmith.methods.bench import BARS, Bar
from foilsmith.methods.context import YEAR
from foilsmith.methods.coverage import SAME_FACT
from foilsmith.methods.english.mentions import LABEL, Role
from foilsmith.methods.english.tagging import FINITE
from foilsmith.methods.english.words import information, phrase_key, words
from foilsmith.methods.falsifying import Falsehood, about, falsify, falsify_about, keywords
from foilsmith.methods.sentences import Sentence
from foilsmith.methods.slots import Slot
from foilsmith.methods.source import locate
from foilsmith.methods.text.headings import subject_headings
from foilsmith.methods.workshop import Workshop

OTHERS = 3
MAX_WORDS = 30
MAX_LENGTH_RATIO = 2.3
_RETRIEVED = 7
_PLAIN_FACT = 0.3  # score; a statement need not pin its term down as a stem must


class StatementMaker:
    def __init__(self, shop: Workshop) -> None:
        self._shop = shop
        self._vectors = shop.material.source.vectors
        self._with_keywords: dict[Bar, list[Slot]] = {}
        self._on_subject: dict[tuple[Bar, Slot], list[Slot]] = {}
        self._unfalsifiable: set[tuple[Bar, Slot]] = set()

    @cached_property
    def _facts(self) -> list[Slot]:
        """One for each sentence that can be an option, with its best keyword."""
        best: dict[Sentence, Slot] = {}
        for slot in self._shop.material.statements:
            tokens = slot.sentence.tokens
            whole = slot.sentence.clean.endswith((".", ".”")) and any(token.tag in FINITE for token in tokens)
            if (
                whole
                and len(words(slot.sentence.clean)) <= MAX_WORDS
                and not re.search(r"[:;]|\. Th(?:is|ese) ", slot.clue)
            ):
                best.setdefault(slot.sentence, slot)
        return list(best.values())

    def _falsifiable(self) -> list[Slot]:
        bar = self._shop.bar
        if bar not in self._with_keywords:
            self._with_keywords[bar] = [fact for fact in self._facts if keywords(self._shop, fact)]
        return [fact for fact in self._with_keywords[bar] if (bar, fact) not in self._unfalsifiable]

    def _about(self, anchor: Slot) -> list[Slot]:
        asked = self._shop.bar, anchor
        if asked not in self._on_subject:
            is_subject = anchor.term and anchor.mention.role in (Role.DEFINED, Role.SUBJECT)
            good = [fact for fact in self._facts if fact.score >= self._shop.bar.fact_score]
            self._on_subject[asked] = about(self._shop, anchor, good) if is_subject else []
        return self._on_subject[asked]

    def make(self, kind: Kind, count: int) -> bool:
        """Tries `count` drafts. False when none is left."""
        shop = self._shop
        if kind is Kind.FALSE_STATEMENT:
            pool = self._falsifiable()
        else:
            pool = [
                fact
                for fact in self._facts
                if (not shop.bar.strict or fact.mention.role >= Role.NAMED)
                and (shop.bar is BARS[-1] or _teaches(fact))
                and (shop.bar is not BARS[0] or len(self._about(fact)) >= OTHERS)
            ]
        taken = shop.take(kind, pool, count, self._merit)
        anchors = shop.supported(kind, taken)
        if kind is Kind.FALSE_STATEMENT:
            falsehoods = falsify(shop, kind, anchors)
            for anchor in anchors:
                self._ask_for_false(anchor, falsehoods[anchor])
        else:
            for anchor in anchors:
                self._ask_for_true(anchor)
        return bool(taken)

    def _merit(self, fact: Slot) -> float:
        coverage = self._shop.coverage
        if coverage.shown(fact.sentence) >= self._shop.bar.showings:
            return 0.0
        repeated = 0.35 ** coverage.shown(fact.sentence) * 0.7 ** coverage.keys[fact.mention.key]
        return (0.06 + fact.score) * repeated * min(1.0, 1.8 - len(words(fact.sentence.clean)) / 26)

    def _retrieve(self, anchor: Slot, pool: Sequence[Slot], showings: int) -> list[Slot]:
        """Facts on the anchor's topic and of its length, the most natural first."""
        coverage, own = self._shop.coverage, anchor.sentence
        closeness = {}
        for fact in pool:
            sentence = fact.sentence
            shorter, longer = sorted((len(own.clean), len(sentence.clean)))
            if longer > MAX_LENGTH_RATIO * shorter or self._overlap(anchor, fact):
                continue
            near = self._similarity(own, sentence) + 0.12 * len(_shared_headings([own, sentence])[1:3])
            near += 0.15 * math.exp(-abs(own.index - sentence.index) / 30)
            if (
                near >= self._shop.bar.closeness
                and max(coverage.shown(sentence), coverage.tested(sentence)) < showings
                and fact.score >= min(self._shop.bar.fact_score, _PLAIN_FACT)
                and (_teaches(fact) or self._shop.bar is BARS[-1])
                and self._shop.topics.relevance(sentence)
            ):
                # Showing a fact that another question tests would give that one away.
                used = 0.25 * coverage.shown(sentence) + 0.35 * coverage.tested(sentence)
                closeness[fact] = near + 0.8 * min(fact.score, 0.65) - used - 0.15 * (longer / shorter - 1)
        retrieved: list[Slot] = []
        for fact in sorted(closeness, key=lambda fact: -closeness[fact]):
            if len(retrieved) < _RETRIEVED and not any(self._overlap(fact, other) for other in retrieved):
                retrieved.append(fact)
        if len(retrieved) < OTHERS:
            return []
        scores = self._shop.models.continuer.score([fact.sentence.clean for fact in retrieved])
        surprise = {fact: -score.total / score.tokens for fact, score in zip(retrieved, scores, strict=True)}
        return sorted(retrieved, key=lambda fact: 0.08 * surprise[fact] - closeness[fact])

    def _similarity(self, one: Sentence, other: Sentence) -> float:
        return float(self._vectors[one.index] @ self._vectors[other.index])

    def _overlap(self, one: Slot, other: Slot) -> bool:
        first, second = one.sentence, other.sentence
        limit = SAME_FACT - (0.14 if one.term is other.term else 0.0)
        return first.text == second.text or self._similarity(first, second) >= limit

    def _most_on_topic(self, falsehoods: Sequence[Falsehood], anchor: Slot) -> Falsehood:
        if len(falsehoods) == 1:
            return falsehoods[0]
        topic = self._shop.topics.label(anchor.sentence) or anchor.key
        verdicts = self._shop.models.entailer.judge([(f.text, f"This is about {topic}.") for f in falsehoods])
        # Candidates come most plausible first, which decides between those equally on the topic.
        merits = [0.5 * verdict.entailment - 0.25 * rank for rank, verdict in enumerate(verdicts)]
        return falsehoods[merits.index(max(merits))]

    def _ask_for_false(self, anchor: Slot, falsehoods: Sequence[Falsehood]) -> None:
        shop, kind = self._shop, Kind.FALSE_STATEMENT
        if not falsehoods:
            shop.reject(
                kind, anchor, Flag(rule="no-falsehood", message="No change to it was shown to be false.")
            )
            return
        falsehood = self._most_on_topic(falsehoods, anchor)
        # The true definition of the term swapped in would expose the false one side by side.
        exposing = phrase_key(falsehood.replacement), anchor.mention.key
        pool = [
            f
            for f in self._facts
            if not (f.mention.role >= Role.NAMED and f.mention.key in exposing)
            # Stated as true, a fact that another question tests is that question's answer.
            and (shop.bar is BARS[-1] or not shop.coverage.tested(f.sentence))
        ]
        truths = shop.supported(kind, self._retrieve(anchor, pool, shop.bar.showings)[: OTHERS + 1])
        if len(truths) < OTHERS:
            self._too_few(kind, anchor)
            return
        correction = shop.language.wording.correction + anchor.sentence.clean
        draft = Question(
            kind=kind,
            stem=self._stem(
                "FALSE",
                [anchor, *truths[:OTHERS]],
                [falsehood.text, *(t.sentence.clean for t in truths[:OTHERS])],
            ),
            answer=falsehood.text,
            distractors=tuple(truth.sentence.clean for truth in truths[:OTHERS]),
            spares=tuple(truth.sentence.clean for truth in truths[OTHERS:]),
            feedback=correction,
            option_feedback={falsehood.text: correction},
        )
        self._keep(anchor, draft)

    def _gather(
        self,
        anchor: Slot,
        facts: list[Slot],
        make_false: Callable[[list[Slot]], dict[Slot, list[Falsehood]]],
        one_subject: bool,
    ) -> dict[Slot, Falsehood]:
        """Works down the facts until enough of them have been made false."""
        chosen: dict[Slot, Falsehood] = {}
        while len(chosen) < OTHERS <= len(chosen) + len(facts):
            tried, facts = facts[: OTHERS - len(chosen)], facts[OTHERS - len(chosen) :]
            for fact, falsehoods in make_false(self._shop.supported(Kind.TRUE_STATEMENT, tried)).items():
                used = {falsehood.replacement for falsehood in chosen.values()}
                said = {falsehood.text for falsehood in chosen.values()}  # two facts can be changed into one
                # Only a question about one term may swap it in more than once.
                if allowed := [
                    f for f in falsehoods if f.text not in said and (one_subject or f.replacement not in used)
                ]:
                    chosen[fact] = self._most_on_topic(allowed, anchor)
        return chosen

    def _falsify_any(self, facts: list[Slot]) -> dict[Slot, list[Falsehood]]:
        found = falsify(self._shop, Kind.TRUE_STATEMENT, facts)
        self._unfalsifiable.update((self._shop.bar, fact) for fact in facts if not found[fact])
        return found

    def _ask_for_true(self, anchor: Slot) -> None:
        """Four statements about one term make the better question. Failing that, four on one topic."""
        shop, kind = self._shop, Kind.TRUE_STATEMENT
        subject: Slot | None = anchor
        facts = self._retrieve(anchor, self._about(anchor), showings=shop.bar.showings + 1)
        chosen = self._gather(anchor, facts, partial(falsify_about, shop, kind, anchor), one_subject=True)
        if len(chosen) < OTHERS and shop.bar is not BARS[0]:
            subject = None
            facts = self._retrieve(anchor, self._falsifiable(), shop.bar.showings)
            chosen = self._gather(anchor, facts, self._falsify_any, one_subject=False)
        if len(chosen) < OTHERS:
            self._too_few(kind, anchor)
            return
        corrections = {
            falsehood.text: shop.language.wording.correction + fact.sentence.clean
            for fact, falsehood in chosen.items()
        }
        draft = Question(
            kind=kind,
            stem=_ask_about(subject)
            if subject
            else self._stem("true", [anchor, *chosen], [anchor.sentence.clean, *corrections]),
            answer=anchor.sentence.clean,
            distractors=tuple(corrections),
            feedback="The other statements, corrected: " + " ".join(fact.sentence.clean for fact in chosen),
            option_feedback=corrections,
        )
        self._keep(anchor, draft)

    def _too_few(self, kind: Kind, anchor: Slot) -> None:
        flag = Flag(
            rule="too-few-distractors", message="Too few other statements share its topic and length."
        )
        self._shop.reject(kind, anchor, flag)

    def _stem(self, polarity: str, facts: Sequence[Slot], options: Sequence[str]) -> str:
        for term in self._shop.material.terms:
            subject = term.text if term.takes("") else term.form(in_plural=True)
            specific = term.defined and information(term.key) >= 2.5
            leads = sum(bool(locate(term.text, fact.key)) for fact in facts) > 1
            if subject and specific and leads and all(locate(term.text, option) for option in options):
                return f"Which of the following statements about {subject} is {polarity}?"
        headings = [
            h for h in _shared_headings([fact.sentence for fact in facts]) if not re.search("[?:]", h)
        ]
        if headings:
            return f"{headings[-1]}: which of the following statements is {polarity}?"
        wording = self._shop.language.wording
        return wording.true if polarity == "true" else wording.false

    def _keep(self, anchor: Slot, draft: Question) -> None:
        names = self._shop.models.names
        self._shop.keep(anchor, draft, "tfdg", names.continuer, names.filler, names.entailer)


def _teaches(fact: Slot) -> bool:
    """As against a remark about a person, or about something that the text never explains."""
    term = fact.term
    if term is None or term.is_name:
        return bool(YEAR.search(fact.sentence.clean))
    return term.explained


def _ask_about(subject: Slot) -> str:
    term, mention = subject.term, subject.mention
    assert term
    name = mention.text
    if mention.determiner == LABEL:
        name = f"“{name}”"
    elif mention.determiner in ("a", "an"):
        name = term.form(in_plural=True) or f"{mention.determiner} {name}"
    elif mention.determiner:
        name = f"the {name}"
    return f"Which of the following statements about {name} is true?"


def _shared_headings(sentences: Sequence[Sentence]) -> list[str]:
    first, *others = (subject_headings(sentence.block.headings) for sentence in sentences)
    return [
        heading
        for depth, heading in enumerate(first)
        if all(o[: depth + 1] == first[: depth + 1] for o in others)
    ]
