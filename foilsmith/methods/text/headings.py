"""What a text's headings say that it is about."""

import re
from collections.abc import Sequence

_NO_TOPIC = re.compile(
    r"(?:(?:section|chapter) )?(?:introduction|summary|overview|conclusions?|key \w+|glossary)", re.IGNORECASE
)
_NUMBERING = re.compile(r"^(?:(?:chapter|section|unit|lesson|part) )?\d+(?:\.\d+)*[.:)]? ", re.IGNORECASE)


def subject_headings(headings: Sequence[str]) -> list[str]:
    """Those that name a subject, without their numbers."""
    bare = (_NUMBERING.sub("", heading).strip() for heading in headings)
    return [heading for heading in bare if heading and not _NO_TOPIC.fullmatch(heading)]


def section_topic(headings: Sequence[str]) -> str | None:
    return next(reversed(subject_headings(headings)[:2]), None)
