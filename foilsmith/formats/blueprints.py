"""An exam's blueprint: a sheet with the columns `topic`, `level` and `count`."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import islice

from foilsmith.core.errors import InputError
from foilsmith.core.exams import MAX_LENGTH, Cell
from foilsmith.core.jobs import MAX_NAME_LENGTH
from foilsmith.core.questions import Level
from foilsmith.core.wording import name_key
from foilsmith.formats import limits
from foilsmith.formats.questions.labels import read_labels
from foilsmith.formats.questions.sheets import Row
from foilsmith.formats.tables import read_table

_MAX_BYTES = 5 * limits.MEGABYTE
_MAX_ROWS = 5000
_COLUMNS = ("topic", "level", "count")
_HEADINGS = {
    **dict.fromkeys(("topic", "topics", "category"), "topic"),
    **dict.fromkeys(("level", "levels", "cognitive level", "bloom level", "bloom's level"), "level"),
    **dict.fromkeys(("count", "questions", "items", "number of questions", "how many"), "count"),
}
_ANY = ("", "any", "*", "-")
_TOTAL = ("total", "totals", "sum", "grand total")
_WHOLE = re.compile(r"([0-9]{1,9})(?:[.,]00?)?")


def _word(text: str) -> str:
    return name_key(unicodedata.normalize("NFKC", text)).rstrip(":")


def _columns(headings: Sequence[str]) -> list[str] | None:
    """The headings, with ours in their usual words."""
    names = [_HEADINGS.get(_word(heading), heading) for heading in headings]
    return names if "count" in names and ("topic" in names or "level" in names) else None


def read_blueprint(name: str, data: bytes) -> tuple[Cell, ...]:
    limits.check_file_size(name, len(data), _MAX_BYTES)
    if (table := read_table(name, data, _columns)) is None:
        raise InputError(
            f'{name} has no header row. A blueprint has the columns "topic", "level" and "count".'
        )
    names, body = table
    absent = [each for each in _COLUMNS if each not in names]
    if absent and (unknown := [each for each in names if each and each not in _COLUMNS]):
        raise InputError(
            f'{name} has no column "{absent[0]}". Rename "{unknown[0][:40]}", or add an empty one.'
        )
    if twice := [each for each in _COLUMNS if names.count(each) > 1]:
        raise InputError(f"{name} has two columns for the {twice[0]}. Remove or rename one.")
    if len(rows := list(islice(body, _MAX_ROWS + 1))) > _MAX_ROWS:
        raise InputError(f"{name} has more than {_MAX_ROWS:,} rows.")
    cells: list[Cell] = []
    for row in rows:
        try:
            cells += _cells(row, names, sum(cell.count for cell in cells))
        except ValueError as fault:
            raise InputError(f"{name}, row {row.number}: {fault}.") from None
    if not cells:
        raise InputError(f"{name} asks for no questions.")
    return tuple(cells)


def _cells(row: Row, names: Sequence[str], so_far: int) -> list[Cell]:
    """No cell for a row that asks for nothing, or that adds up the others."""
    if row.fault:
        raise ValueError(row.fault)
    topic, level, count = (row.cell(names.index(each) if each in names else None) for each in _COLUMNS)
    if not (topic or level or count):
        return []
    if not (whole := _WHOLE.fullmatch(_word(count))):
        raise ValueError(
            f'the count must be a whole number, not "{count[:40]}"' if count else "it has no count"
        )
    if not (number := int(whole[1])):
        return []
    if so_far and any(_word(cell) in _TOTAL for cell in row.cells):
        if number != so_far:
            raise ValueError(f"it gives a total of {number:,}, but the rows above add up to {so_far:,}")
        return []
    if so_far + number > MAX_LENGTH:
        raise ValueError(f"a form can have at most {MAX_LENGTH} questions")
    if len(topic) > MAX_NAME_LENGTH:
        raise ValueError(f"a topic can have at most {MAX_NAME_LENGTH} characters")
    if (known := read_labels({"level": level}).get("level")) is None and _word(level) not in _ANY:
        raise ValueError(f'the level must be {", ".join(Level)} or empty, not "{level[:40]}"')
    return [Cell(topic="" if _word(topic) in _ANY else topic, level=known, count=number)]
