"""Rows of cells to questions and back, for CSV and XLSX alike."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from string import ascii_uppercase
from typing import Any, NamedTuple

from foilsmith.core.errors import InputError
from foilsmith.core.questions import Evidence, Kind, Question
from foilsmith.formats import limits
from foilsmith.formats.questions.collector import Choice, Collector, LoneKey, Losses, Malformed, single_answer
from foilsmith.formats.questions.columns import Columns, read_headings
from foilsmith.formats.questions.sheet_keys import Key, habit
from foilsmith.formats.questions.tidying import printable

MAX_TITLE_ROWS = 50
NO_HEADER = 'has no header row with a "Question" column. Use headings such as "Question, A, B, C, D, Answer".'

_TAG = re.compile(r' ?(?:"((?:[^"]|"")+)"|([^,;\n]+))')
_LETTER = re.compile(r"\(?[A-Ha-h][.)]?")
_KINDS = {kind.value: kind for kind in Kind}


class Row(NamedTuple):
    number: int
    cells: Sequence[str]
    fault: str = ""  # why its cells cannot be trusted

    def cell(self, column: int | None) -> str:
        return self.cells[column].strip() if column is not None and column < len(self.cells) else ""

    @property
    def is_filled(self) -> bool:
        return bool(self.fault or "".join(self.cells).strip())


def find_header(rows: Iterator[Row]) -> Columns | None:
    """Uses up the rows down to the header."""
    headings = (read_headings(row.cells) for row in islice(filter(_is_filled, rows), MAX_TITLE_ROWS))
    return next((columns for columns in headings if columns.is_header), None)


def _is_filled(row: Row) -> bool:
    return row.is_filled


def read_table(rows: Iterator[Row], found: Collector, sheet: str = "") -> bool:
    """Reads the questions under the header. False if there is no header."""
    if (columns := find_header(rows)) is None:
        return False
    where = f"{found.name}, {sheet}".removesuffix(", ")
    columns.require_clear(where, found.unfinished)
    body = list(islice(filter(_is_filled, rows), limits.MAX_QUESTIONS + 1))
    found.expect(len(body))
    keys = [
        Key.read(row.cell(columns.fields["answer"]), _options(row, columns), columns.numbered) for row in body
    ]
    # Letters for keys mean that the options are there after all, under headings that are not known.
    if keys and all(_LETTER.fullmatch(key.cell) for key in keys):
        columns.require_clear(where)
    if not found.unfinished:
        columns.others = {}
    if columns.numbered and any(key.cell == "0" and key.by_text is None for key in keys):
        raise InputError(
            f"{where} has a key of 0, so its keys may count from 0. Give them as letters or text."
        )
    usual = habit(keys)
    for row, key in zip(body, keys, strict=True):
        if not _repeats_header(row, columns):
            place = f"{sheet}, row {row.number}".removeprefix(", ")
            found.take(place, partial(_question, row, columns, key, usual, found.several_keys))
    return True


def _repeats_header(row: Row, columns: Columns) -> bool:
    named = [row.cell(columns.fields[name]) for name in ("stem", "answer")]
    return len(named[0]) < 30 and read_headings(named).fields == {"stem": 0, "answer": 1}


def _options(row: Row, columns: Columns) -> dict[int, str]:
    return {
        position: text for position, column in sorted(columns.options.items()) if (text := row.cell(column))
    }


def _question(
    row: Row, columns: Columns, key: Key, usual: str | None, several_keys: bool, losses: Losses
) -> Question:
    if row.fault:
        raise Malformed(row.fault)
    if "".join(row.cells[columns.width :]).strip():
        raise Malformed(
            "it has more cells than the header; in CSV, put quotes around text that holds the separator"
        )
    if not key.cell:
        raise Malformed("the question has no key")
    fields = _details({name: row.cell(column) for name, column in columns.fields.items()})
    fields["other_fields"] = {name: row.cell(at) for name, at in columns.others.items() if row.cell(at)}
    if not columns.options:
        distractors = tuple(filter(None, map(row.cell, columns.distractors)))
        if not distractors:
            raise LoneKey(Question(answer=key.cell, **fields))
        return Question(answer=key.cell, distractors=distractors, **fields)
    options = _options(row, columns)
    if not options and not _LETTER.fullmatch(key.cell):
        raise LoneKey(Question(answer=key.cell, **fields))
    if not options or (len(options) == 1 and key.by_label is None and key.by_text is None):
        raise Malformed("the question has fewer than two options")
    right = (several_keys and key.several(options)) or {key.position(usual)}
    choices = [
        Choice(text, position in right, row.cell(columns.option_feedback.get(position)))
        for position, text in options.items()
    ]
    return single_answer(choices, losses, **fields)


def _details(cells: dict[str, str]) -> dict[str, Any]:
    fields: dict[str, Any] = {
        name: cells[name] for name in ("id", "passage", "feedback", "topic", "language") if cells.get(name)
    }
    if quotation := cells.get("evidence"):
        fields["evidence"] = Evidence(
            text=quotation, source=cells.get("source", ""), location=cells.get("location", "")
        )
    tags = (quoted.replace('""', '"') or bare.strip() for quoted, bare in _TAG.findall(cells.get("tags", "")))
    return fields | {
        "stem": cells["stem"],
        "tags": tuple(filter(None, tags)),
        "kind": _KINDS.get(cells.get("kind", "").lower()),
        "shuffle": cells.get("shuffle", "").lower() not in ("no", "false", "0"),
    }


def to_table(questions: Iterable[Question]) -> Iterator[list[str]]:
    """A header and a row a question, without the columns that no question uses."""
    rows = [_cells(question) for question in questions]
    used = {"Question", "A", "B", "Answer"}.union(*rows)
    order = [
        *("Question", *ascii_uppercase, "Answer", "Passage", "Feedback"),
        *(f"Feedback {letter}" for letter in ascii_uppercase),
        *("Evidence", "Source", "Location", "Topic", "Tags", "Kind", "Language", "Shuffle", "ID"),
    ]
    header = [heading for heading in order if heading in used]
    header += dict.fromkeys(heading for row in rows for heading in row if heading not in header)
    yield header
    for row in rows:
        yield [row.get(heading, "") for heading in header]


def _cells(question: Question) -> dict[str, str]:
    evidence = question.evidence or Evidence(text="")
    tags = ('"' + tag.replace('"', '""') + '"' if re.search('[,;"]', tag) else tag for tag in question.tags)
    cells = {
        "Question": question.stem,
        "Answer": _key_cell(question),
        "Passage": question.passage,
        "Feedback": question.feedback,
        "Evidence": evidence.text,
        "Source": evidence.source,
        "Location": evidence.location,
        "Topic": question.topic,
        "Tags": ", ".join(tags),
        "Kind": question.kind and question.kind.value,
        "Language": question.language,
        "Shuffle": "" if question.shuffle else "no",
        "ID": question.id,
    }
    for letter, option in zip(ascii_uppercase, question.options, strict=False):
        cells[letter] = option
        cells[f"Feedback {letter}"] = question.option_feedback.get(option)
    for name, value in question.other_fields.items():
        # A JSON field such as "source" or "b" must not pass for one of the sheet's own columns.
        heading = (
            name if name in read_headings([name, *[""] * limits.MAX_OPTIONS]).others else f"Other {name}"
        )
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        cells[printable(heading)] = printable(text)
    return {heading: text for heading, text in cells.items() if text}


def _key_cell(question: Question) -> str:
    """The key's letter, with its text too where the letter alone is the text of another option."""
    letter = ascii_uppercase[question.answer_index or 0]
    return f"{letter}) {question.answer}" if letter in map(str.upper, question.distractors) else letter
