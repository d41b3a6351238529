"""Tells headings from passages, and gives every sentence the page that it is printed on."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, groupby, pairwise

from foilsmith.formats.documents.apparatus import Role, is_caption, role_of
from foilsmith.formats.documents.headings import is_bare_division, looks_like_heading, numbered_level
from foilsmith.formats.documents.hyphens import LineJoiner
from foilsmith.formats.documents.parts import (
    BULLET,
    Heading,
    Part,
    Passage,
    Run,
    code_passage,
    ends_sentence,
    length_in_words,
    passage_of,
    row_of,
    text_of,
)
from foilsmith.formats.documents.pdf.glyphs import Fragment, Style
from foilsmith.formats.documents.pdf.layout import Line
from foilsmith.formats.documents.pdf.paragraphs import Paragraph

_SENTENCE_BREAK = re.compile(
    r"(?<!\b[A-Z])(?<!\b(?:Dr|Mr|Ms|St|vs|al))(?<!\bMrs|\bFig|e\.g|i\.e)[.!?][\"”’)]*\s+(?=[\"“(]?[A-ZÀ-ÞА-Я])|[。！？]"
)
_BEFORE_NOTE_MARK = re.compile(r"(?:[.,;:!?”\"]|[a-z]{6})$")
_NOTE_MARK = re.compile(r"\[?\d{1,3}(?:[,–-] ?\d{1,3})*\]?|[*†‡]")


def parts_of(paragraphs: Sequence[Paragraph], body: Style, slides: bool) -> list[Part]:
    joiner = LineJoiner(line.text for paragraph in paragraphs for line in paragraph)
    parts: list[Part] = []
    code: list[Line] = []
    for _, group in groupby(paragraphs, key=lambda paragraph: paragraph[0].page):
        on_page = _without_figure_labels(list(group), body)
        largest = max(paragraph[0].style.size for paragraph in on_page)
        for paragraph in on_page:
            first = paragraph[0]
            if not body.monospaced and all(line.style.monospaced for line in paragraph):
                code += paragraph
                continue
            parts += _code(code)
            code = []
            if first.cells and not _is_spaced_heading(first, body):
                if not first.style.bold:  # a row in bold throughout names the columns
                    parts.append(
                        row_of([_joined(cell, joiner) for cell in first.cells], f"page {first.page}")
                    )
                continue
            text = text_of(_joined(paragraph, joiner))
            # On a slide the bullets come in several sizes, so only the largest text is a heading.
            if _is_heading(paragraph, text, body) and not (slides and first.style.size < largest):
                _add_heading(parts, Heading(_level(first.style, text), text))
            elif not _is_label(paragraph, text, body):
                parts += _passages(paragraph, joiner)
    return parts + _code(code)


def _code(lines: Sequence[Line]) -> list[Passage]:
    """Indented as on the page, where a character is about 0.6 of the font's size wide."""
    if not lines:
        return []
    margins = {page: min(line.left for line in on) for page, on in groupby(lines, key=lambda line: line.page)}
    indented = (
        " " * round((line.left - margins[line.page]) / (0.6 * line.style.size or 1)) + line.text
        for line in lines
    )
    return [code_passage("\n".join(indented), place=f"page {lines[0].page}")]


def _without_figure_labels(paragraphs: list[Paragraph], body: Style) -> list[Paragraph]:
    """The scraps of text just above a figure's caption are the figure's own."""
    kept: list[Paragraph] = []
    for paragraph in paragraphs:
        if is_caption(paragraph[0].text) and paragraph[0].text.lower().startswith("fig"):
            below = paragraph[0]
            while (
                kept and _is_scrap(kept[-1], body) and below.baseline - kept[-1][-1].baseline < 7 * body.size
            ):
                below = kept.pop()[0]
        kept.append(paragraph)
    return kept


def _is_scrap(paragraph: Paragraph, body: Style) -> bool:
    text, style = " ".join(line.text for line in paragraph), paragraph[0].style
    if ends_sentence(text) or text.endswith(":") or BULLET.match(text) or numbered_level(text):
        return False
    is_heading = (style.bold and style.size >= body.size) or role_of(text) is not Role.TEACHING
    return bool(paragraph[0].cells) or (length_in_words(text) < 8 and not is_heading)


def _is_spaced_heading(line: Line, body: Style) -> bool:
    return line.style.size > 1.12 * body.size and numbered_level(line.text) is not None


def _is_heading(paragraph: Paragraph, text: str, body: Style) -> bool:
    style = paragraph[0].style
    if len(paragraph) > 3 or BULLET.match(text) or is_caption(text) or not any(map(str.isalpha, text)):
        return False
    if style.size > 1.12 * body.size:
        return length_in_words(text) <= 20 and not (text.endswith(".") and length_in_words(text) > 4)
    if not looks_like_heading(text) or style.size < 0.9 * body.size:
        return False
    if all(line.style.bold for line in paragraph) and not body.bold:
        return True
    # Set like the text around it: only its wording can show it.
    is_section = re.match(r"\d+\.\d+\.? +[A-Z]", text) is not None or numbered_level(text) == 1
    return len(paragraph) == 1 and (is_section or (text[0].isalpha() and role_of(text) is not Role.TEACHING))


def _level(style: Style, text: str) -> int:
    """Larger type is further out. Levels are only ever compared."""
    return -round(style.size * 2) * 10 - 5 * style.bold + max((numbered_level(text) or 0) - 2, 0)


def _add_heading(parts: list[Part], heading: Heading) -> None:
    last = parts[-1] if parts else None
    if isinstance(last, Heading) and is_bare_division(last.text):
        parts[-1] = Heading(min(last.level, heading.level), f"{last.text}: {heading.text}")
    else:
        parts.append(heading)


def _is_label(paragraph: Paragraph, text: str, body: Style) -> bool:
    small = paragraph[0].style.size < 0.85 * body.size
    return small and length_in_words(text) < 5 and not BULLET.match(text) and not ends_sentence(text)


def _joined(lines: Sequence[Line | Fragment], joiner: LineJoiner) -> list[Run]:
    runs: list[Run] = []
    for index, line in enumerate(lines):
        runs += (run for before, run in pairwise([Run(""), *line.runs]) if not _is_note_mark(before, run))
        if index + 1 < len(lines):
            ending = joiner.ending(line.text, lines[index + 1].text)
            last = runs.pop()
            kept = last.text[:-1] if len(ending) < len(line.text) else last.text + ending[len(line.text) :]
            runs.append(replace(last, text=kept))
    return runs


def _is_note_mark(before: Run, run: Run) -> bool:
    """A raised number after a stop or a long word cites something; after "10" or "cm" it is a power."""
    return run.script == "sup" and bool(
        _NOTE_MARK.fullmatch(run.text.strip()) and _BEFORE_NOTE_MARK.search(before.text)
    )


def _passages(paragraph: Paragraph, joiner: LineJoiner) -> Iterator[Passage]:
    """One passage a page, and one of its own for a sentence that runs over the page's end."""
    whole = passage_of(_joined(paragraph, joiner), f"page {paragraph[0].page}")
    pages = [(page, len(list(lines))) for page, lines in groupby(paragraph, key=lambda line: line.page)]
    if len(pages) == 1:
        yield whole
        return
    counts = list(accumulate(count for _, count in pages))[:-1]
    turns = [len(passage_of(_joined(paragraph[:count], joiner)).text) for count in counts]
    cuts = [0, *(found.end() for found in _SENTENCE_BREAK.finditer(whole.text)), len(whole.text)]

    def place(sentence: tuple[int, int]) -> str:
        first, last = (pages[sum(turn <= at for turn in turns)][0] for at in (sentence[0], sentence[1] - 2))
        return f"page {first}" if first >= last else f"pages {first}–{last}"

    for cited, sentences in groupby(pairwise(cuts), key=place):
        text = "".join(whole.text[start:end] for start, end in sentences).strip()
        emphasised = tuple(term for term in whole.emphasised if term in text)
        yield replace(whole, text=text, place=cited, emphasised=emphasised, markup="")
