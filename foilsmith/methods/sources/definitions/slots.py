"""A term in its sentence, and how good a question it would make."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from foilsmith.core.questions import BLANK
from foilsmith.methods.sources.drafting.builder import Draft
from foilsmith.methods.text.english.mentions import Mention, Role
from foilsmith.methods.text.english.sentences import EnglishSentence
from foilsmith.methods.text.english.terms import Term
from foilsmith.methods.text.english.words import capitalise, indefinite_article, information, words

_DETAILED = 15  # information
_ONE_AMONG_OTHERS = re.compile(
    r"(?:,| is| are)(?: an?| one of the)? (?:\w+ )?(?:component|part|source|cause|product|factor)s? "
    r"(?:of|in|for) "
)


@dataclass(frozen=True, eq=False)
class Slot(Draft):
    sentence: EnglishSentence
    mention: Mention
    term: Term

    @property
    def concept(self) -> str:
        return self.mention.key

    @property
    def spellings(self) -> Iterable[str]:
        return filter(None, map(self.term.form, (False, True)))

    @property
    def explains(self) -> bool:
        """Whether the sentence defines the term, if only in passing."""
        return self.mention.role >= Role.APPOSED

    @cached_property
    def information(self) -> float:
        return information(self.clue.replace(BLANK, ""))

    @property
    def takes_any_article(self) -> bool:
        """Whether the sentence survives a change of article: true of "X is a ..." and "... is called X."."""
        is_last = not words(self.sentence.clean[self.mention.end :])
        return self.mention.role is Role.DEFINED or (self.mention.role is Role.NAMED and is_last)

    @property
    def shareable(self) -> bool:
        """A thin claim, such as "X is implicated in cancer", may hold of X's siblings too."""
        if self.mention.role is Role.NAMED:
            return False
        if _ONE_AMONG_OTHERS.match(self.sentence.clean, self.mention.end):
            return True
        return not self.explains and self.information < _DETAILED

    def say(self, option: str, article: str | None = None) -> str:
        """The sentence with the option in the key's place, after another article if one is given."""
        before, after = self.sentence.clean[: self.mention.start], self.sentence.clean[self.mention.end :]
        if article is not None:
            before = re.sub(r"\b(?:[Aa]n?|[Tt]he) $", "", before) + (article and f"{article} ")
        before = re.sub(r"\b[Aa]n? $", indefinite_article(option) + " ", before)
        return capitalise(before + option + after)
