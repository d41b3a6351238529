"""What a reviewer is told of a question's RAD."""

from typing import Self

from pydantic import BaseModel, Field

from foilsmith.core.questions import Evidence
from foilsmith.core.rad import RadScore, RadVerdict

_ADVICE = {
    RadVerdict.DISCRIMINATING: "The source leads the answerer to the key.",
    RadVerdict.GUESSABLE: "The answerer picks the key without the source. Stronger distractors may help.",
    RadVerdict.NOT_ANSWERABLE: "The source did not lead the answerer to the key. Check that it covers this.",
}


class Finding(BaseModel):
    verdict: RadVerdict
    closed_book: float = Field(description="The key's probability without references.")
    open_book: float = Field(description="The key's probability with them.")
    favoured: str | None = Field(default=None, description="For a suspect key, the option preferred to it.")
    grounds: Evidence | None = Field(
        default=None, description="The sentence to check that against, if the source made it likelier."
    )
    job_id: int

    @classmethod
    def of(cls, score: RadScore, job_id: int) -> Self:
        rival = score.options.index(score.favoured) if score.favoured else None
        # A sentence that shares words with an option is no grounds for it unless reading made it likelier.
        supported = rival is not None and score.open_book[rival] > score.closed_book[rival]
        return cls(
            verdict=score.verdict,
            closed_book=score.closed_book[score.key],
            open_book=score.open_book[score.key],
            favoured=score.favoured,
            grounds=score.grounds if supported else None,
            job_id=job_id,
        )

    @property
    def advice(self) -> str:
        if self.verdict is RadVerdict.SUSPECT_KEY:
            cause = (
                f"given the source, the answerer prefers “{self.favoured}”"
                if self.grounds
                else f"the answerer prefers “{self.favoured}”, though the source does not make that likelier"
            )
            return f"Check the key: {cause}. This is often a false alarm."
        return _ADVICE[self.verdict]
