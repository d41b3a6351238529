"""Plain text: hard-wrapped or a paragraph to a line, with headings as people type them."""

import re
from collections.abc import Iterator
from itertools import pairwise

from foilsmith.core.markup.parsing import code_block_at
from foilsmith.formats.decoding import decode
from foilsmith.formats.documents import subtitles
from foilsmith.formats.documents.apparatus import Role, role_of
from foilsmith.formats.documents.headings import UNSTYLED_LEVEL, looks_like_heading, numbered_level
from foilsmith.formats.documents.hyphens import LineJoiner
from foilsmith.formats.documents.parts import (
    BULLET,
    LIST_LABEL,
    Heading,
    Part,
    Passage,
    Reading,
    Run,
    code_passage,
    ends_sentence,
    passage_of,
    row_of,
    tidy,
)
from foilsmith.formats.documents.templates import without_front_matter

_Line = tuple[int, str]

_RULE = re.compile(r"\s*([-=~*_#])(?: ?\1){2,}\s*")
_HASHED = re.compile(r"(#{1,6}) +(.+)")
_PAGE_NUMBER = re.compile(r"[-–\[ ]*(?:page )?\d{1,4}(?: of \d+)?[-–\] ]*", re.IGNORECASE)
_WIDEST_WRAP = 135


def read(name: str, data: bytes) -> Reading:
    lines = without_front_matter(decode(name, data)).splitlines()
    if subtitles.is_transcript(lines):
        return subtitles.reading_of(lines)
    joiner = LineJoiner(lines)
    lengths = sorted(len(line.rstrip()) for line in lines if line.strip())
    margin = min(lengths[len(lengths) * 9 // 10], _WIDEST_WRAP) if lengths else 0
    parts: list[Part] = []
    guessed: dict[int, Heading] = {}
    for chunk in _chunks(lines):
        if isinstance(chunk, Passage):
            parts.append(chunk)
            continue
        for paragraph in _paragraphs(chunk, margin):
            if _RULE.fullmatch(paragraph[0][1]):
                continue
            part, text = _part(paragraph, joiner), tidy(paragraph[0][1])
            alone = len(paragraph) == len(chunk)
            in_list = not alone and (LIST_LABEL.match(text) or (parts and parts[-1].text.endswith(":")))
            is_line = (
                isinstance(part, Passage)
                and part.is_words
                and len(paragraph) == 1
                and "\t" not in paragraph[0][1].strip()
            )
            if is_line and not in_list and looks_like_heading(text):
                level = numbered_level(text) or UNSTYLED_LEVEL - text.isupper()
                guessed[len(parts)] = Heading(level, text.rstrip(":"))
            parts.append(part)
    return Reading([guessed[n] if _heads(n, guessed, len(parts)) else part for n, part in enumerate(parts)])


def _chunks(lines: list[str]) -> Iterator[list[_Line] | Passage]:
    """The runs of lines between empty ones, and the code between fences."""
    chunk: list[_Line] = []
    index = 0
    while index <= len(lines):
        line = lines[index].rstrip() if index < len(lines) else ""
        fenced = code_block_at(lines, index) if "```" in line else None
        if chunk and (fenced or not line):
            yield chunk
            chunk = []
        if fenced:
            yield code_passage(fenced[0].text, fenced[0].language, f"line {index + 1}")
        elif line and not _PAGE_NUMBER.fullmatch(line):
            chunk.append((index + 1, line))
        index = min(fenced[1], len(lines)) if fenced else index + 1


def _heads(index: int, guessed: dict[int, Heading], total: int) -> bool:
    """A short line with nothing of its own under it is a note, unless it is worded or placed as a title."""
    heading = guessed.get(index)
    if heading is None:
        return False
    has_text = index + 1 < total and index + 1 not in guessed
    is_title = index == 0 and total > 2 and 2 not in guessed
    is_marked = heading.level < UNSTYLED_LEVEL and not LIST_LABEL.match(heading.text)
    opens_sections = index + 1 in guessed and guessed[index + 1].level > heading.level
    return has_text or is_title or is_marked or opens_sections or role_of(heading.text) is not Role.TEACHING


def _paragraphs(chunk: list[_Line], margin: int) -> Iterator[list[_Line]]:
    paragraph = chunk[:1]
    for (_, previous), line in pairwise(chunk):
        underlines = len(paragraph) == 1 and _RULE.fullmatch(line[1]) and not ends_sentence(previous)
        if not underlines and _starts_paragraph(previous, line[1], margin, first=len(paragraph) == 1):
            yield paragraph
            paragraph = []
        paragraph.append(line)
    yield paragraph


def _starts_paragraph(previous: str, line: str, margin: int, first: bool) -> bool:
    text = line.lstrip()
    if _RULE.fullmatch(previous) or _RULE.fullmatch(line) or _HASHED.match(previous) or _HASHED.match(line):
        return True
    had_room = len(previous) + len(text.split()[0]) < margin * 0.8
    closed = ends_sentence(previous) or previous.endswith(":")
    if BULLET.match(text) or "\t" in text:
        return True
    if LIST_LABEL.match(text):
        return had_room or closed or LIST_LABEL.match(previous.lstrip()) is not None
    if text[0].islower():
        return False
    if closed:
        indented = line[0].isspace() and not previous[0].isspace()
        return had_room or indented or len(previous) > _WIDEST_WRAP
    return had_room and (first or "\t" in previous.lstrip())


def _part(paragraph: list[_Line], joiner: LineJoiner) -> Part:
    place = f"line {paragraph[0][0]}"
    lines = [line.strip() for _, line in paragraph]
    if len(lines) == 2 and _RULE.fullmatch(lines[1]):
        return Heading(1 if lines[1][0] == "=" else 2, tidy(lines[0]))
    if len(lines) == 1:
        text = tidy(lines[0])
        if hashed := _HASHED.match(text):
            return Heading(len(hashed.group(1)), hashed.group(2).rstrip("# "))
        if "\t" in lines[0] and not (BULLET.match(lines[0]) or LIST_LABEL.match(lines[0])):
            return row_of([[Run(cell)] for cell in re.split(r"\t+", lines[0])], place)
    wrapped = "".join(joiner.ending(line, following) for line, following in pairwise(lines))
    return passage_of([Run(wrapped + lines[-1])], place)
