"""How templates put values into words."""

import secrets
import time
from datetime import UTC, datetime
from functools import partial
from typing import Any, get_args
from zoneinfo import ZoneInfo

from cronsim import CronSim

from foilsmith.core.answerers import MIN_TRAINING
from foilsmith.core.completion import Method
from foilsmith.core.item_statistics import SMALL_CLASS
from foilsmith.core.jobs import MAX_DISTRACTORS, OPEN_STATES
from foilsmith.core.markup import to_plain
from foilsmith.core.morphology import Baseline
from foilsmith.core.questions import GENERATED_KINDS, Kind, Level
from foilsmith.core.scores import VARIANTS, VERDICT_LABELS, score_label, score_text
from foilsmith.core.splits import MIN_HELD_OUT
from foilsmith.core.wording import counted
from foilsmith.formats.corpora import CORPUS_SUFFIXES, TAG_SUFFIXES
from foilsmith.formats.documents import DOCUMENT_SUFFIXES
from foilsmith.formats.questions import FORMATS
from foilsmith.storage.accounts import MIN_PASSWORD_LENGTH, Role
from foilsmith.storage.item_statistics import ResultsFilter
from foilsmith.storage.tables import QuestionState
from foilsmith.tasks.examples import MIN_EXAMPLES
from foilsmith.web import context
from foilsmith.web.pages.rendering import rich, shown_options

_KIND_NAMES = {
    Kind.CLOZE: "Fill the blank",
    Kind.QUESTION: "Direct question",
    Kind.FALSE_STATEMENT: "Find the false statement",
    Kind.TRUE_STATEMENT: "Find the true statement",
    Kind.TITLE: "Choose the title",
    Kind.TRUE_FALSE: "True or false",
}
_METHOD_NAMES = {
    "ranked": "All sources, ranked together",
    "reuse": "Only options of similar approved questions",
    "terms": "Only terms of the text",
    "fill": "Only words that fit the blank",
    "rules": "Only rules for numbers and dates",
    "sequence": "Only the trained model, writing a whole set",
    "beam": "Only the trained model, by beam search",
    "cluster": "Only the trained model, by clusters of beams",
}
_REJECTION_REASONS = (
    "Wrong key",
    "Second right answer",
    "Unclear stem",
    "Weak distractors",
    "Not worth asking",
)
_UNITS = ((86400, "day"), (3600, "hour"), (60, "minute"), (1, "second"))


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
    "plain": to_plain,
    "rich": rich,
    "duration": duration,
    "ago": ago,
    "clock": clock,
    "number": "{:,}".format,
    "percent": "{:.0%}".format,
    "iso": lambda moment: datetime.fromtimestamp(moment, UTC).isoformat(timespec="seconds"),
    "kind": lambda kind: _KIND_NAMES.get(kind, kind),
    "rule": lambda rule: (rule[:1].upper() + rule[1:]).replace("-", " ").replace("_", " "),
    "score_label": score_label,
    "cron": lambda cron: CronSim(cron, datetime.now(UTC)).explain(),
}
GLOBALS: dict[str, Any] = {
    "BASELINES": get_args(Baseline),
    "CORPUS_SUFFIXES": CORPUS_SUFFIXES,
    "DOCUMENT_SUFFIXES": DOCUMENT_SUFFIXES,
    "FORMATS": FORMATS,
    "GENERATED_KINDS": GENERATED_KINDS,
    "KINDS": tuple(Kind),
    "LEVELS": tuple(Level),
    "MAX_DISTRACTORS": MAX_DISTRACTORS,
    "METHODS": {method: _METHOD_NAMES.get(method, method.capitalize()) for method in get_args(Method)},
    "MIN_EXAMPLES": {"distractors": MIN_EXAMPLES, "answerer": MIN_TRAINING + MIN_HELD_OUT},
    "MIN_PASSWORD_LENGTH": MIN_PASSWORD_LENGTH,
    "OPEN_STATES": OPEN_STATES,
    "REJECTION_REASONS": _REJECTION_REASONS,
    "RESULTS_FILTERS": tuple(ResultsFilter),
    "ROLES": tuple(Role),
    "SMALL_CLASS": SMALL_CLASS,
    "STATES": tuple(QuestionState),
    "SCORE_PREFIXES": tuple(VARIANTS),
    "SCORE_VARIANTS": VARIANTS,
    "TAG_SUFFIXES": TAG_SUFFIXES,
    "VERDICTS": VERDICT_LABELS,
    "new_nonce": partial(secrets.token_hex, 8),
    "score_text": score_text,
    "shown_options": shown_options,
    "web_settings": context.options,
}
