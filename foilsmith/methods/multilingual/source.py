"""A text cut into claims by its language's analyser, and searchable in any inflection."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from foilsmith.core.documents import Block, Document
from foilsmith.core.protocols import Embedder
from foilsmith.methods.multilingual.grammar import Grammar
from foilsmith.methods.multilingual.subjects import Subjects
from foilsmith.methods.multilingual.words import Mention
from foilsmith.methods.text.english.sentences import EnglishSentence
from foilsmith.methods.text.index import Span, TextIndex
from foilsmith.methods.text.sentences import Sentence, split_sentences

MIN_WORDS, MAX_WORDS = 4, 36
_MAX_WITH_LEAD = 42


@dataclass(eq=False)
class Claim(EnglishSentence):
    grammar: Grammar = field(repr=False)
    stands_alone: bool = False
    lead: str = ""  # the claim before it, with which `clean` opens, where that makes it stand alone

    @cached_property
    def typed(self) -> list[Mention]:
        return [each for each in self.grammar.mentions(self.clean) if each.start >= len(self.lead)]

    @cached_property
    def roots(self) -> frozenset[str]:
        return self.grammar.roots(self.clean)

    @cached_property
    def in_context(self) -> str:
        return self.clean

    @cached_property
    def context_roots(self) -> frozenset[str]:
        return self.roots

    @cached_property
    def years(self) -> list[int]:
        found = re.finditer(self.grammar.language.year, self.grammar.plain(self.clean))
        return [int(year[0]) for year in found if year[0].isdecimal()]

    @cached_property
    def length(self) -> float:
        return self.grammar.length(self.clean)


class AnalysedSource(TextIndex[Sentence]):
    def __init__(self, documents: Sequence[Document], embedder: Embedder, grammar: Grammar) -> None:
        super().__init__([], grammar.language.primary, embedder)
        self.grammar = grammar
        self.claims: list[Claim] = []
        for document in documents:
            for block in document.blocks:
                self._read(block, document.name)
        self.sentences = self.claims
        self.topic = Subjects(self.claims, grammar, embedder).of

    def _read(self, block: Block, source: str) -> None:
        grammar, previous = self.grammar, None

        def add(text: str, cited: str, clean: str, alone: bool, before: Claim | None = None) -> Claim:
            lead = before.clean + grammar.joiner if before else ""
            cut = clean != lead + grammar.tidy(text)
            claim = Claim(
                len(self.claims),
                text,
                cited,
                block,
                source,
                clean,
                cut,
                before,
                frozenset(),
                grammar,
                alone,
                lead,
            )
            self.claims.append(claim)
            return claim

        for text, start in self._sentences(block.text):
            wordings = [
                each for each in grammar.claims(text) if MIN_WORDS <= grammar.length(each) <= MAX_WORDS
            ]
            alone = [add(text, text, each, True) for each in wordings if not grammar.why_dependent(each)]
            if not alone and previous:
                lead, cited = previous[0].clean + grammar.joiner, block.text[previous[1] : start + len(text)]
                for each in wordings:
                    if grammar.length(lead + each) <= _MAX_WITH_LEAD and grammar.follows_on(each, lead):
                        add(text, cited, lead + each, True, previous[0])
            # The whole sentence is kept even so, for it may show that an option is right.
            if all(claim.extracted for claim in alone) and (whole := grammar.tidy(text)):
                add(text, text, whole, False)
            previous = (alone[0], start) if alone and not alone[0].extracted else None

    def _sentences(self, text: str) -> Iterator[tuple[str, int]]:
        start = 0
        for sentence in split_sentences(text, self.grammar.language.code):
            start = text.index(sentence, start)
            yield sentence, start

    def locate(self, phrase: str, text: str) -> list[Span]:
        return self.grammar.locate(phrase, text)

    def roots(self, text: str) -> frozenset[str]:
        return self.grammar.roots(text)

    @cached_property
    def _by_unit(self) -> dict[str, set[int]]:
        postings = defaultdict(set)
        for claim in self.claims:
            for unit in self._units(claim.text):
                postings[unit].add(claim.index)
        return postings

    def _units(self, text: str) -> Sequence[str]:
        """Without spaces, a phrase may be cut into other words in a sentence than on its own."""
        return self.grammar.lemmas(text) if self.grammar.joiner else self.grammar.plain(text)

    def naming(self, *phrases: str) -> list[Sentence]:
        postings = [self._by_unit.get(unit, set()) for phrase in phrases for unit in self._units(phrase)]
        candidates = (self.claims[index] for index in sorted(set.intersection(*postings or [set()])))
        return [claim for claim in candidates if all(self.locate(phrase, claim.text) for phrase in phrases)]
