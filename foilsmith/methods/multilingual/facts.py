"""Which claims are worth a question, and which phrase of each is worth asking for."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property

from foilsmith.core.questions import BLANK
from foilsmith.methods.multilingual.numbers import DECADE, NUMBER
from foilsmith.methods.multilingual.source import AnalysedSource, Claim
from foilsmith.methods.multilingual.words import Mention, Sort, Tag, Word

_KEYWORDS = 4  # of a document
_SUBJECT_SHARE = 0.15  # of its sentences
_EVERYDAY = 4.6  # Zipf frequency
_TECHNICAL = 3.8
_RICH_CLUE = 9  # information
_LISTED = {Sort.PERSON: 0.9, Sort.PLACE: 0.85, Sort.NAME: 0.85, Sort.TERM: 0.8, Sort.QUALITY: 0.6}
_UNLISTED = {Sort.PERSON: 0.7, Sort.PLACE: 0.25, Sort.NAME: 0.12, Sort.TERM: 0.12}


@dataclass(frozen=True, eq=False)
class Blank:
    sentence: Claim
    mention: Mention
    score: float

    @property
    def key(self) -> str:
        return self.mention.text

    @property
    def id(self) -> str:
        return f"{self.sentence.index}:{self.mention.start}"

    @property
    def clue(self) -> str:
        return self.say(BLANK)

    def say(self, option: str) -> str:
        return self.sentence.clean[: self.mention.start] + option + self.sentence.clean[self.mention.end :]


class Facts:
    def __init__(self, source: AnalysedSource) -> None:
        self.source, self._grammar = source, source.grammar
        self._keywords = self._find_keywords()
        self.quality = {claim: self._quality(claim) for claim in source.claims if claim.stands_alone}
        blanks = (
            Blank(claim, mention, quality * self._worth(claim, mention))
            for claim, quality in self.quality.items()
            for mention in claim.typed
        )
        self.blanks = [blank for blank in blanks if blank.score > 0]

    @cached_property
    def named(self) -> dict[Sort, dict[str, tuple[Claim, Mention]]]:
        """Each thing that the text names, by its sort and its dictionary form. A definition is preferred."""
        found: dict[Sort, dict[str, tuple[Claim, Mention]]] = defaultdict(dict)
        for claim in self.source.claims:
            for mention in claim.typed:
                if mention.defined or mention.lemma not in found[mention.sort]:
                    found[mention.sort][mention.lemma] = claim, mention
        return found

    def weight(self, mention: Mention, claim: Claim) -> float:
        """How surely the text teaches a term, from 0 to 1."""
        if mention.defined:
            return 1.0
        is_subject = any(
            word.lemma in self.source.roots(mention.text) for word in self._grammar.subject(claim.clean)[:2]
        )
        recurs = len({each.text for each in self.source.naming(mention.text)}) > 1
        return 0.4 * is_subject + 0.4 * recurs

    def is_the_subject(self, blank: Blank) -> bool:
        """Of its document. A statement about something else would stand out from the rest."""
        if blank.mention.is_number:
            return False
        source = blank.sentence.source
        naming = {claim.text for claim in self.source.naming(blank.mention.text) if claim.source == source}
        return len(naming) >= max(3, _SUBJECT_SHARE * self._sizes[source]) or bool(
            self.source.roots(blank.key) & self._keywords[source]
        )

    @cached_property
    def _sizes(self) -> Counter[str]:
        return Counter(source for source, _ in {(claim.source, claim.text) for claim in self.source.claims})

    def _find_keywords(self) -> dict[str, set[str]]:
        """What each document is about: by count, and by rarity in the language at large."""
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for source, text in dict.fromkeys((claim.source, claim.text) for claim in self.source.claims):
            nouns = (word for word in self._grammar.words(text) if word.tag in (Tag.NOUN, Tag.NAME))
            counts[source].update(dict.fromkeys((word.lemma for word in nouns), 1))

        def best(count: Counter[str]) -> set[str]:
            weights = {lemma: (n - 1) * self._rarity(lemma) for lemma, n in count.items()}
            ranked = sorted(weights, key=lambda lemma: -weights[lemma])[:_KEYWORDS]
            return {lemma for lemma in ranked if self._grammar.frequency(lemma) < _EVERYDAY}

        return {source: best(count) for source, count in counts.items()}

    def _rarity(self, lemma: str) -> float:
        return min(3.0, max(0.0, 6 - self._grammar.frequency(lemma)))

    def _information(self, text: str) -> float:
        return sum(self._rarity(root) for root in sorted(self._grammar.roots(text)) if not root[0].isdigit())

    def _is_particular(self, word: Word) -> bool:
        return (
            word.tag is Tag.NAME
            or (word.lemma,) in self._grammar.lexicon
            or self._grammar.frequency(word.lemma) < _TECHNICAL
        )

    def _quality(self, claim: Claim) -> float:
        """How well it reads without the text: it names its subject, is sure of itself and is not long."""
        grammar = self._grammar
        keywords, subject = self._keywords[claim.source], grammar.subject(claim.clean)
        dated = any(mention.sort is Sort.YEAR for mention in claim.typed)
        # "The collection" is a keyword of its text, but says little on its own.
        keyed = [word for word in subject if word.lemma in keywords]
        if any(mention.defined for mention in claim.typed) or any(map(self._is_particular, keyed)):
            plainness = 1.0
        elif any(word.tag is Tag.NAME or (word.lemma,) in grammar.lexicon for word in subject):
            plainness = 0.92 if dated or claim.roots & keywords else 0.78
        elif claim.roots & keywords:
            plainness = 0.88 if dated else 0.72
        else:
            plainness = (0.55 if claim.has_name else 0.42) + 0.25 * dated
        return (
            plainness
            * min(1.0, 1.55 - claim.length / 40)
            * min(1.0, 0.35 + self._information(claim.clean) / 17)
            * (0.6 if re.search(grammar.vague, grammar.plain(claim.clean)) else 1.0)
            * (0.7 if grammar.joiner and grammar.words(claim.clean)[0].tag is Tag.VERB else 1.0)
            * (0.9 if claim.extracted else 1.0)
            * (0.85 if claim.lead else 1.0)
            * 0.8 ** max(0, len(NUMBER.findall(claim.clean)) - 3)
        )

    def _worth(self, claim: Claim, mention: Mention) -> float:
        """0 where the sentence gives the phrase away, or would hold of other things too."""
        grammar = self._grammar
        before, after = claim.clean[: mention.start], claim.clean[mention.end :]
        if mention.is_number:
            return 0.0 if grammar.is_bound(claim.clean, mention) else self._worth_of_number(claim, mention)
        rest = f"{before} {after}"
        if any(grammar.locate(name, rest) for name in grammar.names_for(mention.text)) or grammar.echoes(
            mention, rest
        ):
            return 0.0
        if grammar.is_one_of_several(claim.clean, mention):
            return 0.0
        shared = re.search(grammar.shared, grammar.plain(rest))
        if (
            mention.defined
            and mention.sort is Sort.TERM
            and not (shared and self._information(rest) < 2 * _RICH_CLUE)
        ):
            return (1.0 if mention.siblings else 0.7) * min(1.0, 0.2 + self._information(rest) / _RICH_CLUE)
        worth = (_LISTED if mention.siblings else _UNLISTED).get(mention.sort, 0.0)
        if mention.sort is Sort.TERM:
            # "X is found in cells" holds of X's siblings too, whatever the text says of them.
            thin = self._information(rest) < _RICH_CLUE or shared
            everyday = min(map(grammar.frequency, grammar.lemmas(mention.lemma))) >= _EVERYDAY
            worth *= (0.35 if thin else 1.0) * (0.55 if everyday else 1.0)
        elif mention.sort is not Sort.QUALITY:
            worth *= self._pinning(claim, mention)
        if re.search(grammar.negation, grammar.plain(rest)):
            worth *= 0.3  # what one thing is not, most others are not either
        if (
            mention.sort is Sort.QUALITY
            and len(mention.siblings) == 1
            and re.search(grammar.reasons, grammar.plain(rest))
        ):
            worth *= 0.4
        if mention.sort is Sort.PLACE and any(
            each.sort is Sort.PLACE and each is not mention for each in claim.typed
        ):
            worth *= (
                0.5 if re.search(grammar.geography, grammar.plain(rest)) else 0.8
            )  # the map gives it away
        return worth * grammar.prominence(claim.clean, mention)

    def _pinning(self, claim: Claim, mention: Mention) -> float:
        """ "Child labour is common in X" has other answers than the text's. A date or a name narrows them."""
        grammar = self._grammar
        rest = grammar.plain(claim.clean[: mention.start] + " " + claim.clean[mention.end :])
        if re.search(f"{grammar.events}|{grammar.unique}|{grammar.language.year}", rest):
            return 1.0
        others = [
            word for word in grammar.words(claim.clean) if not mention.start <= word.start < mention.end
        ]
        keywords = [word for word in others if word.lemma in self._keywords[claim.source]]
        if any(word.tag is Tag.NAME for word in others):
            return 0.8 if mention.sort is Sort.PLACE else 1.0
        return 0.55 if any(map(self._is_particular, keywords)) else 0.35

    def _worth_of_number(self, claim: Claim, mention: Mention) -> float:
        others = len(NUMBER.findall(claim.clean[len(claim.lead) :])) - mention.text[0].isdigit()
        if mention.sort is Sort.YEAR:
            years = sum(each.sort is Sort.YEAR for each in claim.typed)
            event = re.search(self._grammar.events, self._grammar.plain(claim.clean))
            return (0.82 if event else 0.68) * 0.7 ** (years - 1) * 0.93**others
        after = self._grammar.plain(claim.clean)[mention.end :]
        if re.match(self._grammar.trivial, after):
            return 0.3 * 0.85**others
        if mention.text != mention.lemma or re.match(DECADE, after):
            return 0.6 * 0.9**others
        memorable = len(re.sub(r"\D", "", mention.text).strip("0")) <= 2
        return (0.56 if memorable else 0.3) * 0.85**others
