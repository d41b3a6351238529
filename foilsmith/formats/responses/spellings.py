"""How a question's texts come back from other programs, which print them without their markup."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Iterable
from decimal import Decimal
from html import unescape
from typing import Generic, TypeVar

from foilsmith.core import markup
from foilsmith.core.questions import Question
from foilsmith.formats.questions.lms_html import HtmlWriter

Found = TypeVar("Found", bound=Hashable)

_TAG = re.compile(r"<[^>]*>")
_IMAGE = re.compile(r'<img [^>]*?alt="([^"]+)"[^>]*>')
# Spaces, the underscores that Moodle writes for italics, and the signs around a formula.
_IGNORED = re.compile(r"[\s_$\u200b\ufeff]+|\\[()\[\]]")
_TYPOGRAPHY = str.maketrans("‘’“”–—−", "''\"\"---")
_ENTITIES = str.maketrans("", "", "<>&")
_DECIMAL = re.compile(r"[-+]?\d{1,30}(?:\.\d{1,30})?")


def exact(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def loose(text: str) -> str:
    """Also without letter case, since Moodle prints bold text in capitals."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY)
    return _IGNORED.sub("", text).casefold() or text.strip()


def spellings(text: str, question: Question) -> list[str]:
    """As stored, as plain text, and as Moodle and Canvas reduce its HTML, with and without images."""
    if not (question.marked or question.images):
        return [text]
    html = HtmlWriter(question, address=lambda *_: "").text(text).replace("<br/>", " ")
    reduced = [unescape(_TAG.sub("", each)) for each in (_IMAGE.sub(r"[\1]", html), html)]
    return [text, markup.to_plain(text, question.marked), *reduced]


def stem_spellings(question: Question) -> list[str]:
    """An LMS has the passage as part of the stem."""
    stems = spellings(question.stem, question)
    passages = spellings(question.passage, question) if question.passage else []
    return stems + [f"{passage} {stem}" for passage, stem in zip(passages, stems, strict=False)]


class TextIndex(Generic[Found]):
    """Finds things by their texts: those spelt just so or, if there are none, those spelt much the same."""

    def __init__(self) -> None:
        self._exact: dict[str, list[Found]] = defaultdict(list)
        self.loose: dict[str, list[Found]] = defaultdict(list)

    def add(self, texts: Iterable[str], found: Found) -> None:
        texts = set(texts)
        for key in {*map(exact, texts)}:
            self._exact[key].append(found)
        # Canvas deletes the signs that HTML writes as entities.
        keys = {*map(loose, texts)}
        for key in {*keys, *(_as_number(key.translate(_ENTITIES)) for key in keys)}:
            self.loose[key].append(found)

    def find_exactly(self, text: str) -> list[Found]:
        return self._exact.get(exact(text), [])

    def find_loosely(self, text: str) -> list[Found]:
        key = loose(text)
        return self.loose.get(_as_number(key)) or self.loose.get(key, [])

    def find(self, text: str) -> list[Found]:
        return self.find_exactly(text) or self.find_loosely(text)


def _as_number(text: str) -> str:
    """A spreadsheet turns 0.50 into 0.5."""
    return f"{Decimal(text).normalize():f}" if _DECIMAL.fullmatch(text) else text
