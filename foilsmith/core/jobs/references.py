"""Finds the rows that a job's spec or plan refers to."""

from collections import defaultdict
from typing import Any


def ids_in(data: Any) -> dict[str, set[int]]:
    """The numbers in specs or plans, at any depth, by their field's name."""
    found: dict[str, set[int]] = defaultdict(set)
    pending = [("", data)]
    while pending:
        field, value = pending.pop()
        if field == "parts":  # of a generation's plan; a span begins with its source's id
            found["source_ids"].update(span[0] for part in value for span in part)
        elif isinstance(value, dict):
            pending += value.items()
        elif isinstance(value, list):
            pending += ((field, each) for each in value)
        elif isinstance(value, int):
            found[field].add(value)
    return found
