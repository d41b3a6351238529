"""Sets of things that every school teaches side by side: continents, elements, organs, dynasties."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from foilsmith.methods.multilingual.words import Sort

Key = tuple[str, ...]


class Entry(NamedTuple):
    sort: Sort
    names: tuple[str, ...]  # of one thing, the usual one first
    siblings: tuple[str, ...]


def built_in(analyser: str) -> list[str]:
    path = Path(__file__).with_name("siblings") / f"{analyser}.txt"
    return path.read_text("utf-8").splitlines() if path.exists() else []


def read_lexicon(lines: Iterable[str], key: Callable[[str], Key]) -> dict[Key, Entry]:
    """A line is `place: Asia, Europe, America=the Americas`. The first to list a thing gives its siblings."""
    entries: dict[Key, Entry] = {}
    for line in lines:
        if line.startswith("#"):
            continue
        label, _, rest = line.partition(":")
        sort, listed = (Sort(label), rest) if label in set(Sort) else (Sort.TERM, line)
        things = [
            tuple(name.strip() for name in thing.split("="))
            for thing in listed.replace("，", ",").split(",")
            if thing.strip()
        ]
        for names in things:
            entry = Entry(sort, names, tuple(other[0] for other in things if other is not names))
            for name in names:
                entries.setdefault(key(name), entry)
    return entries
