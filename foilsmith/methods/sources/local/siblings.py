"""Which of a text's terms are of one sort, such as "goal conflict" and "cognitive conflict"."""

from collections.abc import Sequence

from foilsmith.core.documents import count_words
from foilsmith.core.protocols import Embedder
from foilsmith.methods.text.words import frequency, split_words

_COMMON = 5.5  # Zipf frequency; a shared article says nothing
_LIKE, _SYNONYM = 0.45, 0.92  # cosines with the key


def find_siblings(
    keys: Sequence[str], terms: Sequence[str], language: str, embedder: Embedder
) -> list[list[str]]:
    """For each key, the most alike first. Likeness of sense alone would give related terms of other sorts."""
    if not (keys and terms):
        return [[] for _ in keys]
    found = []
    for key, row in zip(keys, (embedder.embed(keys) @ embedder.embed(terms).T).tolist(), strict=True):
        alike = {
            term.casefold(): term
            for cosine, term in sorted(zip(row, terms, strict=True), reverse=True)
            if _LIKE < cosine < _SYNONYM and _built_alike(key, term, language)
        }
        found.append(list(alike.values()))
    return found


def _built_alike(key: str, term: str, language: str) -> bool:
    """As long, and with the same first or last word, or both acronyms, or both names of several words."""
    one, other = (list(split_words(text.replace("_", " "))) for text in (key, term))
    if count_words(key) != count_words(term) or set(one) <= set(other) or set(other) <= set(one):
        return False
    shared = one[-1] == other[-1] or (one[0] == other[0] and frequency(one[0], language) < _COMMON)
    acronyms = len(one[0]) > 1 and key.isupper() and term.isupper()
    return shared or acronyms or (" " in key and key.istitle() and term.istitle())
