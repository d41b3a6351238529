"""Messages and tables."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime, tzinfo

import click
from rich.cells import cell_len

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]+")


def one_line(value: object) -> str:
    """Users' text can neither break a line nor send codes to the terminal."""
    return _CONTROL.sub(" ", "" if value is None else str(value))


def say(line: str = "") -> None:
    click.echo(one_line(line))


def note(line: str) -> None:
    click.echo(one_line(line), err=True)


def clock(seconds: float, zone: tzinfo | None = None) -> str:
    return datetime.fromtimestamp(seconds, zone).strftime("%Y-%m-%d %H:%M")


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]], empty: str) -> None:
    lines = [[one_line(cell) for cell in row] for row in (headings, *rows)]
    if len(lines) == 1:
        note(empty)
        return
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        cells = (cell + " " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True))
        say("  ".join(cells).rstrip())
