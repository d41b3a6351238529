"""One false statement among true ones, and one true statement among false versions of itself."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

from foilsmith.core.questions import Kind, Question
from foilsmith.methods.gate.entailment import Distractor
from foilsmith.methods.multilingual.drafting import OTHERS, Drafter
from foilsmith.methods.multilingual.facts import Blank, Facts
from foilsmith.methods.multilingual.numbers import NUMBER
from foilsmith.methods.multilingual.source import Claim
from foilsmith.methods.multilingual.words import Mention, Sort
from foilsmith.methods.sources.drafting.builder import TIERS, BatchBuilder
from foilsmith.methods.sources.drafting.coverage import SAME_FACT

_STATEMENT_WORDS = 28
_REPEATED_WORDS = 20  # of a statement that a student reads four times
_TWO_CHANGES = 1.3  # times the weaker's score, since each needs one wrong option and not three
_ONE_CHANGE = 0.55  # four statements that differ in one place are a cloze at length
_MOST_SHOWINGS = 8  # of one fact among the options, where nothing else is left
_LENGTH_RATIO = 2.6
_ALL_FOUR = {"best": 0.5, "good": 0.3, "fair": 0.2, "sound": 0.0}  # the product of their scores, by bar
# A wrong date is always believable. Another country or the opposite often clashes with the rest of a
# sentence, which spoils a statement, though a cloze can bear one such option.
_BELIEVABLE = {Sort.YEAR: 1.0, Sort.PERSON: 0.9, Sort.QUANTITY: 0.85, Sort.QUALITY: 0.75}
_LESS_BELIEVABLE = 0.6
_PAIRED = (Sort.YEAR, Sort.QUANTITY, Sort.PERSON, Sort.PLACE)


@dataclass(frozen=True, eq=False)
class _Pair(Blank):
    """Two phrases of one claim. Each is right in two options of four, so no option stands out."""

    later: Blank

    @property
    def id(self) -> str:
        return f"{super().id}:{self.later.mention.start}"

    def around_both(self, option: str, later: str) -> str:
        return (
            self.sentence.clean[: self.mention.start] + option + self.later.around(later)[self.mention.end :]
        )


class _Whole(Blank):
    @property
    def id(self) -> str:
        return f"{self.sentence.index}:all"


class Statements:
    def __init__(self, facts: Facts, bench: BatchBuilder[Blank], drafter: Drafter) -> None:
        self._facts, self._bench, self._source, self._drafter = facts, bench, facts.source, drafter
        self._wording = bench.language.wording
        self._changeable = [
            replace(blank, score=blank.score * _believability(blank))
            for blank in facts.blanks
            if _can_be_option(blank.sentence)
        ]
        # The best cloze that each sentence could give, which showing the sentence would spoil.
        self._at_stake: dict[str, float] = defaultdict(float)
        for blank in drafter.askable:
            self._at_stake[blank.sentence.text] = max(self._at_stake[blank.sentence.text], blank.score)

    def attempt(self, kind: Kind) -> bool:
        is_false = kind is Kind.FALSE_STATEMENT
        taken = self._bench.take(
            kind, self._changeable if is_false else self._variable, 1, self._drafter.merit()
        )
        for blank in taken:
            (self._ask_for_false if is_false else self._ask_for_true)(blank)
        return bool(taken)

    def last_resort(self) -> bool:
        """For a text with no key left: a claim that has none, among false versions of others."""
        kind, bench = Kind.TRUE_STATEMENT, self._bench
        wholes = (
            _Whole(claim, Mention(claim.clean, 0, len(claim.clean), Sort.TERM, claim.clean), score=clarity)
            for claim, clarity in self._facts.clarity.items()
            if _can_be_option(claim)
        )
        taken = bench.take(kind, wholes, 1, self._drafter.merit())
        for anchor in self._drafter.supported(kind, taken):
            corrections = self._falsehoods(anchor.sentence)
            if len(corrections) < OTHERS:
                self._drafter.too_few(kind, anchor, "Too few other statements could be made false.")
                return False
            question = Question(
                kind=kind,
                stem=self._wording.stem(kind),
                answer=anchor.key,
                distractors=tuple(corrections),
                option_feedback=corrections,
            )
            self._drafter.keep(anchor, question)
        return bool(taken)

    def _falsehoods(self, own: Claim) -> dict[str, str]:
        """Up to three, each from another fact and with its correction. The least shown come first."""
        bench, used, found = self._bench, [own], dict[str, str]()

        def rank(blank: Blank) -> tuple[bool, float]:
            return blank.sentence.source != own.source, bench.coverage.shown(blank.sentence) - 4 * blank.score

        kind, drafter = Kind.TRUE_STATEMENT, self._drafter
        for blank in sorted(self._changeable, key=rank):
            claim = blank.sentence
            free = bench.coverage.shown(claim) < _MOST_SHOWINGS and bench.topics.relevance(claim)
            if len(found) == OTHERS or not (free and self._differs(claim, used)):
                continue
            if options := drafter.foils.hear(kind, drafter.sound(kind, [blank], 1), 1, again=True):
                found[blank.around(options[blank][0])] = self._wording.correction + claim.clean
                used.append(claim)
        return found

    def _differs(self, claim: Claim, others: Sequence[Claim]) -> bool:
        vectors = self._source.vectors
        return not any(
            claim.text == other.text or vectors[claim.index] @ vectors[other.index] >= SAME_FACT
            for other in others
        )

    @cached_property
    def _variable(self) -> list[Blank]:
        """Claims whose variants can be the options of one question."""
        by_claim = defaultdict(list)
        for blank in self._changeable:
            if blank.sentence.length <= _REPEATED_WORDS and blank.mention.sort in _PAIRED:
                by_claim[blank.sentence].append(blank)
        pairs = [
            _Pair(claim, one.mention, other, score=_TWO_CHANGES * min(one.score, other.score))
            for claim, blanks in by_claim.items()
            for one, other in combinations(blanks, 2)
            if _are_independent(one, other)
        ]
        single = (blank for blank in self._drafter.askable if _can_be_option(blank.sentence))
        return [*pairs, *(replace(blank, score=blank.score * _ONE_CHANGE) for blank in single)]

    def _ask_for_true(self, draft: Blank) -> None:
        kind, truth = Kind.TRUE_STATEMENT, draft.sentence.clean
        blanks = [draft, draft.later] if isinstance(draft, _Pair) else [draft]
        wanted = 1 if isinstance(draft, _Pair) else OTHERS
        if len(self._drafter.sound(kind, blanks, wanted)) < len(blanks):
            return
        if len(found := self._drafter.foils.hear(kind, blanks, wanted)) < len(blanks):
            return
        falsehoods = [blank.around(option) for blank in blanks for option in found[blank]]
        if isinstance(draft, _Pair):
            [first], [later] = found.values()
            both = Distractor(draft.key, first, lambda option: draft.around_both(option, later), truth)
            if flag := self._bench.judge.judge([both])[0]:
                self._bench.reject(kind, draft, flag)
                return
            falsehoods.append(draft.around_both(first, later))
        correction = self._wording.correction + truth
        question = Question(
            kind=kind,
            stem=self._wording.stem(kind, self._drafter.topic(blanks)),
            answer=truth,
            distractors=tuple(falsehoods),
            option_feedback=dict.fromkeys(falsehoods, correction),
        )
        self._drafter.keep(draft, question)

    def _ask_for_false(self, anchor: Blank) -> None:
        kind, source = Kind.FALSE_STATEMENT, self._source
        if not (others := self._beside(anchor)):
            self._drafter.too_few(kind, anchor, "Too few other statements share its topic and length.")
            return
        if not (found := self._drafter.foils.hear(kind, self._drafter.sound(kind, [anchor], 1), 1)):
            return
        falsehood = anchor.around(found[anchor][0])
        correction = self._wording.correction + anchor.sentence.clean
        one_topic = all(source.topic(claim) == source.topic(anchor.sentence) for claim in others)
        question = Question(
            kind=kind,
            stem=self._wording.stem(kind, self._drafter.topic([anchor]) if one_topic else None),
            answer=falsehood,
            distractors=tuple(claim.clean for claim in others),
            feedback=correction,
            option_feedback={falsehood: correction},
        )
        self._drafter.keep(anchor, question)

    def _beside(self, anchor: Blank) -> list[Claim]:
        """Three true statements for a false one, or none. The question is only as good as all four."""
        bench, clarity = self._bench, self._facts.clarity
        last_bar, waiting = bench.tier is TIERS[-1], self._rivals(anchor.sentence)
        chosen: list[Claim] = []
        while len(chosen) < OTHERS:
            # The only option with a number in it would be everyone's guess.
            alone = anchor.mention.is_number and not any(NUMBER.search(claim.clean) for claim in chosen)
            fitting = (
                claim
                for claim in waiting
                if (last_bar or not alone or NUMBER.search(claim.clean))
                and self._differs(claim, [anchor.sentence, *chosen])
            )
            if (claim := next(fitting, None)) is None:
                return []
            waiting.remove(claim)
            if (
                anchor.score * math.prod(clarity[each] for each in (*chosen, claim))
                < _ALL_FOUR[bench.tier.name]
            ):
                return []
            if not (claim.extracted and bench.judge.unsupported([(claim.cited, claim.clean)])[0]):
                chosen.append(claim)
        return chosen

    def _rivals(self, own: Claim) -> list[Claim]:
        """Claims that can be options beside it, best first: from its document, and about as long."""
        bench, source = self._bench, self._source
        last_bar, merits = bench.tier is TIERS[-1], {}
        for claim, clarity in self._facts.clarity.items():
            shorter, longer = sorted((len(own.clean), len(claim.clean)))
            # Showing a fact gives away any question on it.
            used = bench.coverage.shown(claim) + bench.coverage.tested(claim)
            if (
                _can_be_option(claim)
                and longer <= _LENGTH_RATIO * shorter
                and (used < bench.tier.showings if last_bar else not used and claim.source == own.source)
                and bench.topics.relevance(claim)
            ):
                merits[claim] = (
                    clarity
                    + 0.1 * float(source.vectors[own.index] @ source.vectors[claim.index])
                    + 0.3 * (claim.source == own.source)
                    + 0.15 * (source.topic(claim) == source.topic(own))
                    - 0.15 * self._at_stake[claim.text]
                    - 0.15 * used
                    - 0.05 * (longer / shorter - 1)
                )
        return sorted(merits, key=lambda claim: -merits[claim])


def _are_independent(one: Blank, other: Blank) -> bool:
    """Two of a sort may change places, and two neighbours may have to agree with each other."""
    between = one.sentence.clean[one.mention.end : other.mention.start]
    return one.mention.sort is not other.mention.sort and bool(between.strip())


def _believability(blank: Blank) -> float:
    mention = blank.mention
    # The lexicon's people are of one calling, but of any century.
    if mention.sort is Sort.PERSON and mention.siblings and blank.sentence.years:
        return _LESS_BELIEVABLE
    return 0.9 if mention.defined and mention.siblings else _BELIEVABLE.get(mention.sort, _LESS_BELIEVABLE)


def _can_be_option(claim: Claim) -> bool:
    return not claim.lead and claim.length <= _STATEMENT_WORDS
