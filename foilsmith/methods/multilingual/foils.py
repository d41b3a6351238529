"""Wrong options for a blank: of its sort, in its form, and shown by the gate to be wrong."""

from collections.abc import Iterator, Sequence

from foilsmith.core.protocols import MASK
from foilsmith.core.questions import Flag, Kind
from foilsmith.methods.gate.entailment import Distractor
from foilsmith.methods.multilingual.facts import Blank, Facts
from foilsmith.methods.multilingual.numbers import NUMBER, other_numbers
from foilsmith.methods.multilingual.words import Sort
from foilsmith.methods.sources.drafting.builder import TIERS, BatchBuilder

_SPARE_TRIALS = 2  # further down the list, candidates are no longer plausible
_GIVEN_AWAY = 0.14  # by how much the key is nearer in meaning to its stem than the other options are
_FILLS = 30
_MIN_FILL = 0.004
_KNOWN_TO_THE_FILLER = 3.2  # Zipf frequency
_RELATED = 1.4  # times the bar's closeness, between the sentences of two people
_LIFETIME = 60  # years between the sentences of two people
_SYNONYM = 0.88  # likeness from which two terms are one
# The likeness that a text's other term needs, by bar.
_ALIKE = {"best": 0.72, "good": 0.68, "fair": 0.62, "sound": 0.5}


class Foils:
    def __init__(self, facts: Facts, bench: BatchBuilder[Blank]) -> None:
        self._facts, self._bench, self._grammar = facts, bench, facts.source.grammar
        self._candidates: dict[tuple[Blank, str], list[str]] = {}

    def candidates(self, blank: Blank) -> list[str]:
        """Best first, each in the form that the blank needs."""
        asked = blank, self._bench.tier.name
        if asked not in self._candidates:
            grammar, clean = self._grammar, blank.sentence.clean
            fitted: dict[str, str] = {}
            for phrase in self._proposals(blank):
                names = [phrase] if blank.mention.is_number else grammar.names_for(phrase)
                if phrase in NUMBER.findall(clean) or any(
                    grammar.locate(name, clean) for name in names if not name.isdigit()
                ):
                    continue
                form = grammar.fit(phrase, clean, blank.mention)
                taken = (*fitted.values(), *(() if blank.mention.is_number else (blank.key,)))
                repeated = form and not blank.mention.is_number and len(form) > 2 and form in clean
                if (
                    form
                    and not repeated
                    and not any(self._overlap(name, other) for name in names for other in taken)
                ):
                    fitted[form] = phrase
            self._candidates[asked] = [] if self._stands_out(blank, list(fitted)) else list(fitted)
        return self._candidates[asked]

    def _stands_out(self, blank: Blank, options: Sequence[str]) -> bool:
        """ "The Khan's tomb is in ____": the words around a country or a faith often point to it alone."""
        mention = blank.mention
        if not (options and mention.siblings) or mention.defined or mention.sort is Sort.PERSON:
            return False
        stem = f"{self._facts.source.topic(blank.sentence) or ''} {blank.around(' ')}".strip()
        vectors = self._bench.models.embedder.embed([stem, blank.key, *options[:3]])
        nearness = vectors[1:] @ vectors[0]
        return self._bench.tier is not TIERS[-1] and bool(nearness[0] - nearness[1:].mean() >= _GIVEN_AWAY)

    def _overlap(self, one: str, other: str) -> bool:
        return not one[0].isdigit() and bool(
            self._grammar.locate(one, other) or self._grammar.locate(other, one)
        )

    def _proposals(self, blank: Blank) -> Iterator[str]:
        mention = blank.mention
        if mention.is_number:
            yield from other_numbers(mention, blank.sentence.clean, self._bench.random(blank))
        elif mention.siblings:
            yield from self._siblings(blank)
        elif mention.sort is Sort.PERSON:
            yield from self._people(blank)
        else:
            yield from self._like(blank)

    def _people(self, blank: Blank) -> Iterator[str]:
        """The document's other people, nearest first, with as much of a name as the key has."""
        own, source, parts = blank.sentence, self._facts.source, self._grammar.name_parts(blank.mention.lemma)
        named = self._facts.named[Sort.PERSON].values()
        for claim, other in sorted(named, key=lambda each: abs(each[0].index - own.index)):
            *given, surname = self._grammar.name_parts(other.lemma)
            gaps = [abs(one - another) for one in claim.years for another in own.years]
            # An athlete is no foil for a president, though one article names both.
            related = source.vectors[claim.index] @ source.vectors[own.index]
            if (
                claim.source == own.source
                and related >= _RELATED * self._bench.tier.closeness
                and min(gaps, default=0) <= _LIFETIME
                and surname not in parts
                and not source.locate(surname, own.clean)
                and (given or len(parts) == 1)
            ):
                yield other.lemma if len(parts) > 1 else surname

    def _siblings(self, blank: Blank) -> list[str]:
        """The lexicon's order, shaken a little, with those that the document names first."""
        chance, source = self._bench.random(blank), self._facts.source

        def rank(place: int, sibling: str) -> float:
            named = any(claim.source == blank.sentence.source for claim in source.naming(sibling))
            return place + 3 * chance.random() - 3 * named

        ranks = {sibling: rank(place, sibling) for place, sibling in enumerate(blank.mention.siblings)}
        return [self._best_name(sibling, blank) for sibling in sorted(ranks, key=lambda each: ranks[each])]

    def _best_name(self, sibling: str, blank: Blank) -> str:
        """In Chinese, 浙江省 goes with 四川省, and 浙江 with 四川."""
        key = self._grammar.plain(blank.key)
        names = () if self._grammar.joiner else self._grammar.names_for(sibling)
        alike = [name for name in names if name[-1] == key[-1]]
        return min(alike, key=lambda name: abs(len(name) - len(key)), default=sibling)

    def _like(self, blank: Blank) -> list[str]:
        """The document's other terms, and the filler's guesses at what would be named beside the key."""
        mention, models = blank.mention, self._bench.models
        grammar, bonus = self._grammar, {}
        for lemma, (claim, other) in self._facts.named[mention.sort].items():
            # Nothing else tells a street from a city, or a firm from a ship.
            weight = self._facts.weight(other, claim)
            fitting = weight > 0 if mention.sort is Sort.TERM else grammar.same_head(lemma, mention.lemma)
            if claim.source == blank.sentence.source and fitting:
                bonus[lemma] = 0.3 * weight + 0.15 * grammar.resemblance(lemma, mention.lemma)
        # Of a rare word the filler knows only the spelling.
        if (
            mention.sort is Sort.TERM
            and grammar.frequency(grammar.plain(mention.lemma)) >= _KNOWN_TO_THE_FILLER
        ):
            [fills] = models.filler.fill([grammar.listing.format(key=mention.lemma, other=MASK)], _FILLS)
            for word, probability in fills.items():
                if probability >= _MIN_FILL and (term := grammar.respell(grammar.as_term(word) or "")):
                    bonus[term] = bonus.get(term, 0.15 * grammar.resemblance(term, mention.lemma)) + 0.1
        if not bonus:
            return []
        key, *vectors = models.embedder.embed([mention.lemma, *bonus])
        likeness = {lemma: float(key @ vector) for lemma, vector in zip(bonus, vectors, strict=True)}
        scores = {lemma: alike + bonus[lemma] for lemma, alike in likeness.items() if alike < _SYNONYM}
        ranked = sorted(scores, key=lambda lemma: -scores[lemma])
        return [lemma for lemma in ranked if scores[lemma] >= _ALIKE[self._bench.tier.name]][:12]

    def _trial(self, blank: Blank, option: str) -> Distractor:
        """What the text says of another term may rule it out where the key's own sentence cannot."""
        described = (
            claim.clean
            for claim, other in self._facts.named[Sort.TERM].values()
            if self._grammar.lemmas(other.text) == self._grammar.lemmas(option)
            and claim.text != blank.sentence.text
            and self._facts.weight(other, claim)
        )
        return Distractor(blank.key, option, blank.around, blank.sentence.clean, next(described, None))

    def hear(
        self, kind: Kind, blanks: Sequence[Blank], wanted: int, again: bool = False
    ) -> dict[Blank, list[str]]:
        """Tries no more candidates than are still wanted, in rounds that share the model's batches.

        A false statement that another question has is offered `again` only after the others.
        """
        said, waiting = self._bench.coverage.options, {}
        for blank in blanks:
            uses = {each: said[blank.around(each)] for each in self.candidates(blank)}
            allowed = sorted((each for each in uses if again or not uses[each]), key=uses.__getitem__)
            waiting[blank] = allowed[: wanted + _SPARE_TRIALS]
        passed: dict[Blank, list[str]] = {blank: [] for blank in blanks}
        while round_ := [
            (blank, waiting[blank].pop(0))
            for blank in blanks
            if (missing := wanted - len(passed[blank])) <= len(waiting[blank])
            for _ in range(missing)
        ]:
            trials = [self._trial(blank, option) for blank, option in round_]
            for (blank, option), flag in zip(round_, self._bench.judge.judge(trials), strict=True):
                if flag:
                    self._bench.reject(kind, blank, flag)
                else:
                    passed[blank].append(option)
        for blank in blanks:
            if len(passed[blank]) < wanted:
                rule = "too-few-distractors" if kind is Kind.CLOZE else "no-falsehood"
                self._bench.reject(
                    kind, blank, Flag(rule=rule, message="Too few options were shown to be wrong.")
                )
        return {blank: options for blank, options in passed.items() if len(options) == wanted}
