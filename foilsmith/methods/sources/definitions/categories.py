"""What sort of thing each term is, read from a masked language model's guesses."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from foilsmith.core.protocols import MASK, Filler
from foilsmith.methods.text.english.mentions import Role
from foilsmith.methods.text.english.terms import Term
from foilsmith.methods.text.english.words import capitalise, singular

_CONTEXT_WORDS = 30
_GUESSES = 60
_ACTOR_ODDS = 4


@dataclass(frozen=True)
class Category:
    labels: dict[str, float]  # "organelle", "structure", ... with their probabilities
    is_person: bool
    is_woman: bool

    def likeness(self, other: "Category") -> float:
        """From 0 to 1: the Bhattacharyya coefficient of the two sets of guesses."""
        shared = self.labels.keys() & other.labels.keys()
        return math.fsum(math.sqrt(self.labels[label] * other.labels[label]) for label in shared)


def _context(term: Term) -> str:
    use = term.best_use
    before = use.sentence.clean[: use.mention.start].split()[-_CONTEXT_WORDS // 2 :]
    after = use.sentence.clean[use.mention.start :].split()[: _CONTEXT_WORDS - len(before)]
    return " ".join(before + after).rstrip(".,;:") + "."


def categorise(terms: Sequence[Term], filler: Filler) -> dict[Term, Category]:
    names = [term for term in terms if term.is_name]
    pronouns = filler.fill(
        [f"{_context(term)} {term.text} is known for {MASK} history." for term in names], top=10
    )
    people = {
        term: guesses.get("her", 0) > guesses.get("his", 0)
        for term, guesses in zip(names, pronouns, strict=True)
        if (guesses.get("his", 0) + guesses.get("her", 0)) * (_ACTOR_ODDS if _acts(term) else 1)
        > guesses.get("its", 0) + guesses.get("their", 0)
    }
    probes = [_probe(term, term in people) for term in terms]
    categories = {}
    for term, guesses in zip(terms, filler.fill(probes, top=_GUESSES), strict=True):
        labels: dict[str, float] = defaultdict(float)
        for word, probability in guesses.items():
            labels[singular(word)] += probability / sum(guesses.values())
        categories[term] = Category(dict(labels), term in people, people.get(term, False))
    return categories


def _acts(term: Term) -> bool:
    """A name that the model has never met is more likely a person's if it does things, with no "the"."""
    return term.takes("") and any(
        use.mention.role is Role.SUBJECT and use.sentence.is_past for use in term.uses
    )


def _probe(term: Term, is_person: bool) -> str:
    if term.is_name and not is_person:  # the other wording takes a place for whatever happened there
        return f"{_context(term)} {capitalise(_with_article(term))} is the name of a {MASK}."
    return f"{_context(term)} {capitalise(_with_article(term))} and similar {MASK} are studied here."


def _with_article(term: Term) -> str:
    bare = term.best_use.mention.plural or term.takes("")
    return term.text if bare else f"the {term.text}"
