"""Short passages of a text, and the terms in them that are worth a question."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from foilsmith.core.documents import Block, Document, count_words
from foilsmith.core.instruct import Continuation, InstructModel
from foilsmith.core.languages import Language
from foilsmith.core.questions import Evidence
from foilsmith.methods.prompts.local import SEPARATOR, LocalPrompts
from foilsmith.methods.retrieval.questions import word_stems
from foilsmith.methods.text.headings import subject_headings
from foilsmith.methods.text.sentences import split_sentences

MAX_KEY_WORDS = 5  # a small model cannot write fair rivals for a longer key
_ENOUGH_WORDS, _FEWEST_WORDS = 60, 12
_LONGEST_HEADING = 6  # words
_LOST = re.compile(r"\[(?:image|formula|chart|object|template)\b")  # what the reader could not carry over
_TERMS_A_PASSAGE, _TERMS_TOKENS = 3, 18
_ARTICLE = re.compile(r"^[^\W\d]{1,3}[ '’](?=\w{3})")  # or another short first word
_LABEL = re.compile(r"^\S+ \d+[a-z]?(?:[.:]? |$)")
_CODE = re.compile("`([^`]+)`")
_GLOSS = re.compile(r"\s+\([^()]*\)$|（[^（）]*）$")


class Sentence(NamedTuple):
    text: str
    block: Block


@dataclass(frozen=True, eq=False)
class Passage:
    number: int
    source: str
    sentences: tuple[Sentence, ...]

    @property
    def headings(self) -> tuple[str, ...]:
        return self.sentences[0].block.headings

    @property
    def text(self) -> str:
        """Under the document's title and its own heading. A long one is left out: stems would recite it."""
        subjects = _subjects(self.headings)
        short = [each for each in subjects[:1] + subjects[-1:] if count_words(each) <= _LONGEST_HEADING]
        return f"{': '.join(dict.fromkeys(short))}\n{' '.join(each.text for each in self.sentences)}".strip()

    def evidence(self, key: str, stem: str) -> Evidence:
        """The sentence that says most of the key, and then of the stem."""
        wanted = word_stems(key), word_stems(stem)
        best = max(self.sentences, key=lambda each: [len(own & word_stems(each.text)) for own in wanted])
        return Evidence(text=best.text, source=self.source, location=best.block.location)


class Term(NamedTuple):
    text: str
    passage: Passage
    place: int  # in the model's list, which starts with the most important


def short_passages(documents: Sequence[Document], language: Language) -> list[Passage]:
    runs = [(each.name, run) for each in documents for run in _runs(each.blocks, language)]
    kept = [(name, run) for name, run in runs if _words(run) >= _FEWEST_WORDS]
    return [Passage(number, name, tuple(run)) for number, (name, run) in enumerate(kept)]


def _subjects(headings: Sequence[str]) -> list[str]:
    """Without a label such as "§ 9" or "Article 587", which the model would ask for."""
    return list(filter(None, (_LABEL.sub("", each) for each in subject_headings(headings))))


def _words(run: Sequence[Sentence]) -> int:
    return sum(count_words(each.text) for each in run)


def _runs(blocks: Sequence[Block], language: Language) -> Iterator[list[Sentence]]:
    """Cut at headings, between paragraphs once there are enough words, and inside a long paragraph."""
    run: list[Sentence] = []
    for block in blocks:
        if run and (run[0].block.headings != block.headings or _words(run) >= _ENOUGH_WORDS):
            yield run
            run = []
        for text in split_sentences(block.text, language.code):
            if _words(run) >= 1.5 * _ENOUGH_WORDS:
                yield run
                run = []
            if not _LOST.search(text):
                run.append(Sentence(text, block))
    yield run


def tidy(option: str) -> str:
    """Without a gloss in brackets, which would set it apart from the other options."""
    text = _GLOSS.sub("", option.strip()).rstrip("。")
    return text.removesuffix(".") if text.count(".") == 1 else text


def listed(reply: Continuation) -> list[str]:
    """The items of a list that the model wrote, less one that was cut off."""
    items = reply.text.split(SEPARATOR.strip())[: None if reply.ended else -1]
    return list(dict.fromkeys(filter(None, map(tidy, items))))


def is_said(phrase: str, text: str) -> bool:
    """In any inflection, and with or without an article."""
    stems = word_stems(_ARTICLE.sub("", phrase))
    return stems <= word_stems(text) if stems else phrase in text


def key_terms(passages: Sequence[Passage], model: InstructModel, prompts: LocalPrompts) -> list[Term]:
    replies = model.write([prompts.terms(each.text) for each in passages], _TERMS_TOKENS, "\n")
    terms = []
    for passage, reply in zip(passages, replies, strict=True):
        short = [text for text in listed(reply) if count_words(text) <= MAX_KEY_WORDS]
        said = [text for text in short if is_said(text, passage.text)]
        terms += [Term(text, passage, place) for place, text in enumerate(said[:_TERMS_A_PASSAGE])]
    return terms


class Vocabulary:
    """How a whole text uses a phrase."""

    def __init__(self, documents: Sequence[Document]) -> None:
        blocks = [block for document in documents for block in document.blocks]
        self._text = "\n".join(block.text for block in blocks).casefold()
        marked = (
            text
            for block in blocks
            for text in (*block.emphasised, *_subjects(block.headings), *_CODE.findall(block.markup))
        )
        short = (text for text in marked if count_words(text) <= MAX_KEY_WORDS)
        self.marked = sorted({tidy(text).rstrip(":") for text in short} - {""})
        self._marked = {text.casefold() for text in self.marked}

    def _forms(self, phrase: str) -> list[str]:
        return [phrase.casefold(), _ARTICLE.sub("", phrase.casefold())]

    def count(self, phrase: str) -> int:
        return max(map(self._text.count, self._forms(phrase)))

    def is_marked(self, phrase: str) -> bool:
        """As a heading, by emphasis or as code."""
        return not self._marked.isdisjoint(self._forms(phrase))

    def importance(self, term: Term, siblings: int) -> float:
        """A term that recurs is taught, but one on every line is the text's subject, and too easy a key."""
        count = self.count(term.text)
        recurrence = min(math.log2(1 + count), 2) - max(0, math.log2((1 + count) / 16))
        return recurrence / 2 + self.is_marked(term.text) - term.place / 2 + min(siblings, 3) / 3
