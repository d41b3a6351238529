"""Word documents: their headings, paragraphs, lists, tables, text boxes and code."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any

import docx
from docx.oxml.ns import qn
from lxml.etree import _Element

from foilsmith.formats.documents.apparatus import Role, is_caption, role_of
from foilsmith.formats.documents.headings import UNSTYLED_LEVEL, looks_like_heading, numbered_level
from foilsmith.formats.documents.office import checked_package
from foilsmith.formats.documents.parts import (
    Heading,
    Part,
    Reading,
    Run,
    is_code,
    passage_of,
    text_of,
    with_code_joined,
    without_lone_code,
)
from foilsmith.formats.documents.tables import table_passages
from foilsmith.formats.documents.word_text import FALLBACK, OFF, UNREAD, WordText, value

MAX_PIECES = 200_000  # several times what a book of a thousand pages holds

_UNREAD_STYLE = re.compile(
    r"toc |contents \d|index \d|caption|bibliography|table of figures|header|footer|subtitle|author|date|"
    r"image caption|table caption"
)
_CODE_STYLE = re.compile(r"(?:source ?)?code|.*preformatted|macro|listing$")
_PARAGRAPH, _TABLE, _ROW, _CELL, _BOX = map(qn, ("w:p", "w:tbl", "w:tr", "w:tc", "w:txbxContent"))


def read(name: str, data: bytes) -> Reading:
    with checked_package(name, data, "DOCX", MAX_PIECES):
        document = docx.Document(io.BytesIO(data))
        return Reading(list(with_code_joined(_Reader(document).parts(document.element.body))))


class _Reader:
    def __init__(self, document: Any) -> None:
        self._text = WordText(document)
        related = document.part.rels.values()
        numbering = [rel.target_part.element for rel in related if rel.reltype.endswith("/numbering")]
        self._number_formats = {key: form for part in numbering for key, form in _number_formats(part)}

    def parts(self, container: _Element) -> Iterator[Part | str]:
        """A string is a line of code, or an empty line."""
        for child in container:
            if child.tag == _PARAGRAPH:
                yield from self._paragraph(child)
                for box in child.iter(_BOX):
                    if (
                        next(box.iterancestors(FALLBACK, _PARAGRAPH)) is child
                    ):  # neither a copy, nor in another box
                        yield from self.parts(box)
            elif child.tag == _TABLE:
                yield from self._table(child)
            elif (
                len(child)
                and child.tag not in UNREAD
                and not value(child, "w:sdtPr/w:docPartObj/w:docPartGallery")
            ):
                yield from self.parts(child)

    def _table(self, table: _Element) -> Iterator[Part | str]:
        rows = [row for row in table.iter(_ROW) if next(row.iterancestors(_TABLE)) is table]
        for is_data, group in groupby(rows, key=_is_data):
            alike = list(group)
            if is_data:
                yield from table_passages(self._grid(alike), value(alike[0], "w:trPr/w:tblHeader") not in OFF)
            else:
                yield from (part for row in alike for part in self.parts(row))

    def _grid(self, rows: list[_Element]) -> list[list[list[Run]]]:
        """A cell that spans rows is in each of them; one that spans columns leaves the others empty."""
        grid: list[list[list[Run]]] = []
        for row in rows:
            cells: list[list[Run]] = []
            for cell in row.iterchildren(_CELL):
                continues = (
                    value(cell, "w:tcPr/w:vMerge") in ("", "continue") and grid and len(cells) < len(grid[-1])
                )
                own = [run for p in cell.iter(_PARAGRAPH) for run in (*self._text.runs(p), Run(" "))]
                cells.append(grid[-1][len(cells)] if continues else own)
                cells += [[]] * (min(int(value(cell, "w:tcPr/w:gridSpan") or 1), 20) - 1)
            grid.append(cells)
        return grid

    def _paragraph(self, paragraph: _Element) -> Iterator[Part | str]:
        runs = list(self._text.runs(paragraph))
        text = text_of(runs) if runs else ""
        if not text:
            yield ""
            return
        style_id = value(paragraph, "w:pPr/w:pStyle")
        style = (self._text.of_style(style_id, "w:name") or "").lower()
        if _UNREAD_STYLE.match(style):
            return

        def setting(path: str) -> str | None:
            return value(paragraph, path) or self._text.of_style(style_id, path)

        outline, number = setting("w:pPr/w:outlineLvl") or "9", setting("w:pPr/w:numPr/w:numId")
        listed = number not in (None, "0") or style.startswith("list")
        if named := re.fullmatch(r"title|heading (\d)", style):
            yield Heading(int(named.group(1) or 0), text)
        elif outline != "9":
            yield Heading(int(outline) + 1, text)
        elif _CODE_STYLE.match(style) or is_code(runs):
            yield "".join(run.text for run in runs)
        elif not listed and _is_typed_heading(text, runs):
            yield Heading(UNSTYLED_LEVEL + (numbered_level(text) or 4), text.rstrip(":"))
        else:
            form = self._number_formats.get((number, value(paragraph, "w:pPr/w:numPr/w:ilvl") or "0"), "")
            label = "a)" if form.endswith("Letter") else "1." if form == "decimal" else ""
            passage = passage_of(without_lone_code(runs), listed=listed)
            yield replace(passage, label=label) if label and not passage.label else passage


def _is_data(row: _Element) -> bool:
    """Otherwise it is a frame around ordinary text."""
    cells = row.findall(_CELL)
    return len(cells) > 1 and all(len(cell.findall(_PARAGRAPH)) <= 4 for cell in cells)


def _number_formats(numbering: _Element) -> Iterator[tuple[tuple[str | None, str], str]]:
    schemes = {scheme.get(qn("w:abstractNumId")): scheme for scheme in numbering.iter(qn("w:abstractNum"))}
    for number in numbering.iter(qn("w:num")):
        for level in schemes.get(value(number, "w:abstractNumId"), ())[:12]:
            yield (number.get(qn("w:numId")), level.get(qn("w:ilvl"))), value(level, "w:numFmt") or ""


def _is_typed_heading(text: str, runs: list[Run]) -> bool:
    """Many authors make a heading by pressing Bold, or just by typing "References" on a line."""
    if not looks_like_heading(text) or is_caption(text) or re.match(r"\(?[a-hA-H][.)] ", text):
        return False
    return all(run.emphasised for run in runs if run.text.strip()) or role_of(text) is not Role.TEACHING
