"""Which option a spreadsheet's Answer cell names: by its letter, its number or its text."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from string import ascii_lowercase

from foilsmith.core.errors import InputError
from foilsmith.formats.questions.collector import Malformed, Unsupported, quoted

_LABEL = re.compile(r"(?:(?:option|choice|answer) ?)?\(?([a-z]|\d\d?)(?:(?<=\d)\.0|[.)])?")
_LABEL_AND_TEXT = re.compile(r"\(?([A-Za-z])[.):] *(.+)", re.DOTALL)
_SEVERAL = re.compile(r"[a-h](?: ?(?:[,;&/+ ]|and) ?[a-h])+|[1-8](?: ?(?:[,;& ]|and) ?[1-8])+")


@dataclass(frozen=True)
class Key:
    """The two ways to read one cell. With the options B, A and O, the key "A" could be either."""

    cell: str
    by_label: int | None
    by_text: int | None

    @classmethod
    def read(cls, cell: str, options: Mapping[int, str], numbered: bool) -> "Key":
        if both := _LABEL_AND_TEXT.fullmatch(cell):
            position = ascii_lowercase.index(both[1].lower())
            if _fold(options.get(position, "")) == _fold(both[2]):
                return cls(cell, position, position)
        by_label = None
        if (label := _LABEL.fullmatch(_fold(cell))) and (numbered or label[1].isalpha()):
            by_label = int(label[1]) - 1 if label[1].isdigit() else ascii_lowercase.index(label[1])
        same = [position for position, text in options.items() if text == cell]
        alike = same or [position for position, text in options.items() if _fold(text) == _fold(cell)]
        by_text = by_label if by_label in same else alike[0] if same or len(alike) == 1 else None
        return cls(cell, by_label if by_label in options else None, by_text)

    def several(self, options: Mapping[int, str]) -> set[int]:
        """The options that a cell such as "A, C", "1 3" or "134" names, if it is no option's text."""
        labels = re.sub(r"\b(?:and|и)\b|[,;&/+. ]", "", _fold(self.cell))
        letters = ascii_lowercase if labels.isalpha() else "123456789"
        positions = {letters.find(label) for label in labels}
        listed = self.by_text is None and 1 < len(positions) == len(labels) and positions <= set(options)
        return positions if listed else set()

    def position(self, habit: str | None) -> int:
        readings = {"label": self.by_label, "text": self.by_text}
        if habit and (usual := readings[habit]) is not None:
            return usual
        positions = {position for position in readings.values() if position is not None}
        if len(positions) == 1:
            return positions.pop()
        if positions:
            raise Malformed(
                f"the key {quoted(self.cell)} is the label of one option and the text of another; "
                'write both, as in "B) text"'
            )
        if _SEVERAL.fullmatch(_fold(self.cell)):
            raise Unsupported("not single-answer: several options are marked as right")
        raise Malformed(f"the key {quoted(self.cell)} is neither the letter nor the text of an option")


def read_keys(where: str, rows: Sequence[tuple[str, Mapping[int, str]]], numbered: bool) -> list[Key]:
    """The key of each row, given its Answer cell and its options."""
    keys = [Key.read(cell, options, numbered) for cell, options in rows]
    if not numbered and _are_positions(where, keys, rows):
        return read_keys(where, rows, numbered=True)
    if numbered and any(key.cell == "0" and key.by_text is None for key in keys):
        raise InputError(
            f"{where} has a key of 0, so its keys may count from 0. Give them as letters or text."
        )
    return keys


def _are_positions(where: str, keys: list[Key], rows: Sequence[tuple[str, Mapping[int, str]]]) -> bool:
    """Whether a sheet with lettered options gives its keys as 1, 2, 3, which could also be their texts."""
    positions = texts = 0
    for key, (_, options) in zip(keys, rows, strict=True):
        place = Key.read(key.cell, options, numbered=True).by_label if key.by_label is None else None
        is_place = place is not None
        if not is_place and (key.by_label is not None or key.by_text is not None):
            return False
        positions += is_place and key.by_text is None
        texts += is_place and key.by_text not in (None, place)
    if 0 < positions <= texts:
        raise InputError(
            f"{where} has keys such as 1 and 2, which could be the options' places or their texts. "
            "Give them as letters."
        )
    return positions > 0


def habit(keys: Iterable[Key]) -> str | None:
    """ "label" or "text", if every key that can be read in just one way is of that sort."""
    sorts = {
        "text" if key.by_label is None else "label"
        for key in keys
        if (key.by_label is None) != (key.by_text is None)
    }
    return sorts.pop() if len(sorts) == 1 else None


def _fold(text: str) -> str:
    return " ".join(text.casefold().replace("’", "'").split())
