"""The list of answers at the end of a typed quiz."""

import re
from collections.abc import Sequence

from foilsmith.formats.questions.typed_layout import NUMBER, Line

_HEADING = re.compile(
    r"\W*(?:(?:correct )?answers|answer (?:key|sheet|list)|key|solutions|mark scheme)\b"
    r"(?:[^\w:]*$|\s*[:-]\s*(.*)| (?:to|for) .{1,60})",
    re.IGNORECASE,
)
_PAIR = re.compile(
    r"[\s,;|]*+(?:Q(?:uestion)? ?)?(\d{1,6})[\s.):=|–—-]*+"
    r"\(?(true|false|[a-z](?:(?:, ?| and | & )[a-z])*)\b[.)]?[\s,;|]*+",
    re.IGNORECASE,
)
_TABLE_RULE = re.compile(r"[|\s:-]+|\|[^\d]*\|")  # or a table's headings


def split_answer_list(lines: Sequence[Line]) -> tuple[Sequence[Line], list[tuple[int, Line]], list[Line]]:
    """The quiz, each answer with its question's number, and the list's lines that give no answer."""
    for at in range(len(lines) - 1, -1, -1):
        if heading := _HEADING.fullmatch(lines[at].text):
            first = [lines[at]._replace(text=heading[1])] if heading[1] else []
            listed = [*first, *lines[at + 1 :]]
            answers, unread = _answers(listed)
            is_stem = any(line.label == "A" for line in listed[1:]) or (first and not _answers(first)[0])
            if answers and not is_stem:
                return lines[:at], answers, unread
            break
    start = len(lines)
    while start and _pairs(lines[start - 1]):
        start -= 1
    return lines[:start], *_answers(lines[start:])


def _answers(lines: Sequence[Line]) -> tuple[list[tuple[int, Line]], list[Line]]:
    answers, unread = [], []
    for line in lines:
        if pairs := _pairs(line):
            answers += pairs
        elif number := NUMBER.match(line.text):
            answers.append((int(number[1]), line._replace(text=line.text[number.end() :])))
        elif not _TABLE_RULE.fullmatch(line.text):
            unread.append(line)
    return answers, unread


def _pairs(line: Line) -> list[tuple[int, Line]]:
    """The answers on a line such as "1. B  2. A", if it holds nothing else."""
    pairs, at = [], 0
    while pair := _PAIR.match(line.text, at):
        pairs.append((int(pair[1]), line._replace(text=pair[2])))
        at = pair.end()
    return pairs if at == len(line.text) else []
