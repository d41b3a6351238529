"""A quiz in a Word file, as the lines that its author sees."""

import io
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, groupby
from typing import Any

import docx
from docx.oxml.ns import qn

from foilsmith.core import markup
from foilsmith.formats.documents.office import checked_package
from foilsmith.formats.documents.parts import Run, is_code, nodes_of, with_typed_formulas, without_lone_code
from foilsmith.formats.documents.word import MAX_PIECES
from foilsmith.formats.documents.word_text import FALLBACK, OFF, UNREAD, WordText, value
from foilsmith.formats.questions import sheets
from foilsmith.formats.questions.collector import Collector
from foilsmith.formats.questions.safe_xml import Element
from foilsmith.formats.questions.typed_layout import ANSWER, NUMBER, OPTION, Line
from foilsmith.formats.questions.typed_quizzes import TypedQuiz
from foilsmith.formats.questions.word_numbering import Numbering

_PARAGRAPH, _TABLE, _ROW, _CELL, _BOX = map(qn, ("w:p", "w:tbl", "w:tr", "w:tc", "w:txbxContent"))
_LINE_END = re.compile(r"\n|(?<=[^\s.)]) *+\t[ \t]*+(?=\*?\(?[A-Za-z][.)]\s)")  # or a tab between options
_ONLY_LABEL = re.compile(r"\*? ?\(?(?:\d{1,6}[.)]?|[A-Za-z][.)])")


def read(data: bytes, found: Collector) -> None:
    with checked_package(found.name, data, "DOCX", MAX_PIECES):
        document = docx.Document(io.BytesIO(data))
        reader = _Reader(document, found)
        lines = list(_fenced(list(reader.lines(document.element.body))))
    filled = [
        line._replace(after_gap=not before.text)
        for before, line in zip([Line(0, ""), *lines], lines, strict=False)
        if line.text
    ]
    TypedQuiz(found, "paragraph", reader.images).read(filled)


class _Reader(WordText):
    def __init__(self, document: Any, found: Collector) -> None:
        super().__init__(document)
        self._found, self._related = found, document.part.rels
        self._numbering = Numbering(document, self)
        self._paragraphs = self._tables = 0
        self.images: dict[str, bytes | None] = {}

    def lines(self, container: Element) -> Iterator[Line]:
        for child in container:
            if child.tag == _PARAGRAPH:
                yield from self._paragraph(child)
                for box in child.iter(_BOX):
                    if next(box.iterancestors(FALLBACK, _PARAGRAPH)) is child:
                        yield from self.lines(box)
            elif child.tag == _TABLE:
                yield from self._table(child)
            elif child.tag not in UNREAD:
                yield from self.lines(child)

    def _embedded(self, element: Element) -> Iterator[Run]:
        """What is no plain picture, such as a chart, is marked as an image that the file does not hold."""
        for mark in super()._embedded(element):
            links = (
                each.get(qn("r:embed")) or each.get(qn("r:id"))
                for each in element.iter("{*}blip", "{*}imagedata")
            )
            link = self._related.get(next(links, None))
            if mark.text.startswith("[image") and link and not link.is_external:
                name, content = link.target_part.partname.filename, link.target_part.blob
            else:
                name, content = f"{mark.text[1:-1]} {len(self.images) + 1}", None
            self.images[name] = content
            yield Run(f"[image: {name}]")

    def _paragraph(self, paragraph: Element) -> Iterator[Line]:
        self._paragraphs += 1
        runs = [Run(self._numbering.label(paragraph)), *self.runs(paragraph)]
        highlighted = value(paragraph, "w:r/w:rPr/w:highlight") not in OFF
        text = "".join(run.text for run in runs)
        edges = [0, *(edge for end in _LINE_END.finditer(text) for edge in end.span()), len(text)]
        for part in _slices(runs, zip(edges[::2], edges[1::2], strict=True)):
            line = _line(self._paragraphs, part)
            yield line._replace(stressed=True) if highlighted and len(edges) == 2 else line

    def _table(self, table: Element) -> Iterator[Line]:
        """It holds a question a row, or lays options out, or is data that a question asks about."""
        self._tables += 1
        grid = [
            [[line for line in self.lines(cell) if line.text] for cell in row.iterchildren(_CELL)]
            for row in table.iterchildren(_ROW)
        ]
        texts = [["\n".join(line.text for line in cell) for cell in row] for row in grid]
        rows = [self._row(number, cells) for number, cells in enumerate(texts, 1)]
        if (header := sheets.find_header(iter(rows[:3]))) and (header.options or header.distractors):
            sheets.read_table(iter(rows), self._found, f"table {self._tables}")
        elif max(map(len, grid), default=0) < 2 or {"A", "B"} <= {
            line.label for row in grid for cell in row for line in cell
        }:
            for row in grid:
                yield from _labels_joined([line for cell in row for line in cell])
        else:
            parts = tuple(tuple(markup.parse(" ".join(cell.split())) for cell in row) for row in texts)
            for text in markup.write([markup.Table(parts)]).split("\n"):
                yield Line(self._paragraphs, text, is_code=True)

    def _row(self, number: int, cells: list[str]) -> sheets.Row:
        named = [(at, name) for at, cell in enumerate(cells) for name in markup.IMAGE_MARK.findall(cell)]
        images = [(at, name, self.images.get(name)) for at, name in named]
        return sheets.Row(
            number, [markup.IMAGE_MARK.sub("", cell) for cell in cells], images=images, marked=True
        )


def _slices(runs: Sequence[Run], spans: Iterable[tuple[int, int]]) -> Iterator[list[Run]]:
    """The runs of each span of their text."""
    offsets = list(accumulate((len(run.text) for run in runs), initial=0))
    for start, end in spans:
        reached = range(bisect_right(offsets, start) - 1, bisect_left(offsets, end))
        yield [
            replace(runs[at], text=runs[at].text[max(start - offsets[at], 0) : end - offsets[at]])
            for at in reached
        ]


def _line(number: int, runs: Sequence[Run]) -> Line:
    """A label has no emphasis, and nor has a line that is all in one style: that would give a key away."""
    raw = "".join(run.text for run in runs)
    text = raw.lstrip()
    indent = raw[: len(raw) - len(text)]
    if option := OPTION.match(text):
        label = text[: option.start("text")]
    elif answer := ANSWER.match(text):
        label = text[: answer.start(1)]
    else:
        label = found[0] if (found := NUMBER.match(text)) else ""
    if not label and is_code(runs):
        return Line(number, text.rstrip(), indent, is_fixed_width=True)
    (rest,) = _slices(runs, [(len(indent + label), len(raw))])
    styles = [set(run.styles) for run in rest if any(map(str.isalnum, run.text))]
    everywhere = set.intersection(*styles) - {"strike"} if styles else set()
    rest = [
        replace(run, styles=tuple(style for style in run.styles if style not in everywhere)) for run in rest
    ]
    words = markup.write(nodes_of(with_typed_formulas(without_lone_code(rest))))
    space = " " * (label[-1:].isspace() or raw[len(indent + label) :][:1].isspace())
    return Line(number, f"{label.strip()}{space}{words}".strip(), stressed=bool(everywhere - {"italic"}))


def _labels_joined(lines: list[Line]) -> Iterator[Line]:
    """A label can have a cell to itself."""
    label = ""
    for line in lines:
        if not label and _ONLY_LABEL.fullmatch(line.text) and line is not lines[-1]:
            label = line.text + "." * line.text.isdigit() + " "
        else:
            yield line._replace(text=label + line.text)
            label = ""


def _fenced(lines: list[Line]) -> Iterator[Line]:
    """Makes one block of lines in a fixed-width font, with the empty lines between them."""
    for may_be_code, group in groupby(lines, lambda line: line.is_fixed_width or not line.text):
        run = list(group)
        if may_be_code and (code := "\n".join(line.indent + line.text for line in run).strip("\n")).strip():
            yield Line(run[0].number, markup.write([markup.CodeBlock(code)]), is_code=True)
        else:
            yield from run
