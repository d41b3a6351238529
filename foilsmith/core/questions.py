"""A question, and what can be said against one."""

from enum import StrEnum
from typing import Any

from pydantic import BaseModel, ConfigDict

BLANK = "____"


class Kind(StrEnum):
    CLOZE = "cloze"
    QUESTION = "question"
    TRUE_STATEMENT = "true-statement"
    FALSE_STATEMENT = "false-statement"
    TITLE = "title"


class Level(StrEnum):
    """What answering takes."""

    RECALL = "recall"
    UNDERSTAND = "understand"
    APPLY = "apply"  # a new case, a calculation, code to trace


GENERATED_KINDS = (Kind.CLOZE, Kind.QUESTION, Kind.FALSE_STATEMENT, Kind.TRUE_STATEMENT)
STATEMENT_KINDS = (Kind.FALSE_STATEMENT, Kind.TRUE_STATEMENT)
READING_KINDS = (Kind.TITLE, *STATEMENT_KINDS)
OTHER_KEYS = "other_keys"  # among the `other_fields` of an exam item that is yet to be converted


class _Value(BaseModel):
    model_config = ConfigDict(frozen=True)


class Evidence(_Value):
    text: str  # one span of the source, word for word
    source: str = ""
    location: str = ""


class Provenance(_Value):
    method: str
    model: str = ""
    seed: int | None = None
    prompt: str | None = None  # the name and version of a chat model's prompt


class Flag(_Value):
    """One fault. `option` is the offending option's text, if the fault lies in one."""

    rule: str
    option: str | None = None
    message: str


class Question(_Value):
    id: str = ""
    stem: str
    answer: str
    distractors: tuple[str, ...] = ()
    kind: Kind | None = None
    passage: str | None = None
    language: str | None = None
    answer_index: int | None = None
    evidence: Evidence | None = None
    feedback: str | None = None
    option_feedback: dict[str, str] = {}  # by the option's text
    topic: str | None = None
    level: Level | None = None
    objective: str | None = None
    tags: tuple[str, ...] = ()
    spares: tuple[str, ...] = ()  # further distractors that passed the gate
    shuffle: bool = True  # false when the options' order carries meaning
    provenance: Provenance | None = None
    other_fields: dict[str, Any] = {}  # a file's own, which `complete` hands back as they came

    @property
    def options(self) -> list[str]:
        """The options as a student sees them; the key is first until it has been given a place."""
        options = list(self.distractors)
        options.insert(self.answer_index or 0, self.answer)
        return options


class Rejection(_Value):
    """A draft, or one of its candidate distractors, that the gate turned down."""

    kind: Kind
    stem: str
    answer: str
    flag: Flag
