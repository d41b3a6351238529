"""What RAD finds for one question."""

from enum import StrEnum

from pydantic import BaseModel, ConfigDict

from foilsmith.core.questions import Evidence


class RadVerdict(StrEnum):
    GUESSABLE = "guessable"
    DISCRIMINATING = "discriminating"
    NOT_ANSWERABLE = "not-answerable"  # from the source
    SUSPECT_KEY = "suspect-key"


class RadScore(BaseModel):
    """Each tuple of floats has a probability for each of `options`."""

    model_config = ConfigDict(frozen=True)

    id: str
    options: tuple[str, ...]
    key: int
    closed_book: tuple[float, ...]
    open_book: tuple[float, ...]
    unrelated: tuple[
        float, ...
    ]  # the same answerer, given sentences that have nothing to do with the question
    matching: tuple[float, ...]  # the string-matching answerer, given the references
    references: tuple[Evidence, ...]
    verdict: RadVerdict
    # For a suspect key: the option that the source seems to favour, and the sentence to check that against.
    favoured: str | None = None
    grounds: Evidence | None = None


class RadSkip(BaseModel):
    """A question that could not be scored."""

    model_config = ConfigDict(frozen=True)

    id: str
    reason: str
