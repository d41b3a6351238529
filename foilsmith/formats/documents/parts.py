"""What every reader yields, and the tidying of text that they share."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, zip_longest
from typing import Literal, TypeVar

from foilsmith.core.documents import HAN, BlockKind
from foilsmith.core.markup import (
    Code,
    CodeBlock,
    Formula,
    Node,
    Styled,
    media_mark,
    plain_of,
    script,
    with_formulas,
    write,
)
from foilsmith.core.markup.nodes import Nodes, nested

Script = Literal["sub", "sup"] | None

UNSPACED = f"\u3000-\u30ff{HAN}\uff00-\uffef"  # Chinese and Japanese put no space between words
BULLET = re.compile(r"(?:[•◦▪▫■□●○‣⁃∙➢➤►▶✓✔❖\ue000-\uf8ff]\s*|[-–—*+·]\s+)")
LIST_LABEL = re.compile(r"\(?(?:\d{1,3}|[a-hA-H]|[ivx]{2,4})[.)]\s+")

# Only the ligatures: full compatibility normalisation would also turn 10⁶ into 106.
_PLAIN = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_INVISIBLE = re.compile(
    "\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f\xad\u200b\u2060\ufeff\ufffe\uffff\ud800-\udfff]"
)
_BREAK_IN_UNSPACED = re.compile(f"(?<=[{UNSPACED}])\n[ \t]*(?=[{UNSPACED}])")
UNSPACED_CHARACTER = re.compile(f"[{UNSPACED}]")
MONOSPACED = re.compile(
    r"mono(?!type)|courier|consol|menlo|monaco|\bcode\b|nimbusmon|^(?:\w+\+)?(?:cm|sf)tt", re.I
)
_CODE_SIGN = re.compile(r"[#={}]|//|\w\(")
# An image before or after the sentences is no part of them.
_IMAGES_APART = re.compile(r"(?:^|(?<=[.!?:。！？]))(?: ?\[image(?:: [^\[\]]*)?\])++(?=$| ?[^\sa-z])")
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
    kind: BlockKind = "prose"
    markup: str = ""  # as in Block

    @property
    def is_words(self) -> bool:
        return self.kind in ("prose", "row")


Part = Heading | Passage
_SomePart = TypeVar("_SomePart", bound=Part)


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
    styles: tuple[str, ...] = ()  # as `core.markup` names them
    code: bool = False
    formula: Formula | None = None  # of which `text` is the plain form
    font: str = ""  # while a reader has yet to apply it, if it is a symbol font


def tidy(text: str) -> str:
    text = _INVISIBLE.sub("", _BREAK_IN_UNSPACED.sub("", text)).translate(_PLAIN)
    return unicodedata.normalize("NFC", " ".join(text.split()))


def length_in_words(text: str) -> int:
    return len(text.split()) + len(UNSPACED_CHARACTER.findall(text)) // 2


def ends_sentence(text: str) -> bool:
    return _SENTENCE_END.search(text[-8:]) is not None


def formula_run(formula: Formula | None) -> Run:
    """None is a formula that could not be read."""
    return Run(plain_of((formula,)), formula=formula) if formula else lost_run("formula")


def lost_run(kind: str, description: str = "") -> Run:
    """The mark of something that text cannot hold."""
    if re.search(r"\\|://|\.(?:png|jpe?g|gif)$", description, re.I):  # programs fill in the file's name
        description = ""
    return Run(media_mark(kind, re.sub(r"[\[\]]", "", description)[:300]))


def text_of(runs: Iterable[Run]) -> str:
    return tidy("".join(run.text for run in _unscripted(runs)))


def nodes_of(runs: Iterable[Run]) -> Nodes:
    """The same text with its formulas, code and emphasis."""
    pieces: list[tuple[tuple[str, ...], Node]] = []
    space = False
    looks = groupby(
        _unscripted(runs), key=lambda run: (run.styles, run.code, run.formula and (run.formula, id(run)))
    )
    for (styles, code, formula), group in looks:
        text = "".join(run.text for run in group)
        node = formula[0] if formula else tidy(text)
        if node and pieces and (space or text[:1].isspace()):
            pieces.append((tuple(style for style in styles if style in pieces[-1][0]), " "))
        if node:
            pieces.append((styles, Code(node) if code and isinstance(node, str) else node))
        space = text[-1:].isspace() or (space and not node)
    return nested(pieces)


def passage_of(runs: Sequence[Run], place: str = "", listed: bool = False) -> Passage:
    """Joins runs, and takes a typed bullet or item number off the front."""
    runs = with_typed_formulas(runs)
    text = text_of(runs)
    is_marked = any(run.styles or run.code or run.formula for run in runs)
    nodes = nodes_of(runs) if is_marked else (text,)
    if _is_formula(nodes):
        return Passage(text, place, kind="formula", markup=write(nodes))
    marker = BULLET.match(text) or LIST_LABEL.match(text)
    label = ""
    is_typed = marker and isinstance(nodes[0], str | Styled)  # not the minus sign of a formula
    if marker and is_typed and not re.match(r"[A-H]\. ", text):  # "E. coli" is no item E
        text, listed = text[marker.end() :], True
        label = marker.group().strip() if marker.re is LIST_LABEL else ""
        nodes = (nodes[0].removeprefix(marker.group()), *nodes[1:]) if isinstance(nodes[0], str) else nodes
    markup = write(nodes) if is_marked else text
    if "[image" in text:
        text = _IMAGES_APART.sub("", text).strip()
        if not text:
            return Passage(markup, place, kind="image")
    # A passage that is emphasised throughout singles nothing out.
    emphasised = tuple(term for term in _emphasised(runs) if term in text and term != text.strip(" .,:;"))
    return Passage(text, place, emphasised, listed, label, markup="" if markup == text else markup)


def code_passage(text: str, language: str = "", place: str = "") -> Passage:
    lines = _INVISIBLE.sub("", text).replace("\xa0", " ").split("\n")
    code = "\n".join(line.rstrip() for line in lines).strip("\n")
    return Passage(code, place, kind="code", markup=write((CodeBlock(code, language),)))


def is_code(runs: Sequence[Run]) -> bool:
    """Whether a paragraph is a line of code: in a fixed-width font, and not a sentence typed in one."""
    if not any(run.code for run in runs) or not all(run.code or not run.text.strip() for run in runs):
        return False
    text = text_of(runs)
    return not (length_in_words(text) > 4 and ends_sentence(text)) or bool(_CODE_SIGN.search(text))


def without_lone_code(runs: Sequence[Run]) -> Sequence[Run]:
    """A fixed-width font marks code only beside another font."""
    if all(run.code or not run.text.strip() for run in runs):
        return [replace(run, code=False) for run in runs]
    return runs


def with_code_joined(parts: Iterable[_SomePart | str], place: str = "") -> Iterator[_SomePart | Passage]:
    """Makes one passage of neighbouring lines of code, which are given as strings."""
    for is_line, group in groupby(parts, key=lambda part: isinstance(part, str)):
        run = list(group)
        if not is_line:
            yield from (part for part in run if not isinstance(part, str))
        elif (code := "\n".join(map(str, run))).strip():
            yield code_passage(code, place=place)


def with_typed_formulas(runs: Sequence[Run]) -> list[Run]:
    """Finds the LaTeX that was typed into ordinary text."""
    if not any("$" in run.text or "\\" in run.text for run in runs):
        return list(runs)
    found: list[Run] = []
    for look, group in groupby(runs, key=lambda run: run if run.formula else replace(run, text="")):
        if look.formula or look.code:
            found += group
            continue
        for node in with_formulas("".join(run.text for run in group), dollars=True):
            found.append(formula_run(node) if isinstance(node, Formula) else replace(look, text=str(node)))
    return found


def row_of(cells: Sequence[Sequence[Run]], place: str = "", headings: Sequence[str] = ()) -> Passage:
    """A row in words: each value after its column's heading, if there is one."""
    texts = [text_of(cell) for cell in cells]
    if headings:
        texts = [f"{name}: {text}" if name and text else text for name, text in zip_longest(headings, texts)]
    filled = list(filter(None, texts))
    is_pair = len(cells) == len(filled) == 2 and not headings
    text = f"{filled[0].rstrip(':')}: {filled[1]}" if is_pair else " | ".join(filled)
    markup = ""
    if is_pair and any(run.formula or run.code for cell in cells for run in cell):
        markup = write((*nodes_of(cells[0]), ": ", *nodes_of(cells[1])))
    emphasised = tuple(term for cell in cells for term in _emphasised(cell))
    return Passage(text, place, emphasised, listed=True, markup=markup)


def _is_formula(nodes: Nodes) -> bool:
    """Whether there are formulas and no words."""
    rest = [node for node in nodes if not isinstance(node, Formula)]
    return len(rest) < len(nodes) and all(
        isinstance(node, str) and not any(map(str.isalpha, node)) for node in rest
    )


def _unscripted(runs: Iterable[Run]) -> Iterator[Run]:
    """Writes subscripts and superscripts in plain text."""
    for position, group in groupby(runs, key=lambda run: run.script):
        alike = list(group)
        if position is None:
            yield from alike
        else:
            yield replace(
                alike[0], text=script("".join(run.text for run in alike), position == "sup"), formula=None
            )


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
