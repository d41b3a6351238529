"""What every reader yields, and the tidying of text that they share."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

Script = Literal["sub", "sup"] | None

UNSPACED = "\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"  # Chinese and Japanese put no space between words
BULLET = re.compile(r"(?:[•◦▪▫■□●○‣⁃∙➢➤►▶✓✔❖\ue000-\uf8ff]\s*|[-–—*+·]\s+)")
LIST_LABEL = re.compile(r"\(?(?:\d{1,3}|[a-hA-H]|[ivx]{2,4})[.)]\s+")

_SCRIPTS = {
    "sub": dict(zip("0123456789+-−–=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎", strict=True)),
    "sup": dict(zip("0123456789+-−–=()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿ", strict=True)),
}
_RAISED_BY_CUSTOM = re.compile(r"st|nd|rd|th|er?|ème|re|TM|\W+|[ºª]")
# Only the ligatures: full compatibility normalisation would also turn 10⁶ into 106.
_PLAIN = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u2060\ufeff\ufffe\uffff\ud800-\udfff]"
)
_BREAK_IN_UNSPACED = re.compile(f"(?<=[{UNSPACED}])\n[ \t]*(?=[{UNSPACED}])")
UNSPACED_CHARACTER = re.compile(f"[{UNSPACED}]")
_SENTENCE_END = re.compile(r"[.!?。！？…][\"'”’»)\]」』）]*$")


@dataclass(frozen=True)
class Heading:
    level: int
    text: str


@dataclass(frozen=True)
class Passage:
    text: str
    place: str = ""  # "page 3", "slide 2", "line 40"; empty where paragraphs are simply counted
    emphasised: tuple[str, ...] = ()
    listed: bool = False  # an item of a list or a row of a table
    label: str = ""  # the item's typed number or letter, such as "a)"


Part = Heading | Passage


@dataclass(frozen=True)
class Reading:
    parts: list[Part]
    paged: bool = False  # whether places are worth citing even under a heading
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Run:
    """A stretch of text in one style."""

    text: str
    emphasised: bool = False
    script: Script = None


def tidy(text: str) -> str:
    text = _INVISIBLE.sub("", _BREAK_IN_UNSPACED.sub("", text)).translate(_PLAIN)
    return unicodedata.normalize("NFC", " ".join(text.split()))


def length_in_words(text: str) -> int:
    return len(text.split()) + len(UNSPACED_CHARACTER.findall(text)) // 2


def ends_sentence(text: str) -> bool:
    return _SENTENCE_END.search(text[-8:]) is not None


def scripted(text: str, script: Script) -> str:
    """Writes a subscript or superscript in plain text, so that 10⁶ never reads as 106."""
    core = text.strip()
    if script is None or not core:
        return text
    if all(character in _SCRIPTS[script] for character in core):
        return text.replace(core, "".join(_SCRIPTS[script][character] for character in core))
    if script == "sub" or _RAISED_BY_CUSTOM.fullmatch(core):
        return text
    return text.replace(core, f"^{core}" if core.isalnum() else f"^({core})")


def text_of(runs: Iterable[Run]) -> str:
    by_script = groupby(runs, key=lambda run: run.script)
    return tidy("".join(scripted("".join(run.text for run in group), script) for script, group in by_script))


def passage_of(runs: Sequence[Run], place: str = "", listed: bool = False) -> Passage:
    """Joins runs, and takes a typed bullet or item number off the front."""
    text = text_of(runs)
    marker = BULLET.match(text) or LIST_LABEL.match(text)
    label = ""
    if marker and not re.match(r"[A-H]\. ", text):  # "E. coli" is no item E
        text, listed = text[marker.end() :], True
        label = marker.group().strip() if marker.re is LIST_LABEL else ""
    # A passage that is emphasised throughout singles nothing out.
    emphasised = tuple(term for term in _emphasised(runs) if term in text and term != text.strip(" .,:;"))
    return Passage(text, place, emphasised, listed, label)


def row_of(cells: Sequence[Sequence[Run]], place: str = "") -> Passage:
    filled = [text for text in map(text_of, cells) if text]
    is_pair = len(cells) == len(filled) == 2
    text = f"{filled[0].rstrip(':')}: {filled[1]}" if is_pair else " | ".join(filled)
    return Passage(text, place, tuple(term for cell in cells for term in _emphasised(cell)), listed=True)


def _emphasised(runs: Sequence[Run]) -> list[str]:
    spans = (text_of(group) for marked, group in groupby(runs, key=lambda run: run.emphasised) if marked)
    terms = dict.fromkeys(span.strip(" .,:;") for span in spans)
    return [term for term in terms if any(map(str.isalpha, term))]


def numbered_places(unit: str, numbers: Sequence[int]) -> str:
    """Such as "page 2" or "pages 2, 5–9"."""
    spans = [
        [n for _, n in span] for _, span in groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0])
    ]
    listed = ", ".join(f"{span[0]}–{span[-1]}" if len(span) > 1 else str(span[0]) for span in spans)
    return f"{unit}{'s' if len(numbers) > 1 else ''} {listed}"
