"""The terms that a text teaches, ranked by count times rarity and by whether the text defines them."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from foilsmith.methods.text.english.mentions import LABEL, Mention, Role
from foilsmith.methods.text.english.sentences import EnglishSentence
from foilsmith.methods.text.english.words import (
    content_words,
    is_plural,
    parts_of_speech,
    phrase_key,
    plural,
    rarity,
    singular,
    word_set,
    words,
)

MAX_TERM_WORDS = 4
# Nouns that organise any text, whatever it teaches.
_EMPTY_NOUNS = word_set(
    "example result reason way goal purpose thing part type kind "
    "form number amount fact idea question answer "
    "problem issue point case difference advantage disadvantage benefit use role aspect feature factor step "
    "term word name people person individual researcher scientist student author study time year day place "
    "lot variety majority range series set area outcome consequence finding exception importance key one "
    "characteristic component function process structure approach method activity change level piece "
    "research something evidence analogy situation"
)


@dataclass(frozen=True)
class Use:
    sentence: EnglishSentence
    mention: Mention


@dataclass(eq=False)
class Term:
    key: str
    uses: list[Use] = field(default_factory=list)
    highlighted: bool = False  # in a heading, or in bold or italics

    @cached_property
    def best_use(self) -> Use:
        return max(self.uses, key=lambda use: (use.mention.role, use.sentence.stands_alone))

    @cached_property
    def text(self) -> str:
        return self.form(self.best_use.mention.plural) or self.best_use.mention.text

    @property
    def head(self) -> str:
        return self.key.partition(" of ")[0].split()[-1]

    @cached_property
    def is_name(self) -> bool:
        return 2 * sum(use.mention.is_name for use in self.uses) > len(self.uses)

    @cached_property
    def is_acronym(self) -> bool:
        return bool(re.fullmatch(r"[a-z]?[A-Z][A-Z\d₀-₉⁺+/-]+s?", self.text))

    @cached_property
    def is_adjective(self) -> bool:
        known = parts_of_speech(self.head)
        looks = "NOUN" not in known and ("ADJ" in known or self.head.endswith(("ic", "ous", "ploid")))
        return looks and not self.is_name and not self.countable

    @property
    def technical(self) -> bool:
        return max(map(rarity, content_words(self.key))) >= 2.6 and not re.search(r"-\w+ed ", self.key)

    @property
    def defined(self) -> bool:
        return self.best_use.mention.role >= Role.NAMED

    @property
    def explained(self) -> bool:
        """Defined, if only in passing."""
        return self.best_use.mention.role >= Role.APPOSED

    @property
    def established(self) -> bool:
        """A phrase that a student would know for a term, as against "extra electrons"."""
        role = self.best_use.mention.role
        needed = (1 if self.technical else 2) if role is Role.SUBJECT else 3
        described_in_passing = re.match(r"\S+ed ", self.key)  # "separated chromosomes"
        return (
            role >= Role.APPOSED
            or self.highlighted
            or (len({use.sentence.text for use in self.uses}) >= needed and not described_in_passing)
        )

    @cached_property
    def determiners(self) -> Counter[str]:
        """What stands before the singular; this tells "osmosis" from "a vacuole" and "the nucleus"."""
        return Counter(
            "a" if use.mention.determiner == "an" else use.mention.determiner
            for use in self.uses
            if not use.mention.plural and use.mention.determiner != LABEL
        )

    @cached_property
    def countable(self) -> bool:
        counted = self.determiners["a"] + sum(use.mention.plural for use in self.uses)
        return counted > self.determiners[""] / 3

    def takes(self, determiner: str) -> bool:
        """Whether the singular reads well after this determiner."""
        bare = self.determiners[""]
        if not determiner:
            return bare > 0 and 3 * bare >= self.determiners.total()
        if determiner in ("a", "an"):
            return self.countable or (not bare and not self.is_name)
        return self.countable or self.determiners.total() > 2 * bare

    @cached_property
    def one_of_many(self) -> bool:
        """Whether "the" before it asks which one: true of "the server", not of "the hypothalamus"."""
        return 4 * (self.determiners["a"] + sum(use.mention.plural for use in self.uses)) >= len(self.uses)

    def form(self, in_plural: bool) -> str | None:
        """As the text writes it, or by rule where that is safe."""
        written = Counter(use.mention.text for use in self.uses if use.mention.plural == in_plural)
        if written:
            return written.most_common(1)[0][0]
        other = self.uses[0].mention.text
        if self.is_name or " of " in other or not other[-1].islower():
            return None
        start, space, last = other.rpartition(" ")
        if in_plural:
            changed = plural(last) if self.determiners["a"] else None
        else:
            changed = singular(last) if last.islower() and last.endswith("s") and is_plural(last) else None
        return start + space + changed if changed else None

    @cached_property
    def weight(self) -> float:
        """How surely the text teaches this term: about 1 for a glossary entry, 0.2 for a passing noun."""
        parts = content_words(self.key)
        unusual = min(1.0, (max(map(rarity, parts)) + 0.6 * (len(parts) > 1)) / 3.5)
        frequent = min(1.0, math.log(len({use.sentence.text for use in self.uses})) / math.log(6))
        roles = {use.mention.role for use in self.uses}
        explained = (
            1.0
            if Role.NAMED in roles
            else 0.85
            if self.defined
            else 0.5
            if Role.APPOSED in roles
            else 0.35 * (Role.SUBJECT in roles)
        )
        return (0.35 + 0.65 * unusual) * (0.15 + 0.4 * frequent + 0.55 * explained + 0.25 * self.highlighted)


def _is_candidate(term: Term) -> bool:
    parts = content_words(term.key)
    if not parts or len(words(term.key)) > MAX_TERM_WORDS or len(term.key) < 2 or parts[0][0].isdigit():
        return False
    return term.key not in _EMPTY_NOUNS


def heading_terms(heading: str) -> list[str]:
    return [phrase_key(phrase) for phrase in re.split(r",? and |, |: ", re.sub(r"^[\d.]+ ", "", heading))]


def find_terms(sentences: Sequence[EnglishSentence]) -> list[Term]:
    """Best first."""
    highlighted = {
        key
        for block in {sentence.block for sentence in sentences}
        for span in (*block.headings, *block.emphasised)
        for key in heading_terms(span)
    }
    terms: dict[str, Term] = {}
    for sentence in sentences:
        for mention in sentence.mentions:
            key = mention.key
            terms.setdefault(key, Term(key, highlighted=key in highlighted)).uses.append(
                Use(sentence, mention)
            )
    return sorted(filter(_is_candidate, terms.values()), key=lambda term: -term.weight)
