"""A paper as a Word document, in named styles, so that an exam office can restyle it."""

import io
from collections.abc import Sequence
from datetime import UTC, datetime
from string import ascii_uppercase
from typing import Any, BinaryIO

import docx
import regex
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_TAB_ALIGNMENT, WD_TAB_LEADER
from docx.shared import Pt

from foilsmith.formats.papers.layout import Block, Item, Paper, Span
from foilsmith.formats.papers.word_math import element, equation

_MARGIN, _NUMBER, _LETTER = 57, 26, 20  # in points, like all lengths here
# name: (size, left indent, first line's indent, space before)
_STYLES = {
    "Exam Title": (18, 0, 0, 0),
    "Form Label": (14, 0, 0, 4),
    "Student Details": (11, 0, 0, 20),
    "Instructions": (11, 0, 0, 10),
    "Passage": (11, _NUMBER, 0, 3),
    "Question": (11, _NUMBER, -_NUMBER, 14),
    "Question Continued": (11, _NUMBER, 0, 3),
    "Option": (11, _NUMBER + _LETTER, -_LETTER, 3),
    "Option Continued": (11, _NUMBER + _LETTER, 0, 2),
    "Table Text": (10.5, 0, 0, 2),
    "Paper End": (11, 0, 0, 24),
}
_BOLD = ("Exam Title", "Form Label", "Paper End")
_KEY_COLUMNS = (0.08, 0.08, 0.52, 0.1, 0.22)  # shares of the width
_RIGHT_TO_LEFT = regex.compile(r"([\p{Bidi_Class=R}\p{Bidi_Class=AL}][^\p{Bidi_Class=L}]*)")
# What must follow each of these in a paragraph's properties.
_AFTER_BIDI = ("w:spacing", "w:ind", "w:jc")


def write(paper: Paper, out: BinaryIO) -> None:
    _Writer(paper).document.save(out)


class _Writer:
    def __init__(self, paper: Paper) -> None:
        self.document: Any = docx.Document()
        self._paper, self._width = paper, paper.page[0] - 2 * _MARGIN
        self._styles: dict[str, str] = {}
        self._right_to_left = False
        self._set_up()
        self._heading()
        for number, item in enumerate(paper.items, 1):
            self._item(number, item)
        self._right_to_left = False
        if paper.key:
            self._paragraph(self.document, "Normal")
            table = self._table(self.document, Block("table", rows=paper.key, headed=True), 0, keep=False)
            for column, share in zip(table.columns, _KEY_COLUMNS, strict=True):
                for sized in (column, *column.cells):
                    sized.width = Pt(share * self._width)
        self._paragraph(self.document, "Paper End", paper.ending).alignment = WD_ALIGN_PARAGRAPH.CENTER

    def _set_up(self) -> None:
        paper, section, styles = self._paper, self.document.sections[0], self.document.styles
        about = self.document.core_properties
        about.title, about.author, about.comments = f"{paper.title}, {paper.label}", "", ""
        about.created = about.modified = datetime.now(UTC)
        section.page_width, section.page_height = map(Pt, paper.page)
        section.left_margin = section.right_margin = Pt(_MARGIN)
        section.top_margin = section.bottom_margin = Pt(_MARGIN + 10)
        normal = styles["Normal"]
        normal.font.name, normal.font.size = "Cambria", Pt(11)
        normal.paragraph_format.space_after, normal.paragraph_format.line_spacing = Pt(0), 1.05
        for name, (size, left, first, before) in _STYLES.items():
            style = styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
            style.base_style, style.font.size = normal, Pt(size)
            style.font.bold, style.font.italic = name in _BOLD or None, name == "Instructions" or None
            layout = style.paragraph_format
            layout.left_indent, layout.first_line_indent, layout.space_before = (
                Pt(left),
                Pt(first),
                Pt(before),
            )
            layout.keep_together = name != "Passage"
            self._styles[name] = style.style_id

        section.different_first_page_header_footer = True  # which has the title in full size
        section.header.paragraphs[0].text = f"{paper.title}, {paper.label}"
        for footer in (section.footer, section.first_page_footer):
            line = footer.paragraphs[0]
            line.alignment = WD_ALIGN_PARAGRAPH.CENTER
            for text, counter in ((f"{paper.label} · Page ", "PAGE"), (" of ", "NUMPAGES")):
                line.add_run(text)
                line._p.append(element("w:fldSimple", line.add_run("1")._r, instr=counter))

    def _heading(self) -> None:
        paper = self._paper
        for style, text in (
            ("Exam Title", paper.title),
            ("Form Label", paper.label),
            ("Normal", paper.summary),
        ):
            self._paragraph(self.document, style, text)
        if paper.blanks:
            line = self._paragraph(
                self.document, "Student Details", "   ".join(f"{name} \t" for name in paper.blanks)
            )
            for share in (0.45, 0.78, 1):
                line.paragraph_format.tab_stops.add_tab_stop(
                    Pt(share * self._width), WD_TAB_ALIGNMENT.LEFT, WD_TAB_LEADER.LINES
                )
            self._blocks(self.document, paper.instructions, "Instructions")

    def _item(self, number: int, item: Item) -> None:
        self._right_to_left, document = item.right_to_left, self.document
        if item.passage:
            heading, *_, last = self._blocks(document, item.passage, "Passage")
            heading.paragraph_format.space_before = Pt(18)
            heading.paragraph_format.keep_with_next = last.paragraph_format.keep_with_next = True
        lines = self._blocks(document, item.stem, "Question", Span(f"{number}.\t", ("bold",)))
        for letter, option in zip(ascii_uppercase, item.options, strict=False):
            lines += self._blocks(document, option, "Option", Span(f"{letter}.\t"))
        for line in lines[:-1]:
            line.paragraph_format.keep_with_next = True

    def _paragraph(self, parent: Any, style: str, text: str = "") -> Any:
        paragraph = parent.add_paragraph(text)
        paragraph._p.style = self._styles.get(style)  # by its name, each would be looked up among all styles
        return paragraph

    def _blocks(
        self, parent: Any, blocks: Sequence[Block], style: str, label: Span | None = None
    ) -> list[Any]:
        """Returns the paragraphs. The first begins with the label."""
        lines = []
        if label and not (blocks and blocks[0].kind == "line"):
            blocks = [Block("line"), *blocks]
        for at, block in enumerate(blocks):
            own = f"{style} Continued" if label and at else style
            if block.kind == "table":
                self._table(parent, block, _STYLES[own][1])
                continue
            lines.append(line := self._paragraph(parent, own))
            if block.right_to_left or (self._right_to_left and block.kind == "line"):
                line._p.get_or_add_pPr().insert_element_before(element("w:bidi"), *_AFTER_BIDI)
            for span in [label, *block.spans] if label and not at else block.spans:
                self._span(line, span, displayed=block.kind == "formula")
        if not blocks or blocks[-1].kind == "table":  # or the next table would be joined to this one
            lines.append(self._paragraph(parent, "Table Text"))
        return lines

    def _span(self, line: Any, span: Span, displayed: bool) -> None:
        if span.formula:
            line._p.append(equation(span.formula, displayed))
        elif picture := span.picture:
            content = io.BytesIO(self._paper.files[picture.file])
            shape = line.add_run().add_picture(content, Pt(picture.width), Pt(picture.height))
            shape._inline.docPr.set("descr", span.text)
        else:
            for at, text in enumerate(_RIGHT_TO_LEFT.split(span.text)):
                if text:
                    _style(line.add_run(text).font, span.styles, right_to_left=at % 2 == 1)

    def _table(self, parent: Any, block: Block, indent: float, keep: bool = True) -> Any:
        table = parent.add_table(len(block.rows), len(block.rows[0]))
        table.style = "Table Grid"
        if indent:
            moved = element("w:tblInd", w=Pt(indent + 6).twips, type="dxa")
            table._tbl.tblPr.insert_element_before(moved, "w:tblLayout", "w:tblLook")
            for column in table.columns:
                column.width = Pt((self._width - indent - 6) / len(block.rows[0]))
        for at, (row, cells) in enumerate(zip(table.rows, block.rows, strict=True)):
            is_heading = block.headed and not at
            row._tr.get_or_add_trPr().extend([element("w:cantSplit"), *[element("w:tblHeader")] * is_heading])
            for cell, content in zip(row.cells, cells, strict=True):
                cell._tc.clear_content()
                cell._tc.get_or_add_tcPr()._remove_tcW()  # as wide as its content
                for line in self._blocks(cell, content, "Table Text"):
                    line.paragraph_format.keep_with_next = keep or None
                    for run in line.runs * is_heading:
                        run.bold = True
        return table


def _style(font: Any, styles: Sequence[str], right_to_left: bool) -> None:
    for style in styles:
        if style == "code":
            font.name, font.size, font.no_proof = "Courier New", Pt(10), True
        else:
            setattr(font, style, True)
            if style in ("bold", "italic"):
                setattr(font, f"cs_{style}", True)  # for scripts such as Arabic and Tamil
    if right_to_left:
        font.rtl = True
