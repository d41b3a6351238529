"""Gathers lines into paragraphs, across columns, pages and the figures in between."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from foilsmith.formats.documents.apparatus import is_caption
from foilsmith.formats.documents.parts import (
    BULLET,
    LIST_LABEL,
    UNSPACED_CHARACTER,
    ends_sentence,
    length_in_words,
)
from foilsmith.formats.documents.pdf.glyphs import Style
from foilsmith.formats.documents.pdf.layout import Line

Paragraph = list[Line]

_LONGEST_INTERRUPTION = 25  # captions, labels and table rows between two halves of a sentence


def paragraphs_of(lines: Sequence[Line], body: Style) -> list[Paragraph]:
    margin = _Margins(lines)
    paragraphs: list[Paragraph] = []
    for stack in _stacks(lines, body):
        for paragraph in _split(stack, margin):
            opening = _interrupted(paragraphs, paragraph, body, margin) if paragraph[0] is stack[0] else None
            if opening is None:
                paragraphs.append(paragraph)
            else:
                opening += paragraph
    return paragraphs


class _Margins:
    """How far lines that start where a given one does reach on its page."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self._reach: dict[tuple[int, int], float] = {}
        for line in lines:
            key = line.page, round(line.left / 10)
            self._reach[key] = max(self._reach.get(key, line.right), line.right)

    def right_of(self, line: Line) -> float:
        column = round(line.left / 10)
        return max(self._reach.get((line.page, near), line.right) for near in range(column - 4, column + 3))


def _line_pitch(lines: Sequence[Line], body: Style) -> float:
    """The usual distance between two lines of one paragraph, in font sizes."""
    steps = Counter(
        round((below.baseline - above.baseline) / body.size, 1)
        for above, below in pairwise(lines)
        if above.style.size == below.style.size == body.size
        and (below.text[0].islower() or UNSPACED_CHARACTER.match(below.text))
        and 0 < below.baseline - above.baseline < 3 * body.size
    )
    return max(steps.most_common(1)[0][0], 1.15) if steps else 1.3


def _stacks(lines: Sequence[Line], body: Style) -> Iterator[list[Line]]:
    """Lines of one size, evenly spaced one under another."""
    stack, pitch = list(lines[:1]), _line_pitch(lines, body)
    for above, line in pairwise(lines):
        smaller, size = sorted((above.style.size, line.style.size))
        runs_on = line.text[0].islower() and not ends_sentence(above.text)
        near = 0 < line.baseline - above.baseline < (pitch + (0.5 if runs_on else 0.2)) * size
        # A line in mid-sentence can be mostly code or a formula, in slightly smaller type.
        mid_sentence = size == body.size and len(above.text) > 45 and not ends_sentence(above.text)
        alike = smaller > (0.8 if mid_sentence else 0.94) * size and not (above.cells or line.cells)
        if not (near and alike and above.page == line.page and line.left < above.right):
            yield stack
            stack = []
        stack.append(line)
    if stack:
        yield stack


def _split(stack: list[Line], margin: _Margins) -> Iterator[Paragraph]:
    # A box of text is narrower than the page; a list of short items is not a box.
    wrapped = sum(
        line.text[0].islower() and length_in_words(above.text) > 2 for above, line in pairwise(stack)
    )
    right = max(line.right for line in stack) if wrapped else margin.right_of(stack[0])
    paragraph = stack[:1]
    for line in stack[1:]:
        if _starts_paragraph(paragraph, line, right):
            yield paragraph
            paragraph = []
        paragraph.append(line)
    yield paragraph


def _starts_paragraph(paragraph: Paragraph, line: Line, right: float) -> bool:
    above, first = paragraph[-1], paragraph[0]
    had_room = _had_room(above, line, right)
    closed = ends_sentence(above.text) or above.text.endswith(":")
    in_item = bool(BULLET.match(first.text) or LIST_LABEL.match(first.text))
    if BULLET.match(line.text) and (line.text[0] not in "-–—+" or had_room or closed or in_item):
        return True
    lists_inline = re.search(r" \(\w\) ", line.text) is not None
    if LIST_LABEL.match(line.text) and (had_room or in_item or (closed and not lists_inline)):
        return True
    if above.style.monospaced != line.style.monospaced and (had_room or closed):
        return True
    if line.text[0].islower():
        return had_room and above.text.endswith(":") and not in_item
    if above.style.bold != line.style.bold and (had_room or closed):
        return True
    indent = (line.left - above.left) / line.style.size
    if closed and ((indent > 0.7 and not in_item) or (indent < -0.7 and len(paragraph) > 1)):
        return True
    if in_item and indent > -0.7 and line.left > first.left + 0.5 * line.style.size:
        return False
    return had_room and (closed or above.right - above.left < 0.7 * (right - above.left))


def _had_room(line: Line, following: Line, right: float) -> bool:
    """Whether the next word would have fitted, so that the line was ended on purpose."""
    word = 2 if UNSPACED_CHARACTER.match(following.text) else len(following.text.split()[0]) + 1
    width = (following.right - following.left) * word / len(following.text)
    return line.right + 1.2 * width + line.style.size < right


def _interrupted(
    earlier: list[Paragraph], rest: Paragraph, body: Style, margin: _Margins
) -> Paragraph | None:
    """The paragraph whose unfinished sentence `rest` goes on with, if there is one."""
    line = rest[0]
    if line.cells or line.style.bold or BULLET.match(line.text) or is_caption(line.text):
        return None
    if LIST_LABEL.match(line.text) or line.style.monospaced != body.monospaced:
        return None
    for paragraph in reversed(earlier[-_LONGEST_INTERRUPTION:]):
        last = paragraph[-1]
        is_label = len(paragraph) == 1 and length_in_words(last.text) < 4 and not last.text.endswith(".")
        if last.cells or is_caption(paragraph[0].text) or last.style.size < 0.94 * line.style.size:
            continue
        if line.text[0].islower() and (is_label or last.style.size > 1.06 * line.style.size):
            continue
        if ends_sentence(last.text) or last.style.size > 1.06 * line.style.size or line.page > last.page + 1:
            return None
        full = not _had_room(last, line, margin.right_of(last))
        if line.text[0].islower():
            return paragraph if full or (len(paragraph) > 1 and not last.text.endswith(":")) else None
        moved_on = line.page > last.page or line.baseline < last.baseline or paragraph is not earlier[-1]
        is_prose = length_in_words(last.text) > 5 and not last.style.bold and not last.text.endswith(":")
        return paragraph if moved_on and full and is_prose and not BULLET.match(last.text) else None
    return None
