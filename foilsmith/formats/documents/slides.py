"""PowerPoint: bullets, tables, SmartArt and speaker notes, each citing its slide."""

import io
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import compress
from typing import Any

import pptx
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.oxml import parse_xml
from pptx.oxml.ns import qn
from pptx.shapes.group import GroupShape

from foilsmith.core.markup.symbol_fonts import in_font
from foilsmith.formats.documents.apparatus import Role, role_of
from foilsmith.formats.documents.headings import looks_like_heading
from foilsmith.formats.documents.office import checked_package, embedded_run
from foilsmith.formats.documents.office_math import EQUATION, equation_run
from foilsmith.formats.documents.parts import (
    MONOSPACED,
    Heading,
    Part,
    Passage,
    Reading,
    Run,
    Script,
    ends_sentence,
    is_code,
    numbered_places,
    passage_of,
    text_of,
    with_code_joined,
    without_lone_code,
)
from foilsmith.formats.documents.tables import table_passages

_FURNITURE = (PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.HEADER, PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.SLIDE_NUMBER)
_SMART_ART = "{http://schemas.openxmlformats.org/drawingml/2006/diagram}relIds"
_CHOICE = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Choice"
_CONTENT = ("{*}t", qn("a:blip"), qn("a:graphicData"))
MAX_PIECES = 50_000  # enough for a thousand full slides
_ON = ("1", "true")


def read(name: str, data: bytes) -> Reading:
    parts: list[Part] = []
    hidden, textless = [], []
    with checked_package(name, data, "PPTX", MAX_PIECES):
        slides = list(pptx.Presentation(io.BytesIO(data)).slides)
        if len({slide.part for slide in slides}) < len(slides):
            raise ValueError("a slide is listed twice")
        for slide in slides:
            _unwrap_alternatives(slide.element)
        footers = _typed_footers(slides)
        for number, slide in enumerate(slides, 1):
            if slide.element.get("show") in ("0", "false"):
                hidden.append(number)
                continue
            title, passages = _slide(slide, f"slide {number}", footers)
            if title or any(passage.kind != "image" for passage in passages):
                parts += [Heading(1, title), *passages]
            else:
                textless.append(number)
    warnings = [f"No text on {numbered_places('slide', textless)}."] if textless else []
    if hidden:
        warnings.append(f"Left out as hidden: {numbered_places('slide', hidden)}.")
    return Reading(parts, paged=True, warnings=warnings)


def _unwrap_alternatives(slide: Any) -> None:
    """A shape that holds an equation is wrapped, with a picture of it for older versions."""
    for choice in list(slide.iter(_CHOICE)):
        wrapper = choice.getparent()
        for shape in list(choice):
            wrapper.addprevious(shape)
        if (parent := wrapper.getparent()) is not None:
            parent.remove(wrapper)


def _slide(slide: Any, place: str, footers: set[str]) -> tuple[str, list[Passage]]:
    shapes = [shape for shape in _shapes(slide.shapes) if _text(shape) not in footers]
    title = slide.shapes.title
    if title is None:
        title = next((shape for shape in [s for s in shapes if _text(s)][:1] if _is_typed_title(shape)), None)
    passages: list[Passage] = []
    for shape in (shape for shape in shapes if shape != title):
        # A subtitle is the speaker and the date, unless it says something.
        if _placeholder(shape) != PP_PLACEHOLDER.SUBTITLE or ends_sentence(_text(shape)):
            passages += _passages(shape, place)
    heading = "" if title is None else _text(title)
    notes = slide.notes_slide.notes_placeholder if slide.has_notes_slide else None
    if notes is not None and role_of(heading) is not Role.OPENING:
        passages += _paragraphs(notes.element, f"{place}, notes", listed=False)
    return heading, [passage for passage in passages if passage.text]


def _shapes(shapes: Iterable[Any]) -> Iterator[Any]:
    filled = (shape for shape in shapes if next(shape.element.iter(*_CONTENT), None) is not None)
    for shape in sorted(filled, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if isinstance(shape, GroupShape):
            yield from _shapes(shape.shapes)
        elif _placeholder(shape) not in _FURNITURE:
            yield shape


def _placeholder(shape: Any) -> Any:
    return shape.placeholder_format.type if shape.is_placeholder else None


def _text(shape: Any) -> str:
    return text_of(run for p in shape.element.iter(qn("a:p")) for run in (*_runs(p), Run(" ")))


def _is_typed_title(shape: Any) -> bool:
    return shape.has_text_frame and len(shape.text_frame.paragraphs) == 1 and looks_like_heading(_text(shape))


def _typed_footers(slides: list[Any]) -> set[str]:
    """Text boxes copied onto most of the slides."""
    boxes = (
        {_text(shape) for shape in _shapes(slide.shapes) if not shape.is_placeholder} for slide in slides
    )
    counts = Counter(text for texts in boxes for text in texts if text)
    return {text for text, count in counts.items() if count >= max(3, len(slides) / 2)}


def _passages(shape: Any, place: str) -> Iterator[Passage]:
    element = shape.element
    if getattr(shape, "has_table", False):
        rows = [[_cell(cell) for cell in row.iter(qn("a:tc"))] for row in element.iter(qn("a:tr"))]
        # Every new table is marked as having a header row, whether or not it has one.
        is_short = all(len(text_of(cell).split()) <= 4 for row in rows[:1] for cell in row)
        yield from table_passages(rows, shape.table.first_row and is_short and len(rows) > 1, place)
    elif (diagram := next(element.iter(_SMART_ART), None)) is not None:
        yield from _paragraphs(parse_xml(shape.part.related_part(diagram.get(qn("r:dm"))).blob), place)
    elif element.tag in (qn("p:pic"), qn("p:graphicFrame")):
        description = next((name.get("descr", "") for name in element.iter(qn("p:cNvPr"))), "")
        yield Passage(embedded_run(element, description).text, place, kind="image")
    else:
        yield from _paragraphs(element, place)


def _cell(cell: Any) -> list[Run]:
    return [run for paragraph in cell.iter(qn("a:p")) for run in (*_runs(paragraph), Run(" "))]


def _paragraphs(element: Any, place: str, listed: bool = True) -> Iterator[Passage]:
    paragraphs = (_paragraph(paragraph, place, listed) for paragraph in element.iter(qn("a:p")))
    return with_code_joined(paragraphs, place)


def _paragraph(paragraph: Any, place: str, listed: bool) -> Passage | str:
    runs = list(_runs(paragraph))
    if not runs or is_code(runs):
        level = paragraph.find(f"{qn('a:pPr')}[@lvl]")
        return "    " * (0 if level is None else min(int(level.get("lvl")), 8)) + "".join(
            run.text for run in runs
        )
    passage = passage_of(without_lone_code(runs), place, listed)
    if (numbering := next(paragraph.iter(qn("a:buAutoNum")), None)) is not None:
        return replace(passage, label="a)" if numbering.get("type", "").startswith("alpha") else "1.")
    return passage


def _runs(paragraph: Any) -> Iterator[Run]:
    for child in paragraph:
        if child.tag == qn("a:br"):
            yield Run("\n")
        elif child.tag == qn("a:r"):
            look = next((dict(found.attrib) for found in child.iter(qn("a:rPr"))), {})
            rise = float(look.get("baseline", "0").rstrip("%"))
            script: Script = "sup" if rise > 0 else "sub" if rise < 0 else None
            bold, italic = look.get("b") in _ON, look.get("i") in _ON
            underlined = (
                look.get("u", "none") != "none" and next(child.iter(qn("a:hlinkClick")), None) is None
            )
            styles = tuple(compress(("bold", "italic", "underline"), (bold, italic, underlined)))
            code = any(MONOSPACED.search(font.get("typeface", "")) for font in child.iter(qn("a:latin")))
            text = child.findtext(qn("a:t")) or ""
            for font in child.iter(qn("a:latin"), qn("a:sym")):
                text = in_font(text, font.get("typeface", ""), private_only=font.tag == qn("a:sym"))
            yield Run(text, bold or italic, script, styles, code)
        else:
            yield from map(equation_run, child.iter(EQUATION))
