"""What an exam is drawn to."""

from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from foilsmith.core.jobs import MAX_ID, MAX_NAME_LENGTH
from foilsmith.core.questions import Level
from foilsmith.core.wording import name_key

MAX_LENGTH = 500  # questions on one form
DEFAULT_LENGTH = 20
FORM_LABELS = "ABCDEFGHIJ"


def _one_line(text: str) -> str:
    return " ".join("".join(each for each in text if each >= " " or each.isspace()).split())


def _not_empty(text: str) -> str:
    if not text:
        raise ValueError("it cannot be empty")
    return text


_Line = Annotated[str, Field(max_length=MAX_NAME_LENGTH), AfterValidator(_one_line)]


class Cell(BaseModel):
    """One row of a blueprint. An empty topic or level means any."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    topic: _Line = Field(default="", description='With those beneath it: "Cells" covers "Cells/Mitosis".')
    level: Level | None = None
    count: int = Field(ge=1, le=MAX_LENGTH)

    def __str__(self) -> str:
        return f"{self.topic or 'any topic'}, {self.level or 'any level'}"

    def covers(self, topic: str | None, level: Level | None) -> bool:
        path = name_key(self.topic).removesuffix("/") + "/"
        return self.level in (None, level) and (path == "/" or f"{name_key(topic or '')}/".startswith(path))


class ExamSpec(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: Annotated[_Line, AfterValidator(_not_empty)]
    count: int | None = Field(
        default=None,
        ge=1,
        le=MAX_LENGTH,
        description=f"Questions on each form. The default is the blueprint's total, or {DEFAULT_LENGTH}.",
    )
    blueprint: tuple[Cell, ...] = Field(default=(), max_length=MAX_LENGTH)
    forms: int = Field(default=1, ge=1, le=len(FORM_LABELS))
    different: bool = Field(default=False, description="Give each form questions of its own.")
    allow_overlap: bool = Field(default=False, description="Allow questions that give one another away.")
    seed: int = Field(default=0, ge=0, le=MAX_ID)

    @model_validator(mode="after")
    def _blueprint_fits(self) -> Self:
        total = sum(cell.count for cell in self.blueprint)
        if total > (self.count or MAX_LENGTH):
            room = self.count or f"at most {MAX_LENGTH}"
            raise ValueError(f"The blueprint asks for {total:,} questions, but a form is to have {room}.")
        return self

    @property
    def cells(self) -> list[Cell]:
        """The blueprint with equal rows added up, and a row for what `count` asks beyond it."""
        rest = (self.count or 0) - sum(cell.count for cell in self.blueprint)
        rows = [*self.blueprint, *([Cell(count=rest)] if rest > 0 else [])] or [Cell(count=DEFAULT_LENGTH)]
        cells: dict[tuple[str, Level | None], Cell] = {}
        for row in rows:
            same = cells.get(key := (name_key(row.topic), row.level))
            cells[key] = same.model_copy(update={"count": same.count + row.count}) if same else row
        return list(cells.values())
