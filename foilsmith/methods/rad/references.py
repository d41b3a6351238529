"""What an answerer is given to read. Nothing here knows which option is the key."""

import random
from collections.abc import Sequence
from itertools import islice, zip_longest

from foilsmith.core.answering import Choice
from foilsmith.core.questions import Evidence
from foilsmith.methods.rad.filler import filler
from foilsmith.methods.retrieval.analysis import terms
from foilsmith.methods.retrieval.library import Library
from foilsmith.methods.text.english.words import FUNCTION_WORDS
from foilsmith.methods.text.words import split_words

KEYWORDS = 3
_CANDIDATES = 30
_QUERY_CHARACTERS = 400  # of the stem and of the option; Lucene refuses a query of over 1,024 terms


def content_terms(text: str, language: str) -> dict[str, str]:
    """Each term, with the word that it came from."""
    words = (word for word in split_words(text) if word not in FUNCTION_WORDS)
    return {term: word for word in words for term in terms(word, language)}


def keywords(option: str, library: Library) -> dict[str, str]:
    """Of the option's terms that the source has, the rarest there, with their words."""
    found = content_terms(option, library.language)
    rarest = sorted(filter(library.frequency.get, found), key=library.frequency.__getitem__)
    return {term: found[term] for term in rarest[:KEYWORDS]}


def _for_option(stem: str, option: str, library: Library, in_context: bool) -> list[int]:
    chosen: list[int] = []
    words = keywords(option, library)
    context = f"{stem[-_QUERY_CHARACTERS:]} {option[:_QUERY_CHARACTERS]}" if in_context else ""
    hits = library.retriever.search([f"{word} {context}" for word in words.values()], _CANDIDATES)
    for term, positions in zip(words, hits, strict=True):
        chosen += [position for position in positions if term in library.terms[position]][:1]
    return chosen


def retrieve(stem: str, options: Sequence[str], library: Library, in_context: bool = True) -> list[Evidence]:
    """One sentence for each keyword of each option.

    The paper looks up the bare keyword. `in_context` takes the sentence with the keyword that best matches
    the stem and the option, and adds the two that best match the stem.
    Every option's first sentence comes before any option's second, so that shortening is fair to all.
    """
    rounds = zip_longest(*(_for_option(stem, option, library, in_context) for option in options))
    positions = [position for row in rounds for position in sorted(p for p in row if p is not None)]
    if in_context:
        positions = library.retriever.search([stem[-_QUERY_CHARACTERS:]], 2)[0] + positions
    return [library.sentences[position] for position in dict.fromkeys(positions)]


def unrelated(choice: Choice, references: Sequence[str], library: Library | None, language: str) -> list[str]:
    """As many sentences as the references, which share no content word with the question.

    They are drawn from the source, by a seed that is the question's text, and topped up with filler.
    """
    text = " ".join([choice.stem, *sorted(choice.options)])
    chance, asked = random.Random(text), content_terms(text, language).keys()
    drawn: list[str] = []
    if library:
        sentences = library.sentences
        order = chance.sample(range(len(sentences)), len(sentences))
        apart = (sentences[place].text for place in order if asked.isdisjoint(library.terms[place]))
        drawn += islice((sentence for sentence in apart if sentence not in references), len(references))
    spare = [sentence for sentence in filler(language) if asked.isdisjoint(terms(sentence, language))]
    return (drawn + chance.sample(spare, len(spare)))[: len(references)]
