"""How templates put values into words."""

import time
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

from cronsim import CronSim

from foilsmith.core.jobs import OPEN_STATES
from foilsmith.core.questions import GENERATED_KINDS, Kind
from foilsmith.formats.documents import DOCUMENT_SUFFIXES
from foilsmith.formats.questions import FORMATS
from foilsmith.storage.accounts import MIN_PASSWORD_LENGTH, Role
from foilsmith.storage.tables import QuestionState
from foilsmith.web import context

_KIND_NAMES = {
    Kind.CLOZE: "Fill the blank",
    Kind.QUESTION: "Direct question",
    Kind.FALSE_STATEMENT: "Find the false statement",
    Kind.TRUE_STATEMENT: "Find the true statement",
    Kind.TITLE: "Choose the title",
}
_REJECTION_REASONS = (
    "Wrong key",
    "Second right answer",
    "Unclear stem",
    "Weak distractors",
    "Not worth asking",
)
_UNITS = ((86400, "day"), (3600, "hour"), (60, "minute"), (1, "second"))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    size, unit = next((each for each in _UNITS if seconds >= each[0]), _UNITS[-1])
    return counted(max(1, round(seconds / size)), unit)


def ago(moment: float) -> str:
    seconds = time.time() - moment
    return "just now" if seconds < 60 else f"{duration(seconds)} ago"


def clock(moment: float, timezone: str = "UTC") -> str:
    return datetime.fromtimestamp(moment, ZoneInfo(timezone)).strftime("%a %d %b %Y, %H:%M %Z")


FILTERS: dict[str, Any] = {
    "counted": counted,
    "duration": duration,
    "ago": ago,
    "clock": clock,
    "number": "{:,}".format,
    "iso": lambda moment: datetime.fromtimestamp(moment, UTC).isoformat(timespec="seconds"),
    "kind": lambda kind: _KIND_NAMES.get(kind, kind),
    "rule": lambda rule: (rule[:1].upper() + rule[1:]).replace("-", " ").replace("_", " "),
    "cron": lambda cron: CronSim(cron, datetime.now(UTC)).explain(),
}
GLOBALS: dict[str, Any] = {
    "DOCUMENT_SUFFIXES": DOCUMENT_SUFFIXES,
    "FORMATS": FORMATS,
    "GENERATED_KINDS": GENERATED_KINDS,
    "KINDS": tuple(Kind),
    "MIN_PASSWORD_LENGTH": MIN_PASSWORD_LENGTH,
    "OPEN_STATES": OPEN_STATES,
    "REJECTION_REASONS": _REJECTION_REASONS,
    "ROLES": tuple(Role),
    "STATES": tuple(QuestionState),
    "web_settings": context.options,
}
