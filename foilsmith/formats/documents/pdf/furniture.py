"""Finds what a printer adds to the text: running heads, page numbers, footnotes and front matter."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from foilsmith.formats.documents.apparatus import is_contents_title
from foilsmith.formats.documents.parts import ends_sentence, length_in_words
from foilsmith.formats.documents.pdf.glyphs import Fragment, Page, Style, rows_of, text_of_row

_MARGIN = 0.16  # of the page's height
_PAGE_NUMBER = re.compile(
    r"[-–—\[( ]*(?:\d{1,4}|[ivx]{1,6})(?: ?(?:/|of) ?\d+)?[-–—\]) ]*|"
    r"(?:.*\W)?(?:page|slide|seite) \d+(?: ?(?:/|of) ?\d+)?|page \d+\b.*[^.]|.* \| \d+",
    re.IGNORECASE,
)
_CONTENTS_ENTRY = re.compile(r"[ .](?:\d{1,4}|[ivx]{1,5})$")
_IMPRINT = re.compile(
    r"\bISBN\b|all rights reserved|library of congress|printed in|printing|published by|©|copyright|"
    r"creative commons|first edition|permission is granted|\blicen[cs]e",
    re.IGNORECASE,
)
_FRONT_PAGES = 8


@dataclass(frozen=True, eq=False)
class _MarginRow:
    page: Page
    row: list[Fragment]

    @property
    def slot(self) -> int:
        return round(self.row[0].baseline / 4)

    @property
    def signs(self) -> set[tuple[int, str | int]]:
        """What a running head shares with others: its words, or a number that keeps step with the page."""
        text = text_of_row(self.row)
        numbers = re.findall(r"^\d{1,4}(?![\d.)])|(?<![\d.])\d{1,4}$", text)
        offsets = {(self.slot, int(number) - self.page.number) for number in numbers}
        return {(self.slot, re.sub(r"[\d\s]+", " ", text)), *offsets}


def without_furniture(pages: Sequence[Page], body: Style) -> list[Page]:
    candidates = [_MarginRow(page, row) for page in pages for row in _margin_rows(page, body)]
    shared = Counter(sign for candidate in candidates for sign in candidate.signs)
    running = {
        candidate
        for candidate in candidates
        if any(shared[sign] > 1 for sign in candidate.signs) or _is_furniture_alone(candidate, body)
    }
    # A head that names a one-page section never repeats, but it stands where the others do.
    in_slot, running_in_slot = Counter(c.slot for c in candidates), Counter(c.slot for c in running)
    running |= {c for c in candidates if running_in_slot[c.slot] >= max(3, 0.6 * in_slot[c.slot])}
    dropped = {(c.page.number, fragment.order) for c in running for fragment in c.row}
    return [
        replace(
            page,
            fragments=_without_notes(
                [f for f in page.fragments if (page.number, f.order) not in dropped], body
            ),
        )
        for page in pages
    ]


def _margin_rows(page: Page, body: Style) -> Iterator[list[Fragment]]:
    """Up to three rows at the top and at the bottom that stand apart from the text."""
    rows = rows_of(page.fragments)
    for inwards in (rows, rows[::-1]):
        outer: list[list[Fragment]] = []
        for index, row in enumerate(inwards[:3]):
            depth = row[0].baseline / page.height
            if (depth if inwards is rows else 1 - depth) > _MARGIN or _is_content(row, page, body):
                break
            outer.append(row)
            following = inwards[index + 1 : index + 2]
            gap = abs(following[0][0].baseline - row[0].baseline) if following else page.height
            if gap > 1.7 * body.size or row[0].style.size < 0.9 * body.size or _is_numbering(row):
                yield from outer
                outer = []


def _is_content(row: list[Fragment], page: Page, body: Style) -> bool:
    text, style = text_of_row(row), row[0].style
    if _is_numbering(row):
        return False
    depth = row[0].baseline / page.height
    at_edge = min(depth, 1 - depth) < 0.065
    stands_out = style.size > 1.1 * body.size or (style.bold and style.size >= body.size and not at_edge)
    return stands_out or (style.size >= body.size and ends_sentence(text) and not at_edge)


def _is_numbering(row: list[Fragment]) -> bool:
    text = text_of_row(row)
    return length_in_words(text) < 14 and _PAGE_NUMBER.fullmatch(text) is not None


def _is_furniture_alone(candidate: _MarginRow, body: Style) -> bool:
    depth = candidate.row[0].baseline / candidate.page.height
    small = all(fragment.style.size < 0.95 * body.size for fragment in candidate.row)
    return _is_numbering(candidate.row) or (small and min(depth, 1 - depth) < 0.085)


def _without_notes(fragments: list[Fragment], body: Style) -> list[Fragment]:
    """A footnote is small print that opens with a raised mark and has only small print below it."""
    notes: set[int] = set()
    for mark in fragments:
        if mark.style.size < 0.95 * body.size and mark.runs[0].script == "sup" and mark.order not in notes:
            beside = (f for f in fragments if f.left < mark.right and f.right > mark.left)
            below = [fragment for fragment in beside if fragment.baseline > mark.baseline - 1]
            if all(fragment.style.size < 0.95 * body.size for fragment in below):
                notes |= {fragment.order for fragment in below}
    return [fragment for fragment in fragments if fragment.order not in notes]


def front_matter(pages: Sequence[Page]) -> set[int]:
    """The numbers of the title, copyright and contents pages."""
    found: set[int] = set()
    in_contents = False
    for page in pages:
        rows = [text_of_row(row) for row in rows_of(page.fragments)]
        entries = sum(bool(_CONTENTS_ENTRY.search(row)) for row in rows)
        in_contents = in_contents or any(map(is_contents_title, rows[:3]))
        # Text under a short table of contents keeps its page; the entries are dropped one by one.
        prose = sum(ends_sentence(row) and length_in_words(row) > 3 for row in rows)
        in_contents = in_contents and entries >= 0.5 * len(rows) and not prose
        is_title = page.number == 1 and len(pages) > 2 and _is_title_page(page, rows)
        is_imprint = page.number <= min(_FRONT_PAGES, len(pages) // 2) and _is_imprint(rows)
        if in_contents or is_title or is_imprint:
            found.add(page.number)
    return found


def _is_title_page(page: Page, rows: list[str]) -> bool:
    sizes = {fragment.style.size for fragment in page.fragments}
    plain = not any(ends_sentence(row) or row.startswith("•") for row in rows)
    return plain and len(sizes) > 1 and sum(map(length_in_words, rows)) < 40


def _is_imprint(rows: list[str]) -> bool:
    """Several marks of an imprint, spread over the page: a one-line notice under a lesson is not one."""
    marks = {mark.lower() for row in rows for mark in _IMPRINT.findall(row)}
    marked = [index for index, row in enumerate(rows) if _IMPRINT.search(row)]
    return len(marks) >= 3 and marked[0] <= len(rows) // 2 and 8 * len(marked) >= len(rows)
