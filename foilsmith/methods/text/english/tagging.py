"""Parts of speech, and the noun phrases that they form."""

import re
from dataclasses import dataclass
from itertools import pairwise

from textblob._text import find_tags
from textblob.en import lexicon

from foilsmith.methods.text.english.words import (
    AUXILIARIES,
    DETERMINERS,
    FUNCTION_WORDS,
    PREPOSITIONS,
    WORD,
    is_plural,
    parts_of_speech,
    verb_lemma,
    word_set,
)

_TOKEN = re.compile(rf"{WORD.pattern}|\S")
FINITE = ("VBZ", "VBP", "VBD", "MD")
_NAME_LINKS = word_set("of van von de da del der la le bin")


@dataclass
class Token:
    text: str
    start: int
    tag: str  # Penn Treebank

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def lower(self) -> str:
        return self.text.lower()

    @property
    def is_noun(self) -> bool:
        return self.tag.startswith("NN")

    @property
    def is_content(self) -> bool:
        return self.text[0].isalnum() and (self.lower not in FUNCTION_WORDS or self.tag == "NNP")


def tag(sentence: str, names: frozenset[str] = frozenset()) -> list[Token]:
    """`names` are the words that keep their capital when they do not start a sentence."""
    spans = list(_TOKEN.finditer(sentence))
    texts = [span.group() for span in spans]
    for index, text in enumerate(texts):
        opens = index == 0 or texts[index - 1] == ":"
        unknown = not parts_of_speech(text) and text.lower() not in FUNCTION_WORDS
        forename = unknown and "".join(texts[index + 1 : index + 2]).istitle()
        if opens and not forename and text not in names and text[1:] == text[1:].lower():
            texts[index] = text.lower()
    tagged = find_tags(texts, lexicon=lexicon, morphology=lexicon.morphology, context=lexicon.context)
    tokens = [
        Token(span.group(), span.start(), found) for span, (_, found) in zip(spans, tagged, strict=True)
    ]
    for token, text in zip(tokens, texts, strict=True):
        _respect_dictionary(token, capitalised=text[0].isupper())
    _find_missing_verb(tokens)
    return tokens


def _noun_tag(token: Token) -> str:
    return "NNS" if is_plural(token.lower) else "NN"


def _respect_dictionary(token: Token, capitalised: bool) -> None:
    """The tagger learnt from newspapers, and guesses wildly at technical words."""
    possible = parts_of_speech(token.text)
    if not token.text[0].isalnum():
        token.tag = token.text
    elif capitalised and (token.start > 0 or token.lower not in FUNCTION_WORDS):
        token.tag = "NNP"
    elif token.lower in AUXILIARIES and token.lower not in ("be", "been", "being"):
        token.tag = "VBD" if token.lower in ("was", "were", "had", "did") else "MD"
    elif token.lower in FUNCTION_WORDS:
        token.tag = "IN" if token.is_noun or token.tag.startswith("JJ") else token.tag
    elif token.tag.startswith("VB") and "VERB" not in possible and not token.lower.endswith(("ed", "ing")):
        token.tag = "JJ" if possible == {"ADJ"} else _noun_tag(token)
    elif token.tag in ("NNP", "NNPS", "FW") or (token.tag[:2] in ("JJ", "RB") and possible == {"NOUN"}):
        token.tag = _noun_tag(token)
    elif token.is_noun and possible == {"VERB"} and not token.lower.endswith("ing"):
        token.tag = _verb_tag(token)
    elif possible == {"ADV"}:
        token.tag = "RB"
    elif token.is_noun and possible == {"ADJ"}:
        token.tag = "JJ"


def _verb_tag(token: Token) -> str:
    if token.lower == verb_lemma(token.text):
        return "VBP"
    return "VBZ" if token.lower.endswith("s") else "VBD"


def _could_be_verb_after(subject: Token, token: Token) -> bool:
    if not token.text.islower() or verb_lemma(token.text) is None or token.lower.endswith("ing"):
        return False
    return (subject.is_noun or subject.tag == "VBG") and _verb_tag(token) != (
        "VBZ" if is_plural(subject.text) else "VBP"
    )


def _find_missing_verb(tokens: list[Token]) -> None:
    """A full sentence has a finite verb: "the nucleus houses DNA" is not three nouns."""
    if not tokens or tokens[-1].text != "." or any(token.tag in FINITE for token in tokens):
        return
    for subject, token in pairwise(token for token in tokens[:-2] if token.tag != "RB"):
        if _could_be_verb_after(subject, token):
            token.tag = _verb_tag(token)
            return


def _continues_phrase(tokens: list[Token], index: int, started: bool) -> bool:
    token = tokens[index]
    if not token.is_content:
        return False
    if token.is_noun:
        return True
    before = tokens[index - 1] if index else Token("the", 0, "DT")
    after = tokens[index + 1] if index + 1 < len(tokens) else Token(".", 0, ".")
    if token.tag.startswith("JJ"):
        return not (started and before.tag in ("NN", "NNS")) or (after.is_noun and before.tag == "NN")
    if token.tag in ("VBG", "VBN", "VBD"):
        introduced = before.lower in DETERMINERS - {"that"} or before.lower in ("called", "termed", "as")
        if introduced or (started and before.tag.startswith("JJ")):
            return True
        if token.tag == "VBG":  # a gerund heads its phrase when no object follows
            ends = after.text in ".,;:" or after.tag in FINITE
            return ends and (before.tag == "NN" or before.lower in PREPOSITIONS or before.tag == "VBN")
        return before.lower in PREPOSITIONS and before.lower != "to" and after.is_noun
    return False


def noun_phrases(tokens: list[Token]) -> list[tuple[int, int]]:
    """Runs of modifiers and nouns, without their determiner, as ranges of tokens."""
    phrases: list[tuple[int, int]] = []
    index = 0
    while index < len(tokens):
        first = index
        while index < len(tokens) and _continues_phrase(tokens, index, index > first):
            index += 1
            if tokens[index - 1].tag == "NNS":
                break
            if _links_name(tokens, index):
                index += 1
        last = index
        while last > first and not _can_head(tokens, last - 1):
            last -= 1
        if last > first:
            phrases.append((first, last))
        index = max(index, first + 1)
    return phrases


def _can_head(tokens: list[Token], index: int) -> bool:
    token = tokens[index]
    if token.is_noun or token.tag == "VBG":
        return True
    # "Stimulus generalization is" and "a chemical that" end in nouns, whatever the tagger thought.
    possible = parts_of_speech(token.text)
    followed_by_verb = index + 1 < len(tokens) and tokens[index + 1].tag in FINITE
    return followed_by_verb and ("NOUN" in possible or not possible)


def _links_name(tokens: list[Token], index: int) -> bool:
    return (
        index + 1 < len(tokens)
        and tokens[index].text in _NAME_LINKS
        and all(tokens[side].tag == "NNP" and tokens[side].text.istitle() for side in (index - 1, index + 1))
    )


def is_noun_phrase(tokens: list[Token]) -> bool:
    """Has no verb of its own outside a relative clause."""
    for token in tokens:
        if token.lower in ("that", "which", "who", "when", "where", "whose", "whereby"):
            return True
        if token.tag in FINITE and token.tag != "VBD":
            return False
    return bool(tokens)
