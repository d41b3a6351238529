"""The sentences of a text that can carry a grammar exercise, and the words in them worth asking for."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import regex

from foilsmith.core.documents import Document
from foilsmith.core.errors import InputError
from foilsmith.core.questions import Evidence
from foilsmith.methods.morphology.choosing import Blank, hosts, plain_tokens
from foilsmith.methods.morphology.model import Morphology
from foilsmith.methods.morphology.spelling import MARKS, WORD, fold, letters, main_script, tokens
from foilsmith.methods.text.sentences import split_sentences

_MIN_WORDS, _EASY_WORDS, _MAX_WORDS = 4, 12, 24
_MIN_KNOWN_SHARE = 0.5  # below it the sentence is in another language, or badly scanned
_MIN_LETTERS = 3
_UNATTESTED = 0.3  # of ease, for each such word
_WHOLE = regex.compile(r"[^\p{Ll}\p{Term}][^_\[\]]*\p{Sentence_Terminal}[»”\"]?")
_UNTIDY = regex.compile(r"\s[.,]|\.\.")
_AT_INITIAL = regex.compile(r"(?:^|[\s.])\X\.$")
_PAIRS = (("(", ")"), ("«", "»"), ("“", "”"))
_FREE_BEFORE, _FREE_AFTER = regex.compile(r"(?:^|\s)$"), regex.compile(r"\s|\p{Term}")


@dataclass(frozen=True, eq=False)
class Carrier:
    index: int
    id: str
    evidence: Evidence
    headings: tuple[str, ...]
    ease: float  # 0 for a short sentence of attested words, and less for others
    about: frozenset[str]  # the plain words of the sentence and its headings

    def names(self, keyword: str) -> bool:
        """Word for word, which also finds a keyword in another script."""
        wanted = " ".join(tokens(keyword))
        texts = (" ".join(tokens(text)) for text in (self.evidence.text, *self.headings))
        return bool(wanted) and any(f" {wanted} " in f" {text} " for text in texts)

    def blanks(self, model: Morphology) -> Iterator[Blank]:
        text = self.evidence.text
        counts = Counter(plain_tokens(model, text))
        for match in WORD.finditer(text):
            blank, word = Blank(text[: match.start()], match[0], text[match.end() :]), fold(match[0])
            if (
                counts[word] == 1  # none if it has a sandhi letter, which few distractors could match
                and len(letters(word)) >= _MIN_LETTERS
                and not (blank.before and blank.key[0].isupper())  # a name
                and _FREE_BEFORE.search(blank.before)
                and _FREE_AFTER.match(blank.after)
                and letters(word)[-1] not in model.lexicon.sandhi.bound
                and not hosts(model, word, model.relatives(word))
            ):
                yield blank


def _reads_well(model: Morphology, text: str) -> bool:
    words = [word for word in plain_tokens(model, text) if word not in MARKS]
    return (
        _MIN_WORDS <= len(words) <= _MAX_WORDS
        and sum(word in model.numbers for word in words) >= _MIN_KNOWN_SHARE * len(WORD.findall(text))
        and bool(_WHOLE.fullmatch(text))
        and not _UNTIDY.search(text)
        and all(text.count(opening) == text.count(closing) for opening, closing in _PAIRS)
        and text.count('"') % 2 == 0
    )


def _ease(model: Morphology, text: str) -> float:
    """An unattested word is rare or misspelt."""
    words = [model.plain(word) for word in WORD.findall(text)]
    return -_UNATTESTED * sum(word not in model.numbers for word in words) - max(
        0, len(words) / _EASY_WORDS - 1
    )


def _sentences(language: str, paragraph: str) -> Iterator[str]:
    """Without those on either side of a doubtful cut, which is one at an initial or before a small letter."""
    pieces = list(split_sentences(paragraph, language))
    cuts = [
        bool(_AT_INITIAL.search(one)) or other[:1].islower() for one, other in pairwise(["", *pieces, ""])
    ]
    for piece, (before, after) in zip(pieces, pairwise(cuts), strict=True):
        if not (before or after):
            yield piece


def require_documents_in_script(model: Morphology, documents: Sequence[Document]) -> None:
    script = model.lexicon.script
    for document in documents:
        found = main_script(token for block in document.blocks for token in tokens(block.text))
        if found not in (script, ""):
            raise InputError(
                f"{document.name} is in {found} script, and this model knows only words in {script} script."
            )


def find_carriers(model: Morphology, documents: Sequence[Document]) -> list[Carrier]:
    """In reading order, and each wording once."""
    carriers: dict[str, Carrier] = {}
    for document in documents:
        for block in document.blocks:
            for text in _sentences(model.lexicon.language, block.text):
                if text not in carriers and _reads_well(model, text):
                    carriers[text] = Carrier(
                        len(carriers),
                        hashlib.sha256(text.encode()).hexdigest()[:12],
                        Evidence(text=text, source=document.name, location=block.location),
                        block.headings,
                        _ease(model, text),
                        frozenset(plain_tokens(model, " ".join((text, *block.headings)))),
                    )
    return list(carriers.values())
