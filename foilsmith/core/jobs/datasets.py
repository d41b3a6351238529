"""Jobs that make a set of reading questions out of other people's. No bank is changed."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from foilsmith.core.jobs.base import Ids, Spec
from foilsmith.core.questions import READING_KINDS, Kind


def _reading(kinds: tuple[Kind, ...]) -> tuple[Kind, ...]:
    if not set(kinds) <= set(READING_KINDS):
        raise ValueError(f"choose among {', '.join(READING_KINDS)}")
    return tuple(kind for kind in READING_KINDS if kind in kinds or not kinds)


class DatasetSpec(Spec):
    question_set_ids: Ids = Field(min_length=1)
    source_ids: Ids = Field(default=(), max_length=0)
    bank_id: None = None


class PickQuestionsSpec(DatasetSpec):
    """Pick the title and true/false questions out of English sets such as RACE, and translate them."""

    type: Literal["pick-questions"] = "pick-questions"
    kinds: Annotated[tuple[Kind, ...], AfterValidator(_reading)] = READING_KINDS
    language: str | None = Field(
        default=None, min_length=1, max_length=20, description="To translate into. Null keeps the English."
    )


class ConvertExamSpec(DatasetSpec):
    """Give each item with several keys a single one. Upload the sets with `several_keys`."""

    type: Literal["convert-exam"] = "convert-exam"
