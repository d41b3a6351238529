"""What an exam is drawn to."""

from pydantic import BaseModel, ConfigDict, Field

from foilsmith.core.questions import MAX_LABEL_CHARS, Level

MAX_LENGTH = 500  # questions on one form
FORM_LABELS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"


class Cell(BaseModel):
    """One row of a blueprint. An empty topic or level means any."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    topic: str = Field(default="", max_length=MAX_LABEL_CHARS)  # with the topics beneath it
    level: Level | None = None
    count: int = Field(ge=1, le=MAX_LENGTH)
