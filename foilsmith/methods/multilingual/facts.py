"""Which claims are worth a question, and which phrase of each is worth asking for."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from foilsmith.methods.multilingual.clarity import clarity
from foilsmith.methods.multilingual.numbers import DECADE, NUMBER
from foilsmith.methods.multilingual.source import AnalysedSource, Claim
from foilsmith.methods.multilingual.words import Mention, Sort, Tag
from foilsmith.methods.sources.drafting.builder import Draft

_SUBJECT_SHARE = 0.13  # of a document's sentences
_EVERYDAY = 4.6  # Zipf frequency
_FAMILIAR = 0.35  # Zipf frequency above that of every sibling
_RICH_CLUE = 9  # information
_LISTED = {Sort.PERSON: 0.9, Sort.PLACE: 0.85, Sort.NAME: 0.85, Sort.TERM: 0.8, Sort.QUALITY: 0.6}
_UNLISTED = {Sort.PERSON: 0.75, Sort.PLACE: 0.25, Sort.NAME: 0.12, Sort.TERM: 0.6}


@dataclass(frozen=True, eq=False)
class Blank(Draft):
    sentence: Claim
    mention: Mention


class Facts:
    def __init__(self, source: AnalysedSource) -> None:
        self.source, self._grammar = source, source.grammar
        self.clarity = {
            claim: clarity(claim, source.topic(claim)) for claim in source.claims if claim.stands_alone
        }
        blanks = (
            Blank(claim, mention, score=clear * self._worth(claim, mention) * self._surprise(claim, mention))
            for claim, clear in self.clarity.items()
            for mention in claim.typed
        )
        self.blanks = [blank for blank in blanks if blank.score > 0]

    @cached_property
    def named(self) -> dict[Sort, dict[str, tuple[Claim, Mention]]]:
        """Each thing that the text names, by its sort and dictionary form, with the best claim on it."""
        found: dict[Sort, dict[str, tuple[Claim, Mention]]] = defaultdict(dict)
        for claim in self.source.claims:
            for mention in claim.typed:
                known = found[mention.sort].get(mention.lemma)
                if not known or self.weight(mention, claim) > self.weight(known[1], known[0]):
                    found[mention.sort][mention.lemma] = claim, mention
        return found

    def weight(self, mention: Mention, claim: Claim) -> float:
        """How surely a claim teaches a term, from 0 to 1: it defines the term, or has it as its subject."""
        if mention.defined:
            return 1.0
        heads = self._grammar.subject(claim.clean)
        if self._grammar.lemmas(mention.text) != tuple(word.lemma for word in heads if word.has_content):
            return 0.0
        return 0.9 if len({each.text for each in self.source.naming(mention.text)}) > 1 else 0.7

    def gives_away(self, text: str, mention: Mention) -> bool:
        names = self._grammar.names_for(mention.text)
        return any(self._grammar.locate(name, text) for name in names) or self._grammar.echoes(mention, text)

    def _surprise(self, claim: Claim, mention: Mention) -> float:
        """Low for what the whole document is about, which anyone would pick who knows only its title."""
        if mention.is_number:
            return 1.0
        # "Mongolia" is as plain a guess in a text that keeps saying "Mongol".
        stem = self._grammar.joiner + self._grammar.stem(mention.text)
        texts = self._texts[claim.source]
        expected = sum(stem in text for text in texts) >= max(3, _SUBJECT_SHARE * len(texts))
        if expected or self.gives_away(self.source.topic(claim) or "", mention):
            return 0.85 if mention.defined else 0.45 if mention.sort is Sort.PERSON else 0.3
        # In a Chinese text, "China" is everyone's first guess among countries.
        own, *others = (self._grammar.frequency(each.lower()) for each in (mention.lemma, *mention.siblings))
        return 0.55 if others and mention.sort is Sort.PLACE and own >= max(others) + _FAMILIAR else 1.0

    @cached_property
    def _texts(self) -> dict[str, set[str]]:
        """Each document's sentences."""
        texts = defaultdict(set)
        for claim in self.source.claims:
            texts[claim.source].add(" " + self._grammar.plain(claim.text).lower())
        return texts

    def _worth(self, claim: Claim, mention: Mention) -> float:
        """0 where the sentence gives the phrase away, or would hold of other things too."""
        grammar = self._grammar
        before, after = claim.clean[: mention.start], claim.clean[mention.end :]
        if mention.is_number:
            return 0.0 if grammar.is_bound(claim.clean, mention) else self._worth_of_number(claim, mention)
        rest = f"{before} {after}"
        if self.gives_away(rest, mention) or grammar.is_one_of_several(claim.clean, mention):
            return 0.0
        shared = re.search(grammar.shared, grammar.plain(rest))
        if (
            mention.defined
            and mention.sort is Sort.TERM
            and not (shared and grammar.information(rest) < 2 * _RICH_CLUE)
        ):
            return (1.0 if mention.siblings else 0.7) * min(1.0, 0.2 + grammar.information(rest) / _RICH_CLUE)
        worth = (_LISTED if mention.siblings else _UNLISTED).get(mention.sort, 0.0)
        if mention.sort is Sort.TERM:
            if not mention.siblings:
                worth *= self.weight(mention, claim)
            # "X is found in cells" holds of X's siblings too, whatever the text says of them.
            thin = grammar.information(rest) < _RICH_CLUE or shared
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
        if mention.sort is Sort.PLACE and sum(each.sort is Sort.PLACE for each in claim.typed) > 1:
            worth *= 0.8
        return worth * grammar.prominence(claim.clean, mention)

    def _pinning(self, claim: Claim, mention: Mention) -> float:
        """ "Child labour is common in X" has other answers than the text's. A date or a name narrows them."""
        grammar = self._grammar
        rest = grammar.plain(claim.clean[: mention.start] + " " + claim.clean[mention.end :])
        if mention.sort is Sort.PERSON and self.weight(mention, claim):
            return 1.0
        if re.search(f"{grammar.events}|{grammar.unique}|{grammar.language.year}", rest):
            return 1.0
        others = [
            word for word in grammar.words(claim.clean) if not mention.start <= word.start < mention.end
        ]
        if any(word.tag is Tag.NAME for word in others):
            return 0.8 if mention.sort is Sort.PLACE else 1.0
        return 0.55 if grammar.roots(self.source.topic(claim) or "") & claim.roots else 0.35

    def _worth_of_number(self, claim: Claim, mention: Mention) -> float:
        grammar = self._grammar
        plain = grammar.plain(claim.clean)
        own, after = plain[len(claim.lead) :], plain[mention.end :]
        others = len(NUMBER.findall(own)) - mention.text[0].isdigit()
        if mention.sort is Sort.YEAR:
            worth = 0.85 if re.search(grammar.events, plain) else 0.72
            years = len(re.findall(r"\b\d{4}\b", own, re.ASCII))
            return (
                (0.45 if re.search(grammar.as_of, plain) else worth) * 0.7 ** max(0, years - 1) * 0.93**others
            )
        if re.match(grammar.trivial, after):
            return 0.3 * 0.85**others
        if re.match(DECADE, after):
            return 0.62 * 0.9**others
        if mention.text != mention.lemma:  # a count in words
            # The sentence may go on to list them, and two is the first guess.
            worth = 0.0 if re.search("分别| — ", after) else 0.35 if mention.lemma == "2" else 0.55
            return worth * 0.9**others
        memorable = len(re.sub(r"\D", "", mention.text).strip("0")) <= 2
        return (0.56 if memorable else 0.3) * 0.85**others
