"""What a request may say. Forms and the API are validated by the same types."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    TypeAdapter,
    model_validator,
)
from sqlmodel import Session

from foilsmith.core.jobs import MAX_ID, MAX_NAME_LENGTH, Id, JobState
from foilsmith.core.questions import MAX_LABEL_CHARS, MAX_POINTS, Kind, Level
from foilsmith.core.rad import RadVerdict
from foilsmith.formats.limits import MAX_QUESTION_CHARS
from foilsmith.formats.questions import FORMATS
from foilsmith.storage.accounts import Role
from foilsmith.storage.banks import MAX_TARGET
from foilsmith.storage.database import require
from foilsmith.storage.item_statistics import ResultsFilter
from foilsmith.storage.paging import PAGE_SIZE
from foilsmith.storage.search import QuestionFilter
from foilsmith.storage.tables import Bank, Job, QuestionState

MAX_PAGE_SIZE = 200
MAX_REASON_LENGTH = 500


def _no_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError("text cannot hold a NUL character")
    return text


def _text(max_length: int) -> StringConstraints:
    return StringConstraints(strip_whitespace=True, max_length=max_length)


def _or_empty(kind: Any) -> BeforeValidator:
    """A bad value gets the error of `kind` alone, and not a second one for not being empty."""
    adapter = TypeAdapter(kind)
    return BeforeValidator(lambda value: value if value == "" else adapter.validate_python(value))


def _known_format(name: str) -> str:
    if name not in FORMATS:
        raise ValueError(f"choose among {', '.join(FORMATS)}")
    return name


Name = Annotated[str, _text(MAX_NAME_LENGTH), AfterValidator(_no_nul)]
Text = Annotated[str, _text(MAX_QUESTION_CHARS), AfterValidator(_no_nul)]
# It keeps its line breaks and indentation.
Wording = Annotated[str, StringConstraints(max_length=MAX_QUESTION_CHARS), AfterValidator(_no_nul)]
Label = Annotated[str, _text(MAX_LABEL_CHARS), AfterValidator(_no_nul)]
Points = Annotated[float, Field(ge=0, le=MAX_POINTS, allow_inf_nan=False)]
Target = Annotated[int, Field(ge=0, le=MAX_TARGET)]
Format = Annotated[str, Field(json_schema_extra={"enum": [*FORMATS]}), AfterValidator(_known_format)]


class Input(BaseModel):
    # A misspelt or unknown field is an error, not an instruction that is silently ignored.
    model_config = ConfigDict(extra="forbid")


class Paging(Input):
    after: int | None = Field(
        default=None, ge=0, le=MAX_ID, description="The `next_cursor` of the page before."
    )
    limit: int = Field(default=PAGE_SIZE, ge=1, le=MAX_PAGE_SIZE)


class JobsQuery(Paging):
    bank_id: Id | None = None
    state: JobState | None = None


class RejectionsQuery(Paging):
    rule: Name | None = None


class RadQuery(Paging):
    verdict: RadVerdict | None = None


class Narrowing(Input):
    """Each field that is set narrows a list of questions."""

    category: Label | None = Field(default=None, description="A topic and all beneath it, as `A` has `A/B`.")
    kind: Kind | None = None
    level: Level | None = None
    difficulty: Label | None = None
    objective: Label | None = None
    points: Points | None = None
    flagged: bool | None = None
    verdict: RadVerdict | None = Field(default=None, description="Of the latest RAD run on the bank.")
    results: ResultsFilter | None = Field(default=None, description="A flag from students' results, or any.")
    search: Name = Field(
        default="", description="Whole words of the id, stem, options, topic, objective or tags."
    )

    def narrowing(self) -> dict[str, Any]:
        """Those that are set, as fields of a `QuestionFilter`."""
        values = {name: getattr(self, name) for name in Narrowing.model_fields}
        return {name: value for name, value in values.items() if value not in (None, "")}


class Scoped(Input):
    bank_id: Id | None = None
    job_id: Id | None = None

    @model_validator(mode="after")
    def _has_scope(self) -> Self:
        if self.bank_id is None and self.job_id is None:
            raise ValueError("name a bank or a job")
        return self

    def require_scope(self, session: Session) -> None:
        """A bank or job that does not exist is an error, not an empty list."""
        for table, row_id in ((Bank, self.bank_id), (Job, self.job_id)):
            if row_id is not None:
                require(session, table, row_id)


class Selection(Narrowing, Scoped):
    """The questions of a bank or a job. Every other field narrows them."""

    state: QuestionState | None = None
    topic: Text | None = Field(default=None, description="Empty for the questions that have no topic.")

    def as_filter(self) -> QuestionFilter:
        return QuestionFilter(self.bank_id, self.job_id, self.state, self.topic, **self.narrowing())


class QuestionsQuery(Paging, Selection):
    pass


class Versioned(Input):
    version: Id = Field(description="The version that you saw. If there is a later one, the answer is 409.")


class Decision(Input):
    state: QuestionState
    reason: Annotated[str, _text(MAX_REASON_LENGTH), AfterValidator(_no_nul)] = Field(
        default="", description="Required for `rejected`."
    )

    @model_validator(mode="after")
    def _has_reason(self) -> Self:
        if self.state == QuestionState.REJECTED and not self.reason:
            raise ValueError("Give a reason for rejecting.")
        return self


class VersionedDecision(Versioned, Decision):
    pass


class BulkDecision(Decision):
    include_doubted: bool = Field(
        default=False, description="Approve even those with a `second-key` flag or a suspect key."
    )


class Undo(Scoped):
    undo: Name = Field(description="From the answer to the bulk action.")


class NewWording(Versioned):
    approve: bool = Field(
        default=False, description="Otherwise a new key makes an approved question a draft."
    )


class Restore(NewWording):
    earlier_version: Id


class Edit(NewWording):
    """A field that is left out stays as it is. An empty text removes one that a question can do without."""

    stem: Wording | None = None
    answer: Wording | None = None
    distractors: Annotated[tuple[Wording, ...], Field(max_length=100)] | None = None
    passage: Wording | None = None
    feedback: Wording | None = None
    option_feedback: dict[Wording, Wording] | None = None
    topic: Label | None = Field(default=None, description="For a category, its whole path: `A/B`.")
    level: Annotated[Level | Literal[""], _or_empty(Level)] | None = None
    objective: Label | None = None
    difficulty: Label | None = None
    points: Annotated[Points | Literal[""], _or_empty(Points)] | None = None
    tags: Annotated[tuple[Name, ...], Field(max_length=100)] | None = None
    shuffle: bool | None = None
    marked: bool | None = Field(
        default=None, description="Whether formulas, code and emphasis are formatted. A new formula sets it."
    )
    letters_checked: bool = Field(
        default=False,
        description='Save even though an option such as "Both A and B" now names other options.',
    )

    def changes(self) -> dict[str, Any]:
        return self.model_dump(exclude={*NewWording.model_fields, "letters_checked"}, exclude_none=True)


class TargetChange(Input):
    target: Target | None = Field(default=None, description="Null or 0 removes it.")
    topic: Name | None = Field(default=None, description="Null for the bank's overall target.")


class DownloadRequest(Input):
    format: Format = "moodle"
    allow_partial: bool = Field(
        default=False, description="Leave out questions that the format cannot carry."
    )


class ImportRequest(Input):
    format: Format | None = Field(default=None, description="Told from the file when not given.")
    approve: bool = False


class Named(Input):
    name: Name


class NewBank(Named):
    target: Target | None = None


class NewAccount(Named):
    password: str
    role: Role = Role.EDITOR


class AccountChange(Input):
    """A field that is left out stays as it is."""

    role: Role | None = None
    enabled: bool | None = None
    password: str | None = None


class PasswordChange(Input):
    current: str
    new: str
