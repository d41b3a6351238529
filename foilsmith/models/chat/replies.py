"""Reads a list out of a chat model's reply."""

import re

from foilsmith.models.chat.conversation import Reply

# With a space after it, so that "-5" and "3.5" stay whole. "E. coli" is why a letter needs a bracket.
_MARKER = re.compile(r"^(?:[-*•]|\d{1,2}[.)]|\(?[A-Za-z]\))\s+")
_WRAPPED = re.compile(r'\*\*([^*]+)\*\*|"([^"]+)"|“([^”]+)”|`([^`]+)`')


def bare(line: str) -> str:
    """Without a list marker, and without the quotes or emphasis around the whole of it."""
    text = _MARKER.sub("", line.strip())
    wrapped = _WRAPPED.fullmatch(text)
    return wrapped[wrapped.lastindex or 0].strip() if wrapped else text


def items(reply: Reply) -> list[str]:
    """One a line. Where some lines are marked as a list, the others are chatter."""
    lines = [line.strip() for line in reply.text.splitlines()[: -1 if reply.cut_off else None]]
    marked = [line for line in lines if _MARKER.match(line)]
    found = (bare(line) for line in marked or lines if not line.startswith("```"))
    return list(dict.fromkeys(item for item in found if item and item.isprintable() and item[-1] != ":"))
