"""Asks PDFium for each page's glyphs and gathers them into unbroken stretches of a line."""

import ctypes
import math
import re
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from foilsmith.core.errors import InputError
from foilsmith.formats.documents.parts import BULLET, LIST_LABEL, MONOSPACED, Run, Script

MAX_PAGES = 3_000
MAX_PAGE_CHARACTERS = 100_000

_PDFIUM = threading.Lock()  # the library is not thread-safe, and the web server has threads
_BOLD = re.compile(r"bold|black|heavy|demi|medi(?!um)|^(?:\w+\+)?(?:cm|sf)bx", re.IGNORECASE)
_ITALIC = re.compile(r"ital|oblique|-(?:bold)?it$|^(?:\w+\+)?(?:cm|sf)ti", re.IGNORECASE)
_MARKER = re.compile(r"o|\d+(?:\.\d+)+\.?|\d{1,2}\.")
_LINE_END_HYPHEN = (0x02, 0xFFFE)  # PDFium's codes for it
_NARROWEST_SPACE, _WIDEST_SPACE = 0.2, 1.3  # in font sizes
_RECENT_STRETCHES = 8


class Style(NamedTuple):
    size: float
    bold: bool
    italic: bool
    monospaced: bool


class _Glyph(NamedTuple):
    text: str  # with the space before it, if there is one
    left: float
    right: float
    baseline: float  # measured down the page
    style: Style
    detached: bool  # drawn by itself, with no space character before it


@dataclass(frozen=True)
class Fragment:
    runs: tuple[Run, ...]
    left: float
    right: float
    baseline: float
    style: Style  # bold, italic or monospaced only if all of it is
    order: int  # its turn in the file, which for most makers is the reading order

    @cached_property
    def text(self) -> str:
        return "".join(run.text for run in self.runs)


@dataclass(frozen=True)
class Page:
    number: int
    width: float
    height: float
    fragments: list[Fragment]
    has_graphics: bool


def read_pages(name: str, data: bytes) -> list[Page]:
    try:
        with _PDFIUM, closing(pdfium.PdfDocument(data)) as document:
            if len(document) > MAX_PAGES:
                raise InputError(f"{name} has more than the limit of {MAX_PAGES:,} pages. Split it.")
            return [_page(name, document, index) for index in range(len(document))]
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InputError(f"{name} is protected by a password. Save a copy without one.") from error
        raise InputError(f"{name} is damaged, or is not a PDF file.") from error


def body_style(pages: Iterable[Page]) -> Style:
    characters: Counter[Style] = Counter()
    for fragment in (fragment for page in pages for fragment in page.fragments):
        characters[fragment.style] += len(fragment.text)
    return characters.most_common(1)[0][0]


def rows_of(fragments: Iterable[Fragment]) -> list[list[Fragment]]:
    """Fragments that share a baseline, top to bottom and left to right."""
    rows: list[list[Fragment]] = []
    for fragment in sorted(fragments, key=lambda fragment: fragment.baseline):
        if rows and fragment.baseline - rows[-1][0].baseline < 0.45 * fragment.style.size:
            rows[-1].append(fragment)
        else:
            rows.append([fragment])
    return [sorted(row, key=lambda fragment: fragment.left) for row in rows]


def text_of_row(row: Iterable[Fragment]) -> str:
    return " ".join(fragment.text for fragment in row)


def _page(name: str, document: Any, index: int) -> Page:
    with closing(document[index]) as page, closing(page.get_textpage()) as text:
        if text.count_chars() > MAX_PAGE_CHARACTERS:
            raise InputError(f"{name}: page {index + 1} has more than {MAX_PAGE_CHARACTERS:,} characters.")
        left, bottom, right, top = page.get_bbox()
        width, height = right - left, top - bottom
        by_direction: dict[int, list[_Glyph]] = {0: [], 1: [], 2: [], 3: []}
        for direction, glyph in _glyphs(text.raw, (left, bottom, right, top)):
            by_direction[direction].append(glyph)
        # What runs across the rest is a credit, an axis label or a watermark.
        direction = max(by_direction, key=lambda turn: len(by_direction[turn]))
        glyphs = by_direction[direction]
        if 2 * sum(not glyph.text.isprintable() or "\ufffd" in glyph.text for glyph in glyphs) > len(glyphs):
            glyphs = []  # the font does not say which letters its shapes are
        fragments = [_fragment(stretch, order) for order, stretch in enumerate(_mended(_stretches(glyphs)))]
        drawn = (
            item.type for item in page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH])
        )
        has_graphics = next(drawn, None) is not None or bool(by_direction[direction] and not glyphs)
        drawn.close()
        size = (height, width) if direction % 2 else (width, height)
        return Page(index + 1, *size, fragments, has_graphics)


def _glyphs(text: Any, box: tuple[float, float, float, float]) -> Iterator[tuple[int, _Glyph]]:
    """Each glyph with its direction in quarter turns, placed as if the page were turned to read it."""
    left, bottom, right, top = box
    x, y, rect = ctypes.c_double(), ctypes.c_double(), raw.FS_RECTF()
    styles: dict[int, tuple[int | None, Style]] = {}
    space, typed, previous = "", False, 0
    indexes = range(raw.FPDFText_CountChars(text))
    types_spaces = any(  # TeX never does: it only leaves gaps
        raw.FPDFText_GetUnicode(text, index) == ord(" ") and not raw.FPDFText_IsGenerated(text, index)
        for index in indexes
    )
    for index in indexes:
        code = raw.FPDFText_GetUnicode(text, index)
        character = "-" if code in _LINE_END_HYPHEN else chr(code) if code <= 0x10FFFF else "\ufffd"
        if character.isspace():
            space = " " if character not in "\r\n" else space
            typed = typed or not raw.FPDFText_IsGenerated(text, index)
            continue
        owner = raw.FPDFText_GetTextObject(text, index)
        key = ctypes.addressof(owner.contents) if owner else 0
        if key not in styles:
            styles[key] = _style(text, index)
        direction, style = styles[key]
        raw.FPDFText_GetCharOrigin(text, index, x, y)
        raw.FPDFText_GetLooseCharBox(text, index, rect)
        if direction is None or not (left <= x.value <= right and bottom <= y.value <= top):
            continue
        if direction == 0:
            place = x.value, rect.right, top - y.value
        elif direction == 1:
            place = y.value, rect.top, x.value - left
        elif direction == 2:
            place = -x.value, -rect.left, y.value - bottom
        else:
            place = -y.value, -rect.bottom, right - x.value
        yield (
            direction,
            _Glyph(space + character, *place, style, types_spaces and key != previous and not typed),
        )
        space, typed, previous = "", False, key


def _style(text: Any, index: int) -> tuple[int | None, Style]:
    matrix, buffer = raw.FS_MATRIX(), ctypes.create_string_buffer(256)
    raw.FPDFText_GetMatrix(text, index, matrix)
    raw.FPDFText_GetFontInfo(text, index, buffer, len(buffer), None)
    font = buffer.value.decode("latin-1")
    scale = abs(matrix.a * matrix.d - matrix.b * matrix.c) / (math.hypot(matrix.a, matrix.b) or 1)
    size = max(round(abs(raw.FPDFText_GetFontSize(text, index)) * scale, 1), 0.1)
    turns = math.atan2(matrix.b, matrix.a) / (math.pi / 2)
    direction = round(turns) % 4 if abs(turns - round(turns)) < 0.1 else None
    return direction, Style(size, *(bool(face.search(font)) for face in (_BOLD, _ITALIC, MONOSPACED)))


def _stretches(glyphs: Sequence[_Glyph]) -> Iterator[list[_Glyph]]:
    stretch: list[_Glyph] = []
    for glyph in glyphs:
        if stretch:
            last = stretch[-1]
            size, gap = max(last.style.size, glyph.style.size), glyph.left - last.right
            # A superscript that follows a subscript is far from it, but near the letters before.
            level = gap > -2 * size and any(
                abs(glyph.baseline - near.baseline) < 0.7 * max(size, near.style.size)
                for near in (last, stretch[0])
            )
            # Table cells can stand closer than words do, but no space is typed between them.
            apart = gap > (_NARROWEST_SPACE if glyph.detached else _WIDEST_SPACE) * size
            if not level or (apart and not (gap < 5 * size and _is_marker(stretch))):
                yield stretch
                stretch = []
            elif glyph.detached or apart:
                glyph = _spaced(glyph, last)
        stretch.append(glyph)
    if stretch:
        yield stretch


def _spaced(glyph: _Glyph, before: _Glyph) -> _Glyph:
    has_space = glyph.left - before.right > 0.13 * max(glyph.style.size, before.style.size)
    return glyph._replace(text=" " * has_space + glyph.text.lstrip())


def _mended(stretches: Iterable[list[_Glyph]]) -> Iterator[list[_Glyph]]:
    """Puts back characters that were drawn after the rest of their line, as those of a stand-in font are."""
    recent: list[list[_Glyph]] = []
    for stretch in stretches:
        first = stretch[0]
        reach = _NARROWEST_SPACE * first.style.size
        for host in recent:
            if abs(host[0].baseline - first.baseline) < reach and (
                host[0].left - reach < stretch[-1].right and first.left < host[-1].right + reach
            ):
                host[:] = _interleaved(host, stretch)
                break
        else:
            recent.append(stretch)
            if len(recent) > _RECENT_STRETCHES:
                yield recent.pop(0)
    yield from recent


def _interleaved(host: list[_Glyph], late: list[_Glyph]) -> list[_Glyph]:
    placed = sorted([(g, False) for g in host] + [(g, True) for g in late], key=lambda pair: pair[0].left)
    glyphs = [placed[0][0]]
    for (before, was_late), (glyph, is_late) in pairwise(placed):
        if was_late == is_late:
            glyphs.append(glyph)
        # The same letter in the same place is a shadow or a make-do bold.
        elif glyph.text[-1] != before.text[-1] or glyph.left - before.left > 0.12 * glyph.style.size:
            glyphs.append(_spaced(glyph, before))
    return glyphs


def _is_marker(glyphs: Sequence[_Glyph]) -> bool:
    """A bullet or number, which belongs to its text however wide the tab after it."""
    text = "".join(glyph.text for glyph in glyphs[:9]).strip()
    return bool(BULLET.fullmatch(text + " ") or LIST_LABEL.fullmatch(text + " ") or _MARKER.fullmatch(text))


def _fragment(glyphs: list[_Glyph], order: int) -> Fragment:
    glyphs[0] = glyphs[0]._replace(text=glyphs[0].text.lstrip())
    if len(glyphs) > 1 and glyphs[0].text == "o" and glyphs[0].style.monospaced > glyphs[1].style.monospaced:
        glyphs[0] = glyphs[0]._replace(text="•")  # Word's second-level bullet is a Courier "o"
    letters = [glyph for glyph in glyphs if glyph.text[-1].isalpha()] or glyphs
    sizes = Counter(glyph.style.size for glyph in letters)
    size = max(size for size, count in sizes.items() if 4 * count >= max(sizes.values()))
    baseline = next(glyph.baseline for glyph in letters if glyph.style.size == size)

    def look(glyph: _Glyph) -> tuple[bool, Script]:
        rise = (baseline - glyph.baseline) / size if glyph.style.size < 0.9 * size else 0
        script: Script = "sup" if rise > 0.15 else "sub" if rise < -0.06 else None
        return glyph.style.bold or glyph.style.italic, script

    runs = tuple(Run("".join(glyph.text for glyph in group), *key) for key, group in groupby(glyphs, look))
    faces = {glyph.style for glyph in letters}
    style = Style(
        size,
        all(face.bold for face in faces),
        all(face.italic for face in faces),
        all(face.monospaced for face in faces),
    )
    return Fragment(runs, glyphs[0].left, glyphs[-1].right, baseline, style, order)
