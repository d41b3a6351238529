"""The paper's steps. Each has a method of its own, numbered as in `docs/methods.md`."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from statistics import fmean
from typing import NamedTuple, Protocol

from foilsmith.core.documents import count_words
from foilsmith.core.protocols import MASK
from foilsmith.core.questions import Flag, Kind, Question
from foilsmith.methods.gate.selection import Selection, select
from foilsmith.methods.sources.drafting.builder import BatchBuilder, Draft
from foilsmith.methods.sources.drafting.coverage import SAME_FACT
from foilsmith.methods.text.english.words import phrase_key
from foilsmith.methods.text.headings import subject_headings
from foilsmith.methods.text.words import word_spans

OTHERS = 3  # options besides the key
_MAX_LENGTH_RATIO = 2.3
_RETRIEVED = 7
_MIN_CLOSENESS = 0.2  # between the statements of one question
_SHOWINGS = 2  # of one fact, over all questions
_SHORT_SENTENCE = 16  # words; longer ones give the filler context enough
_CONTINUATION_TOKENS = 14
_FILLS = 60
_CANDIDATES, _VERIFIED = 4, 2  # for each keyword
_FLUENCY_PROBES, _UNLIKELY = 3, 1e-3
_NO_FALSEHOOD = Flag(rule="no-falsehood", message="No change to it was shown to be false.")
_TOO_FEW = Flag(rule="too-few-distractors", message="Too few other statements share its topic and length.")


class Facts(Protocol):
    """What the steps need to know of one text."""

    @property
    def facts(self) -> Sequence[Draft]:
        """One for each sentence that can be an option."""

    def keywords(self, fact: Draft) -> list[Draft]:
        """Step 3: the words of its sentence whose replacement would change the claim itself."""

    def replacements(self, keyword: Draft, fills: Sequence[str]) -> list[str]:
        """Best first. `fills` are the masked model's, likeliest first."""

    def say(self, keyword: Draft, replacement: str) -> str: ...

    def selection(self, keyword: Draft, replacements: list[str], wanted: int) -> Selection: ...


class Falsehood(NamedTuple):
    replacement: str
    text: str


class Steps:
    def __init__(self, batch: BatchBuilder, text: Facts) -> None:
        self._batch, self._text, self._models = batch, text, batch.models
        self._has_causal_model = batch.language.is_english

    @cached_property
    def _falsifiable(self) -> list[Draft]:
        """The facts that have keywords, each scored as its best one."""
        scores = {fact: [each.score for each in self._text.keywords(fact)] for fact in self._text.facts}
        return [replace(fact, score=max(own)) for fact, own in scores.items() if own]

    def make(self, kind: Kind, count: int) -> bool:
        """Tries `count` drafts, each around one fact. False when none is left."""
        batch, one_false = self._batch, kind is Kind.FALSE_STATEMENT
        taken = batch.take(kind, self._falsifiable if one_false else self._text.facts, count, self._merit)
        if one_false:
            for anchor, falsehoods in self._falsify(kind, taken).items():
                self._ask_for_false(anchor, falsehoods)
        else:
            for anchor in batch.supported(kind, taken):
                self._ask_for_true(anchor)
        return bool(taken)

    def _ask_for_false(self, anchor: Draft, falsehoods: Sequence[Falsehood]) -> None:
        batch, kind = self._batch, Kind.FALSE_STATEMENT
        if not falsehoods:
            return batch.reject(kind, anchor, _NO_FALSEHOOD)
        falsehood = self._most_on_topic(falsehoods, anchor)
        # A true statement about either term would expose the false one, and a tested fact gives its key away.
        exposing = phrase_key(falsehood.replacement), anchor.concept
        pool = [
            f for f in self._text.facts if f.concept not in exposing and not batch.coverage.tested(f.sentence)
        ]
        truths = batch.supported(kind, self._retrieve(anchor, pool)[: OTHERS + 1])
        if len(truths) < OTHERS:
            return batch.reject(kind, anchor, _TOO_FEW)
        options = [falsehood.text, *(truth.sentence.clean for truth in truths)]
        return self._keep(kind, [anchor, *truths[:OTHERS]], options, {anchor: falsehood})

    def _ask_for_true(self, anchor: Draft) -> None:
        """Works down the retrieved facts until enough of them have been made false."""
        kind, chosen = Kind.TRUE_STATEMENT, dict[Draft, Falsehood]()
        facts = self._retrieve(anchor, self._falsifiable)
        while len(chosen) < OTHERS <= len(chosen) + len(facts):
            tried, facts = facts[: OTHERS - len(chosen)], facts[OTHERS - len(chosen) :]
            for fact, falsehoods in self._falsify(kind, tried).items():
                if not falsehoods:
                    self._falsifiable.remove(fact)
                used = {each.replacement for each in chosen.values()}
                if allowed := [each for each in falsehoods if each.replacement not in used]:
                    chosen[fact] = self._most_on_topic(allowed, anchor)
        if len(chosen) < OTHERS:
            return self._batch.reject(kind, anchor, _TOO_FEW)
        options = [anchor.sentence.clean, *(each.text for each in chosen.values())]
        return self._keep(kind, [anchor, *chosen], options, chosen)

    def _retrieve(self, anchor: Draft, pool: Sequence[Draft]) -> list[Draft]:
        """Step 1: facts on the anchor's topic and of its length, the most natural first."""
        batch, own = self._batch, anchor.sentence
        coverage, closeness = batch.coverage, {}
        for fact in pool:
            sentence = fact.sentence
            shorter, longer = sorted((len(own.clean), len(sentence.clean)))
            if longer > _MAX_LENGTH_RATIO * shorter or self._same_fact(anchor, fact):
                continue
            near = batch.index.similarity(own, sentence) + 0.12 * len(_shared_headings([anchor, fact])[1:3])
            near += 0.15 * math.exp(-abs(own.index - sentence.index) / 30)
            if (
                near >= _MIN_CLOSENESS
                and coverage.shown(sentence) < _SHOWINGS
                and batch.topics.relevance(sentence)
            ):
                # Showing a fact that another question tests would give that one away.
                used = 0.25 * coverage.shown(sentence) + 0.35 * coverage.tested(sentence)
                closeness[fact] = near + 0.8 * min(fact.score, 0.65) - used - 0.15 * (longer / shorter - 1)
        found: list[Draft] = []
        for fact in sorted(closeness, key=lambda fact: -closeness[fact]):
            if len(found) < _RETRIEVED and not any(self._same_fact(fact, other) for other in found):
                found.append(fact)
        if len(found) < OTHERS:
            return []
        surprise = dict(zip(found, self._log_perplexities([f.sentence.clean for f in found]), strict=True))
        return sorted(found, key=lambda fact: 0.08 * surprise[fact] - closeness[fact])

    def _log_perplexities(self, texts: Sequence[str]) -> list[float]:
        """Step 2. With no causal model, it is how well the masked model restores a few of the words."""
        if self._has_causal_model:
            return [-score.total / score.tokens for score in self._models.continuer.score(texts)]
        probes = [
            [(text[:start] + MASK + text[end:], text[start:end]) for start, end in spans[:_FLUENCY_PROBES]]
            for text in texts
            # The shortest words, since the model writes one token.
            for spans in [sorted(word_spans(text), key=lambda span: span[1] - span[0])]
        ]
        fills = iter(self._models.filler.fill([masked for own in probes for masked, _ in own], _FILLS))
        return [fmean(-math.log(next(fills).get(word, 0) + _UNLIKELY) for _, word in own) for own in probes]

    def _falsify(self, kind: Kind, facts: Sequence[Draft]) -> dict[Draft, list[Falsehood]]:
        """Steps 3 to 6: keywords, elongation, mask filling and verification."""
        facts = self._batch.supported(kind, facts)
        keywords = [(fact, keyword) for fact in facts for keyword in self._text.keywords(fact)]
        continuations = self._elongate([fact.sentence.clean for fact, _ in keywords])
        replacements = self._fill([keyword for _, keyword in keywords], continuations)
        verified = self._verify(kind, replacements)
        found: dict[Draft, list[Falsehood]] = {fact: [] for fact in facts}
        for fact, keyword in keywords:
            found[fact] += [Falsehood(each, self._text.say(keyword, each)) for each in verified[keyword]]
        return found

    def _elongate(self, texts: Sequence[str]) -> dict[str, str]:
        """Step 4: what might follow each short sentence. Only the masked model ever sees it."""
        found: dict[str, str] = defaultdict(str)
        if self._batch.request.elongate and self._has_causal_model:
            short = [text for text in texts if count_words(text) <= _SHORT_SENTENCE]
            found.update(zip(short, self._models.continuer.extend(short, _CONTINUATION_TOKENS), strict=True))
        return found

    def _fill(self, keywords: Sequence[Draft], continuations: dict[str, str]) -> dict[Draft, list[str]]:
        """Step 5. Of "semantic memory" only "semantic" is masked, since the model writes one word."""
        masked = [
            each.around(f"{MASK} {each.key.partition(' ')[2]}".strip()) + continuations[each.sentence.clean]
            for each in keywords
        ]
        used = self._batch.coverage.options
        return {
            keyword: [
                option
                for option in self._text.replacements(keyword, list(fills))
                if not used[self._text.say(keyword, option)]
            ][:_CANDIDATES]
            for keyword, fills in zip(keywords, self._models.filler.fill(masked, _FILLS), strict=True)
        }

    def _verify(self, kind: Kind, replacements: dict[Draft, list[str]]) -> dict[Draft, list[str]]:
        """Step 6: keeps those that the source shows to be false."""
        if not self._batch.request.verify:
            return {keyword: options[:_VERIFIED] for keyword, options in replacements.items()}
        selections = {
            each: self._text.selection(each, options, _VERIFIED) for each, options in replacements.items()
        }
        select(list(selections.values()), self._batch.judge)
        for keyword, selection in selections.items():
            self._batch.reject(kind, keyword, *selection.flags)
        return {keyword: selection.passed for keyword, selection in selections.items()}

    def _most_on_topic(self, falsehoods: Sequence[Falsehood], anchor: Draft) -> Falsehood:
        """Step 7: ranks by entailment of the topic."""
        if len(falsehoods) == 1:
            return falsehoods[0]
        topic = self._batch.topics.label(anchor.sentence) or anchor.key
        verdicts = self._models.entailer.judge(
            [(each.text, f"This is about {topic}.") for each in falsehoods]
        )
        # Candidates come most plausible first, which decides between those equally on the topic.
        merits = [0.5 * verdict.entailment - 0.25 * rank for rank, verdict in enumerate(verdicts)]
        return falsehoods[merits.index(max(merits))]

    def _merit(self, fact: Draft) -> float:
        coverage = self._batch.coverage
        if coverage.shown(fact.sentence) >= _SHOWINGS:
            return 0.0
        repeated = 0.35 ** coverage.shown(fact.sentence) * 0.7 ** coverage.keys[fact.concept]
        return (0.06 + fact.score) * repeated * min(1.0, 1.8 - count_words(fact.sentence.clean) / 26)

    def _same_fact(self, one: Draft, other: Draft) -> bool:
        limit = SAME_FACT - (0.14 if one.concept == other.concept else 0.0)
        return (
            one.sentence.text == other.sentence.text
            or self._batch.index.similarity(one.sentence, other.sentence) >= limit
        )

    def _keep(
        self, kind: Kind, facts: Sequence[Draft], options: Sequence[str], changed: Mapping[Draft, Falsehood]
    ) -> None:
        """The anchor comes first among the facts, and the key among the options."""
        wording, names = self._batch.language.wording, self._models.names
        headings = [each for each in _shared_headings(facts) if not re.search("[?:？：]", each)]
        draft = Question(
            kind=kind,
            stem=wording.stem(kind, headings[-1] if headings else None),
            answer=options[0],
            distractors=tuple(options[1 : 1 + OTHERS]),
            spares=tuple(options[1 + OTHERS :]),
            feedback=wording.correction + " ".join(fact.sentence.clean for fact in changed),
            option_feedback={
                changed[fact].text: wording.correction + fact.sentence.clean for fact in changed
            },
        )
        causal = [names.continuer] if self._has_causal_model else []
        self._batch.keep(facts[0], draft, "tfdg", *causal, names.filler, names.entailer)


def _shared_headings(facts: Sequence[Draft]) -> list[str]:
    first, *others = (subject_headings(fact.sentence.block.headings) for fact in facts)
    return [
        heading
        for depth, heading in enumerate(first)
        if all(other[: depth + 1] == first[: depth + 1] for other in others)
    ]
