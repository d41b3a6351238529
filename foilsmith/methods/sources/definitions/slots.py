"""A phrase in its sentence, and how good a question it would make."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

from foilsmith.core.questions import BLANK
from foilsmith.methods.sources.definitions.context import YEAR
from foilsmith.methods.sources.drafting.builder import Draft
from foilsmith.methods.text.english.mentions import Mention, Role
from foilsmith.methods.text.english.sentences import EnglishSentence
from foilsmith.methods.text.english.terms import Term
from foilsmith.methods.text.english.words import capitalise, indefinite_article, information, roots, words

# A clue that says less fits several answers. A plain claim must say more than a definition.
_DEFINITION_INFORMATION = 5.0
_CLAIM_INFORMATION = 8.5
_SHORT_TEXT_INFORMATION = 4.3
_DETAILED = 15
_ROLE_SCORES = {Role.DEFINED: 1.0, Role.NAMED: 0.95, Role.APPOSED: 0.7, Role.SUBJECT: 0.6, Role.OTHER: 0.35}

_ONE_AMONG_OTHERS = re.compile(
    r"(?:,| is| are)(?: an?| one of the)? (?:\w+ )?(?:component|part|source|ingredient|cause|"
    r"product|member|feature|aspect|factor|requirement|indicator)s? (?:of|in|for) "
)
_MAYBE = re.compile(r"\b(?:may|might|could|should|seems?|perhaps|probably)\b")
_HEDGED = re.compile(
    rf"{_MAYBE.pattern}|\b(?:possibly|appears? to|tends? to|likely|must|will|not|never|no|cannot|\w+n['’]t)\b"
)
_VAGUE = re.compile(
    r"\b(?:important|essential|crucial|vital|critical|useful|interesting|common|popular|famous|controversial|"
    r"unique|significant|special|influential|"
    r"familiar|somewhat|diverse|great|good|remarkabl[ey]|complicated|"
    r"difficult|[Ee]xamples?|vague|potential (?!energy)|roles?|"
    r"one of the (?:most|\w+est)|one (?:type|kind|form|way)|(?:well|best)-known)\b"
)
# "X is a difficult concept" has the shape of a definition, and defines nothing.
_OPINION = re.compile(rf" (?:is|are) (?:an? |the )?(?:\w+ly |very )?{_VAGUE.pattern}")
UNSPECIFIC = re.compile(r"\b(?:many|various|variety|several|different|vary|varies|differs?|some|can|other)\b")


@dataclass(frozen=True, eq=False)
class Slot(Draft):
    sentence: EnglishSentence
    mention: Mention
    term: Term | None = None  # none for a year or a plain word

    @property
    def concept(self) -> str:
        return self.mention.key

    @property
    def defines(self) -> bool:
        return self.mention.role >= Role.NAMED

    @property
    def is_taught(self) -> bool:
        if self.term is None or self.term.is_name:
            return bool(YEAR.search(self.sentence.clean))
        return self.term.explained

    @cached_property
    def information(self) -> float:
        return information(self.clue.replace(BLANK, ""))

    @property
    def ends_sentence(self) -> bool:
        return not words(self.sentence.clean[self.mention.end :])

    @property
    def takes_any_article(self) -> bool:
        """Whether the sentence survives a change of article: true of "X is a ..." and "... is called X."."""
        return self.mention.role is Role.DEFINED or (self.mention.role is Role.NAMED and self.ends_sentence)

    @property
    def shareable(self) -> bool:
        """A thin claim, such as "X is implicated in cancer", may hold of X's siblings too."""
        if self.term is None or self.term.is_name or self.mention.role is Role.NAMED:
            return False
        if _ONE_AMONG_OTHERS.match(self.sentence.clean, self.mention.end):
            return True
        return self.mention.role <= Role.SUBJECT and self.information < _DETAILED

    def say(self, option: str, article: str | None = None) -> str:
        """The sentence with the option in the key's place, after another article if one is given."""
        before, after = self.sentence.clean[: self.mention.start], self.sentence.clean[self.mention.end :]
        if article is not None:
            before = re.sub(r"\b(?:[Aa]n?|[Tt]he) $", "", before) + (article and f"{article} ")
        before = re.sub(r"\b[Aa]n? $", indefinite_article(option) + " ", before)
        return capitalise(before + option + after)


def scored(slot: Slot, weight: float, short_text: bool) -> Slot:
    """`weight` is the key's. A score of 0 marks a clue too thin or too unsure to have one answer."""
    defines = slot.mention.role >= Role.APPOSED
    needed = _DEFINITION_INFORMATION if defines else _CLAIM_INFORMATION
    needed = _SHORT_TEXT_INFORMATION if short_text else needed
    vague = _VAGUE.search(slot.clue)
    if slot.information < (2 * needed if vague else needed) or (
        not defines and (vague or _HEDGED.search(slot.clue))
    ):
        return slot
    if re.search(r"\b(?:probably|perhaps|arguably|is an example of)\b", slot.clue):
        return slot
    if _OPINION.match(slot.sentence.clean, slot.mention.end):
        return slot
    loose = vague or (not defines and UNSPECIFIC.search(slot.clue))
    score = (
        _ROLE_SCORES[slot.mention.role]
        * (0.3 + 0.7 * min(weight, 1.1))
        * min(1.0, 0.5 + slot.information / 30)
        * min(1.0, 1.6 - len(words(slot.clue)) / 45)
        * (0.6 if loose else 1.0)
        * (0.5 if len(roots(slot.clue.replace(BLANK, ""))) < 4 else 1.0)
    )
    return replace(slot, score=score)


def is_plain_claim(slot: Slot) -> bool:
    """True or false on its face: no opinion, no maybe."""
    if _VAGUE.search(slot.clue) or _MAYBE.search(slot.clue):
        return slot.score > 0 and slot.mention.role >= Role.NAMED
    return slot.information >= _DEFINITION_INFORMATION
