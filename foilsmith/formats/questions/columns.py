"""What the headings of a spreadsheet mean."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from string import ascii_lowercase

from foilsmith.core.errors import InputError
from foilsmith.formats.questions.collector import quoted

_HEADINGS = {
    "stem": "question|questions|question text|stem|question stem|prompt|frage|pregunta|вопрос|题目|問題",
    "answer": "answer|answers|key|answer key|correct|correct answer|right answer|correct option"
    "|correct choice|correct letter|answer letter|correct response|solution|ans"
    "|correct answers|correct answer s|antwort|lösung|respuesta|ответ|答案",
    "id": "id|question id",
    "passage": "passage|context|support|reading",
    "feedback": "feedback|general feedback|explanation|answer explanation|rationale",
    "evidence": "evidence",
    "source": "source",
    "location": "location",
    "topic": "topic|category",
    "level": "level|bloom|blooms|bloom s|bloom level|blooms level|bloom s level|bloom s taxonomy"
    "|blooms taxonomy|cognitive level",
    "objective": "objective|objectives|learning objective|learning objectives|outcome|learning outcome|lo",
    "difficulty": "difficulty|difficulty level",
    "points": "points|point|pts|point value|marks|mark|score|grade points|default grade|default mark",
    "image": "image|image link|image url|image file|picture",
    "type": "type|question type",
    "tags": "tags|tag|keywords",
    "kind": "kind",
    "language": "language",
    "markup": "markup",
    "shuffle": "shuffle",
}
_FIELDS = {heading: name for name, headings in _HEADINGS.items() for heading in headings.split("|")}
_OPTION = re.compile(
    r"(?:(?:answer option|answer choice|option|choice|answer|response|alternative|opt) ?)?([a-z]|\d\d?)"
)
_DISTRACTOR = re.compile(
    r"(?:distract[oe]r|foil|(?:wrong|incorrect)(?: answer| option| choice)?) ?(?:[a-z]|\d\d?)?"
)
_HINT = re.compile(r"(?:\s[-–—\s]|:|\n)\s*\S+\s+\S+\s+\S.*", re.DOTALL)  # "Question - max 120 characters"
_OPTION_FEEDBACK = re.compile(r"feedback ?([a-z]|\d\d?)")


@dataclass
class Columns:
    """Column numbers by meaning. Options are keyed by their position, from 0."""

    width: int = 0
    fields: dict[str, int] = field(default_factory=dict)
    options: dict[int, int] = field(default_factory=dict)
    option_feedback: dict[int, int] = field(default_factory=dict)
    distractors: list[int] = field(default_factory=list)
    numbered: bool = False  # "Option 1" rather than "A"
    unknown: list[str] = field(default_factory=list)
    others: dict[str, int] = field(default_factory=dict)  # by heading: the unknown, and a row's number
    numbering: list[str] = field(default_factory=list)  # the headings of a row's number
    headings: Sequence[str] = ()
    repeated: list[str] = field(default_factory=list)

    @property
    def is_header(self) -> bool:
        return "stem" in self.fields and bool("answer" in self.fields or self.options or self.distractors)

    def heading(self, number: int) -> str:
        return self.headings[number] if number < len(self.headings) else ""

    def keep(self, number: int) -> str:
        """Has this column kept as it is, under the name returned."""
        name = self.heading(number) or "Column"
        name = f"{name} {number + 1}" if name in self.others or name == "Column" else name
        self.others[name] = number
        return name

    def require_clear(self, where: str, may_lack_options: bool = False) -> None:
        if "answer" not in self.fields:
            raise InputError(f'{where} has no column for the key. Head one "Answer".')
        if self.repeated:
            raise InputError(f"{where} has two columns that could be {quoted(self.repeated[0])}. Rename one.")
        if self.options and self.distractors:
            raise InputError(f"{where} has both option and distractor columns. Keep one sort.")
        if self.unknown and not (self.options or self.distractors or may_lack_options):
            raise InputError(
                f"{where} has no option columns, and {quoted(self.unknown[0])} is not a known heading. "
                'Head the options "A", "B", "C" and so on.'
            )


def read_headings(cells: Sequence[str]) -> Columns:
    columns = Columns(headings=[cell.strip() for cell in cells])
    for number, cell in enumerate(cells):
        if not cell.strip():
            continue
        columns.width = number + 1
        heading = _normalise(cell)
        if heading in _FIELDS:
            name = _FIELDS[heading]
            if columns.fields.setdefault(name, number) == number:
                continue
            if name in ("stem", "answer"):
                columns.repeated.append(cell)
            else:
                columns.keep(number)
        elif (option := _OPTION.fullmatch(heading)) and _position(option[1]) <= len(cells):
            columns.numbered = option[1].isdigit()
            if columns.options.setdefault(_position(option[1]), number) != number:
                columns.repeated.append(cell)
        elif _DISTRACTOR.fullmatch(heading):
            columns.distractors.append(number)
        elif feedback := _OPTION_FEEDBACK.fullmatch(heading):
            columns.option_feedback[_position(feedback[1])] = number
        else:
            name = columns.keep(number)
            is_number = heading in ("", "no", "number", "question no", "question number")
            (columns.numbering if is_number else columns.unknown).append(name)
    if not columns.options:
        for number in columns.option_feedback.values():
            columns.keep(number)
    return columns


def _normalise(cell: str) -> str:
    """ "Correct_Answer (A-D)*" is "correct answer", and "Question #" is not "question"."""
    heading = _HINT.sub("", re.sub(r"(?s)(?<=\w)\s*\(.*\)", "", cell[:200].strip()))
    heading = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).casefold().replace("#", " no ")
    return " ".join(re.findall(r"[^\W_]+", heading))


def _position(label: str) -> int:
    return int(label) - 1 if label.isdigit() else ascii_lowercase.index(label)
