"""The paper's steps. Each has a method of its own, numbered as in `docs/methods.md`."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Generic, NamedTuple, Protocol

from foilsmith.core.documents import count_words
from foilsmith.core.protocols import MASK
from foilsmith.core.questions import Flag, Kind, Question
from foilsmith.methods.gate.selection import Selection, select
from foilsmith.methods.sources.drafting.builder import TIERS, BatchBuilder, D, Draft, QualityTier
from foilsmith.methods.sources.drafting.coverage import SAME_FACT
from foilsmith.methods.text.english.words import phrase_key
from foilsmith.methods.text.headings import subject_headings
from foilsmith.methods.text.index import TextIndex
from foilsmith.methods.text.sentences import Sentence
from foilsmith.methods.text.words import word_spans

OTHERS = 3  # options besides the key
_MAX_LENGTH_RATIO = 2.3
_RETRIEVED = 7
_PLAIN_FACT = 0.3  # score; a statement need not pin its term down as a stem must
_SHORT_SENTENCE = 16  # words; longer ones give the filler context enough
_CONTINUATION_TOKENS = 14
_FILLS = 60
_CANDIDATES = 4
_FLUENCY_PROBES, _UNLIKELY = 3, 1e-3


class Facts(Protocol[D]):
    """What the steps need to know of one text. With a `subject`, all four options are to be about it."""

    @property
    def facts(self) -> list[D]:
        """One for each sentence that can be an option."""

    def keywords(self, fact: D, subject: D | None) -> list[D]:
        """The words of its sentence whose replacement would change the claim itself."""

    def replacements(self, keyword: D, fills: Sequence[str], subject: D | None) -> list[str]:
        """Best first. `fills` are the masked model's, likeliest first."""

    def say(self, keyword: D, replacement: str) -> str: ...

    def selection(self, keyword: D, replacements: list[str], wanted: int) -> Selection: ...

    def stem(self, kind: Kind, facts: Sequence[D], options: Sequence[str], subject: D | None) -> str: ...


class Falsehood(NamedTuple):
    replacement: str
    text: str


class Steps(Generic[D]):
    def __init__(self, batch: BatchBuilder[D], index: TextIndex[Sentence], text: Facts[D]) -> None:
        self._batch, self._index, self._text, self._models = batch, index, text, batch.models
        self._has_causal_model = batch.language.is_english
        self._with_keywords: dict[tuple[QualityTier, D | None], list[D]] = {}

    def make(self, kind: Kind, count: int) -> bool:
        """Tries `count` drafts, each around one fact. False when none is left."""
        batch = self._batch
        if kind is Kind.FALSE_STATEMENT:
            taken = batch.take(kind, self._falsifiable(None), count, self._merit)
            for anchor, falsehoods in self._falsify(kind, batch.supported(kind, taken), None).items():
                self._ask_for_false(anchor, falsehoods)
        else:
            taken = batch.take(kind, filter(self._can_be_true_key, self._text.facts), count, self._merit)
            for anchor in batch.supported(kind, taken):
                self._ask_for_true(anchor)
        return bool(taken)

    def _ask_for_false(self, anchor: D, falsehoods: Sequence[Falsehood]) -> None:
        batch, kind = self._batch, Kind.FALSE_STATEMENT
        if not falsehoods:
            return batch.reject(
                kind, anchor, Flag(rule="no-falsehood", message="No change to it was shown to be false.")
            )
        falsehood = self._most_on_topic(falsehoods, anchor)
        # The true definition of either term would expose the false statement beside it.
        exposing = phrase_key(falsehood.replacement), anchor.concept
        pool = [
            fact
            for fact in self._text.facts
            if not (fact.defines and fact.concept in exposing)
            # Stated as true, a fact that another question tests is that question's answer.
            and (batch.tier is TIERS[-1] or not batch.coverage.tested(fact.sentence))
        ]
        truths = batch.supported(kind, self._retrieve(anchor, pool, batch.tier.showings)[: OTHERS + 1])
        if len(truths) < OTHERS:
            return self._too_few(kind, anchor)
        texts = tuple(truth.sentence.clean for truth in truths)
        correction = batch.language.wording.correction + anchor.sentence.clean
        draft = Question(
            kind=kind,
            stem=self._text.stem(kind, [anchor, *truths[:OTHERS]], [falsehood.text, *texts[:OTHERS]], None),
            answer=falsehood.text,
            distractors=texts[:OTHERS],
            spares=texts[OTHERS:],
            feedback=correction,
            option_feedback={falsehood.text: correction},
        )
        return self._keep(anchor, draft)

    def _ask_for_true(self, anchor: D) -> None:
        """Four statements about one term make the better question. Failing that, four on one topic."""
        batch, kind = self._batch, Kind.TRUE_STATEMENT
        for subject in (anchor,) if batch.tier is TIERS[0] else (anchor, None):
            facts = self._retrieve(anchor, self._falsifiable(subject), batch.tier.showings + bool(subject))
            if len(chosen := self._falsify_enough(anchor, facts, subject)) == OTHERS:
                break
        else:
            return self._too_few(kind, anchor)
        label = batch.language.wording.correction
        corrections = {falsehood.text: label + fact.sentence.clean for fact, falsehood in chosen.items()}
        draft = Question(
            kind=kind,
            stem=self._text.stem(kind, [anchor, *chosen], [anchor.sentence.clean, *corrections], subject),
            answer=anchor.sentence.clean,
            distractors=tuple(corrections),
            feedback=label + " ".join(fact.sentence.clean for fact in chosen),
            option_feedback=corrections,
        )
        return self._keep(anchor, draft)

    def _retrieve(self, anchor: D, pool: Sequence[D], showings: int) -> list[D]:
        """Step 1: facts on the anchor's topic and of its length, the most natural first."""
        batch, own = self._batch, anchor.sentence
        coverage, closeness = batch.coverage, {}
        for fact in pool:
            sentence = fact.sentence
            shorter, longer = sorted((len(own.clean), len(sentence.clean)))
            if longer > _MAX_LENGTH_RATIO * shorter or self._same_fact(anchor, fact):
                continue
            near = self._similarity(own, sentence) + 0.12 * len(_shared_headings([anchor, fact])[1:3])
            near += 0.15 * math.exp(-abs(own.index - sentence.index) / 30)
            if (
                near >= batch.tier.closeness
                and max(coverage.shown(sentence), coverage.tested(sentence)) < showings
                and fact.score >= min(batch.tier.fact_score, _PLAIN_FACT)
                and (fact.is_taught or batch.tier is TIERS[-1])
                and batch.topics.relevance(sentence)
            ):
                # Showing a fact that another question tests would give that one away.
                used = 0.25 * coverage.shown(sentence) + 0.35 * coverage.tested(sentence)
                closeness[fact] = near + 0.8 * min(fact.score, 0.65) - used - 0.15 * (longer / shorter - 1)
        found: list[D] = []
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

    def _falsify(self, kind: Kind, facts: Sequence[D], subject: D | None) -> dict[D, list[Falsehood]]:
        """Steps 3 to 6: keywords, elongation, mask filling and verification."""
        keywords = [(fact, keyword) for fact in facts for keyword in self._text.keywords(fact, subject)]
        continuations = self._elongate([fact.sentence.clean for fact, _ in keywords])
        replacements = self._fill([keyword for _, keyword in keywords], continuations, subject)
        verified = self._verify(kind, replacements, wanted=1 if subject else 2)
        found: dict[D, list[Falsehood]] = {fact: [] for fact in facts}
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

    def _fill(
        self, keywords: Sequence[D], continuations: dict[str, str], subject: D | None
    ) -> dict[D, list[str]]:
        """Step 5. Of "semantic memory" only "semantic" is masked, since the model writes one word."""
        masked = [
            each.around(f"{MASK} {each.key.partition(' ')[2]}".strip()) + continuations[each.sentence.clean]
            for each in keywords
        ]
        used = self._batch.coverage.options
        return {
            keyword: [
                option
                for option in self._text.replacements(keyword, list(fills), subject)
                if not used[self._text.say(keyword, option)]
            ][:_CANDIDATES]
            for keyword, fills in zip(keywords, self._models.filler.fill(masked, _FILLS), strict=True)
        }

    def _verify(self, kind: Kind, replacements: dict[D, list[str]], wanted: int) -> dict[D, list[str]]:
        """Step 6: keeps those that the source shows to be false."""
        if not self._batch.request.verify:
            return {keyword: options[:wanted] for keyword, options in replacements.items()}
        selections = {
            each: self._text.selection(each, options, wanted) for each, options in replacements.items()
        }
        select(list(selections.values()), self._batch.judge)
        for keyword, selection in selections.items():
            self._batch.reject(kind, keyword, *selection.flags)
        return {keyword: selection.passed for keyword, selection in selections.items()}

    def _most_on_topic(self, falsehoods: Sequence[Falsehood], anchor: D) -> Falsehood:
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

    def _falsify_enough(self, anchor: D, facts: list[D], subject: D | None) -> dict[D, Falsehood]:
        """Works down the facts until enough of them have been made false."""
        kind, chosen = Kind.TRUE_STATEMENT, dict[D, Falsehood]()
        while len(chosen) < OTHERS <= len(chosen) + len(facts):
            tried, facts = facts[: OTHERS - len(chosen)], facts[OTHERS - len(chosen) :]
            for fact, falsehoods in self._falsify(kind, self._batch.supported(kind, tried), subject).items():
                if not falsehoods:
                    self._falsifiable(subject).remove(fact)
                # Only a question about one term may swap it in more than once.
                used = {text for each in chosen.values() for text in ((each.text,) if subject else each)}
                if allowed := [each for each in falsehoods if used.isdisjoint(each)]:
                    chosen[fact] = self._most_on_topic(allowed, anchor)
        return chosen

    def _falsifiable(self, subject: D | None) -> list[D]:
        tier = self._batch.tier
        if (tier, subject) not in self._with_keywords:
            good = [fact for fact in self._text.facts if not subject or fact.score >= tier.fact_score]
            self._with_keywords[tier, subject] = [fact for fact in good if self._text.keywords(fact, subject)]
        return self._with_keywords[tier, subject]

    def _can_be_true_key(self, fact: D) -> bool:
        tier = self._batch.tier
        return (
            (fact.defines or not tier.strict)
            and (fact.is_taught or tier is TIERS[-1])
            and (tier is not TIERS[0] or len(self._falsifiable(fact)) >= OTHERS)
        )

    def _merit(self, fact: D) -> float:
        coverage = self._batch.coverage
        if coverage.shown(fact.sentence) >= self._batch.tier.showings:
            return 0.0
        repeated = 0.35 ** coverage.shown(fact.sentence) * 0.7 ** coverage.keys[fact.concept]
        return (0.06 + fact.score) * repeated * min(1.0, 1.8 - count_words(fact.sentence.clean) / 26)

    def _similarity(self, one: Sentence, other: Sentence) -> float:
        return float(self._index.vectors[one.index] @ self._index.vectors[other.index])

    def _same_fact(self, one: D, other: D) -> bool:
        limit = SAME_FACT - (0.14 if one.concept == other.concept else 0.0)
        return (
            one.sentence.text == other.sentence.text
            or self._similarity(one.sentence, other.sentence) >= limit
        )

    def _too_few(self, kind: Kind, anchor: D) -> None:
        message = "Too few other statements share its topic and length."
        self._batch.reject(kind, anchor, Flag(rule="too-few-distractors", message=message))

    def _keep(self, anchor: D, draft: Question) -> None:
        names = self._models.names
        causal = [names.continuer] if self._has_causal_model else []
        self._batch.keep(anchor, draft, "tfdg", *causal, names.filler, names.entailer)


def _shared_headings(facts: Sequence[Draft]) -> list[str]:
    first, *others = (subject_headings(fact.sentence.block.headings) for fact in facts)
    return [
        heading
        for depth, heading in enumerate(first)
        if all(other[: depth + 1] == first[: depth + 1] for other in others)
    ]


def shared_heading(facts: Sequence[Draft]) -> str | None:
    """The lowest heading above all the facts that can open a stem."""
    return next((each for each in reversed(_shared_headings(facts)) if not re.search("[?:？：]", each)), None)
