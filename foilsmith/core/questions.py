"""A question, and what can be said against one."""

import base64
import re
from enum import StrEnum
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

BLANK = "____"
IMAGE_MARK = re.compile(r"\[image: ([^\[\]\n]+)\]")  # where an image stands in a text, with its name
# A label is indexed, and PostgreSQL's index holds about 2,700 bytes.
MAX_LABEL_CHARS = 500  # of an id, a topic, an objective or a difficulty
MAX_POINTS = 10_000


class Kind(StrEnum):
    CLOZE = "cloze"
    QUESTION = "question"
    TRUE_STATEMENT = "true-statement"
    FALSE_STATEMENT = "false-statement"
    TITLE = "title"
    TRUE_FALSE = "true-false"  # the stem is a claim, and the options are True and False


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
    features: dict[str, float] | None = None  # what the ranker saw, so that reviewers' verdicts can refit it


class Flag(_Value):
    """One fault. `option` is the offending option's text, if the fault lies in one."""

    rule: str
    option: str | None = None
    message: str


class Image(_Value):
    """A picture, of a type that can hold no script."""

    media_type: Literal["image/png", "image/jpeg", "image/gif", "image/webp"]
    data: str = Field(pattern=r"^[A-Za-z0-9+/]+={0,2}$", repr=False)  # base64
    alt: str = ""

    @property
    def content(self) -> bytes:
        return base64.b64decode(self.data)

    @property
    def data_url(self) -> str:
        return f"data:{self.media_type};base64,{self.data}"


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
    topic: str | None = None  # for a category, its whole path: "Biology/Week 1"
    topic_path: tuple[str, ...] = ()  # the steps of that path, where a slash in one would hide them
    level: Level | None = None
    objective: str | None = None
    difficulty: str | None = None  # in the teacher's own words: "hard", "3"
    points: float | None = Field(default=None, ge=0, le=MAX_POINTS)  # None counts as 1
    marked: bool = False  # whether its texts and evidence are in `core.markup`'s notation, or literal
    images: dict[str, Image] = {}  # by the name in their marks, "[image: leaf.png]"
    tags: tuple[str, ...] = ()
    spares: tuple[str, ...] = ()  # further distractors that passed the gate
    shuffle: bool = True  # false when the options' order carries meaning
    provenance: Provenance | None = None
    other_fields: dict[str, Any] = {}  # a file's own, which exports hand back as they came

    @property
    def options(self) -> list[str]:
        """The options as a student sees them; the key is first until it has been given a place."""
        options = list(self.distractors)
        options.insert(self.answer_index or 0, self.answer)
        return options

    @property
    def texts(self) -> list[str]:
        """All that a student may be shown."""
        texts = [self.passage, self.stem, *self.options, self.feedback, *self.option_feedback.values()]
        return [text for text in texts if text]


class Rejection(_Value):
    """A draft, or one of its candidate distractors, that the gate turned down."""

    kind: Kind
    stem: str
    answer: str
    flag: Flag
