"""Where each question of a typed quiz starts and ends, and what each of its lines is."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from string import ascii_uppercase
from typing import NamedTuple

from foilsmith.formats.questions.collector import quoted

OPTION = re.compile(r"(?P<star>\\?[*✓✔]\s?)?\(?(?P<label>[A-Za-z])[.)]\s*(?P<text>.*)")
ANSWER = re.compile(r"(?:(?:correct )?answer|ans|key)[ \t\xa0]*:(.*)", re.IGNORECASE)
NUMBER = re.compile(
    r"(?:Q(?:uestion)? ?(?=\d+(?:[.):]|$))|\((?=\d+\))|(?=\d+[.)]))(\d{1,6})(?:[.):](?:\s+|(?=[A-Z])|$)|$)"
)
_DETAIL = re.compile(
    r"(explanation|feedback|rationale|topic|level|objective|difficulty|points)\s*:\s*(.*)", re.IGNORECASE
)
_MAY_HOLD_OPTIONS = re.compile(r"[.)]\s")
_NEXT_IN_ROW = re.compile(r"(?<!\s)\s++(?=(?:\\?\*)?\(?([A-Za-z])[.)]\s)")


class Line(NamedTuple):
    number: int
    text: str  # not empty, and without the spaces around it
    indent: str = ""
    after_gap: bool = False
    stressed: bool = False  # all in bold, underlined or highlighted
    is_code: bool = False  # in fenced code or a table, where nothing is a label
    is_fixed_width: bool = False

    @property
    def label(self) -> str:
        option = None if self.is_code else OPTION.match(self.text)
        return option["label"].upper() if option else ""

    @property
    def question_number(self) -> int | None:
        number = None if self.is_code else NUMBER.match(self.text)
        return int(number[1]) if number else None


_END = Line(0, "", after_gap=True)


@dataclass
class Draft:
    lead: list[Line] = field(default_factory=list)  # the stem, after any titles and unanswered questions
    options: list[list[Line]] = field(default_factory=list)
    answer: Line | None = None
    details: dict[str, list[Line]] = field(default_factory=dict)
    fault: str = ""
    end: int = 0  # the line where the next question starts

    @property
    def expected(self) -> str:
        return ascii_uppercase[len(self.options) : len(self.options) + 1] or "none"


def drafts(lines: Sequence[Line]) -> Iterator[Draft]:
    draft, at = Draft(), 0
    labels = [*(line.label for line in lines), ""]
    while at < len(lines):
        line, label, is_stem = lines[at], labels[at], labels[at + 1] == "A"
        is_open = draft.answer is None
        taken = 1
        if not (label or line.is_code) and ANSWER.match(line.text):
            if not is_open:
                yield draft
                draft = Draft()
            draft.answer = line
        elif (
            (draft.options or not is_open) and not (label or is_stem) and (detail := _DETAIL.match(line.text))
        ):
            rest, stop = _run_on(lines, labels, at + 1)
            rest = [] if stop.label == "A" or ANSWER.match(stop.text) else rest
            draft.details.setdefault(detail[1].lower(), []).extend([line._replace(text=detail[2]), *rest])
            taken += len(rest)
        elif is_open and is_stem and draft.options and label == draft.expected and not line.after_gap:
            # They were statements, which the real options go on to name.
            draft.lead += [*(part for option in draft.options for part in option), line]
            draft.options = []
        elif is_open and not is_stem and label and (draft.options or (label == "A" and draft.lead)):
            for option in [line] if labels[at + 1] == chr(ord(label) + 1) else _in_row(line):
                if (label if option is line else option.label) != draft.expected:
                    draft.fault = draft.fault or f"option {option.label} stands where {draft.expected} should"
                draft.options.append([option])
        elif is_open and draft.options and (rest := _rest_of_option(lines, labels, at, draft)):
            draft.options[-1] += rest
            taken = len(rest)
        else:
            if draft.options or not is_open:
                draft.end = line.number
                yield draft
                draft = Draft()
            if (
                label == "A"
                and not is_stem
                and not draft.lead
                and _run_on(lines, labels, at + 1)[1].label != "A"
            ):
                draft.options.append([line])
            else:
                draft.lead.append(line)
        at += taken
    if draft.lead or draft.options or draft.answer:
        draft.end = lines[-1].number
        yield draft


def _run_on(lines: Sequence[Line], labels: Sequence[str], start: int) -> tuple[list[Line], Line]:
    """The lines from here that go on with the one before, and the first that does not."""
    for at in range(start, len(lines)):
        line = lines[at]
        is_new = (
            labels[at]
            or line.question_number is not None
            or ANSWER.match(line.text)
            or _DETAIL.match(line.text)
        )
        if not line.is_code and (is_new or line.after_gap):
            return list(lines[start:at]), line
    return list(lines[start:]), _END


def _rest_of_option(lines: Sequence[Line], labels: Sequence[str], at: int, draft: Draft) -> list[Line]:
    rest, stop = _run_on(lines, labels, at)
    if not rest or stop.label == "A":
        return []
    if stop.label != draft.expected and not ANSWER.match(stop.text):
        return rest if rest[0].text[0].islower() or rest[0].indent or rest[0].is_code else []
    for line in rest:
        if not line.is_code and (
            OPTION.match(line.text.lstrip("*-•> ")) or re.match(rf"{draft.expected}\b", line.text)
        ):
            draft.fault = (
                draft.fault or f'the option {quoted(line.text)} needs a label like "{draft.expected})"'
            )
    return rest


def _in_row(line: Line) -> list[Line]:
    """The options of a line such as "a) oak  b) elm". One space will do only if the line has them all."""
    if not _MAY_HOLD_OPTIONS.search(line.text, 4):
        return [line]
    starts, label = [0], line.label
    for gap in _NEXT_IN_ROW.finditer(line.text):
        if ord(gap[1].upper()) == ord(label) + len(starts) and (gap[0] != " " or label == "A"):
            starts.append(gap.end())
    ends = [*starts[1:], len(line.text)]
    return [line._replace(text=line.text[start:end].strip()) for start, end in zip(starts, ends, strict=True)]
