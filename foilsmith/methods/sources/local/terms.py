"""The terms, names and numbers of a passage that are worth a question."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from foilsmith.core.documents import Document
from foilsmith.core.instruct import InstructModel
from foilsmith.core.repeats import answer_key
from foilsmith.methods.probes import Probe, read_probe
from foilsmith.methods.prompts.local import LocalPrompts, is_long, listed, tidy
from foilsmith.methods.retrieval.questions import word_stems
from foilsmith.methods.sources.local.passages import Passage, subjects
from foilsmith.methods.text.words import without_article

_LISTED, _EMPHASISED, _NUMBERS = 4, 3, 3  # the most of each from one passage
_LIST_TOKENS = 20
_CODE = re.compile("`([^`]+)`")


class Term(NamedTuple):
    text: str
    passage: Passage
    promise: float  # the log-odds that it gives a usable question


def is_number(key: str) -> bool:
    """A quantity or a date, but not a name with a digit in it, such as UTF-8."""
    return key.lstrip("$€£-−")[:1].isdigit()


def term_key(text: str) -> str:
    """The same for a term with and without its article, in any language."""
    return answer_key(without_article(text))


def is_said(phrase: str, text: str) -> bool:
    """In any inflection, and with or without an article."""
    stems = word_stems(without_article(phrase))
    if not set(re.findall(r"\d+", phrase)) <= set(re.findall(r"\d+", text)):
        return False
    return stems <= word_stems(text) if stems else phrase in text


def is_grounded(key: str, passage: str) -> bool:
    """The model writes "10 hours" for "ten hours", so only a unit is looked for, and the judge checks."""
    unit = re.sub(r"^[\d.,\s]+", "", key)
    return is_said(unit if unit and is_number(key) else key, passage)


def _subject(term: str) -> str:
    """Within one passage, "7 bits" and "7 binary digits" would give the same question."""
    return re.findall(r"\d[\d.,]*|$", term)[0] if is_number(term) else term_key(term)


def key_terms(passages: Sequence[Passage], model: InstructModel, prompts: LocalPrompts) -> list[Term]:
    """The most promising first."""
    asked = [ask(each.text) for each in passages for ask in (prompts.terms, prompts.numbers)]
    replies, found = iter(model.write(asked, _LIST_TOKENS, "\n")), []
    for passage in passages:
        emphasised = [tidy(text) for each in passage.sentences for text in each.block.emphasised]
        lists = (listed(next(replies)), _LISTED), (listed(next(replies)), _NUMBERS), (emphasised, _EMPHASISED)
        own: dict[str, str] = {}
        for texts, most in lists:
            said = (text for text in texts if text and not is_long(text) and is_grounded(text, passage.text))
            new = {_subject(text): text for text in said if _subject(text) not in own}
            own |= dict(list(new.items())[:most])
        found += [(text, passage) for text in own.values()]
    promises = read_probe(Probe.TERM, model, [prompts.question(each.text, text) for text, each in found])
    terms = [Term(*each, promise) for each, promise in zip(found, promises, strict=True)]
    return sorted(terms, key=lambda term: -term.promise)


class Vocabulary:
    """How a whole text uses a phrase."""

    def __init__(self, documents: Sequence[Document]) -> None:
        blocks = [block for document in documents for block in document.blocks]
        self._text = "\n".join(block.text for block in blocks).casefold()
        marked = (
            text
            for block in blocks
            for text in (*block.emphasised, *subjects(block.headings), *_CODE.findall(block.markup))
        )
        short = (text for text in marked if not is_long(text))
        self.marked = sorted({tidy(text) for text in short} - {""})
        self._marked = {text.casefold() for text in self.marked}

    def _forms(self, phrase: str) -> list[str]:
        return [phrase.casefold(), without_article(phrase.casefold())]

    def count(self, phrase: str) -> int:
        return max(map(self._text.count, self._forms(phrase)))

    def is_marked(self, phrase: str) -> bool:
        """As a heading, by emphasis or as code."""
        return not self._marked.isdisjoint(self._forms(phrase))
