"""How a model is trained, and how far its training has come."""

from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from pydantic import BaseModel, ConfigDict, Field


class Recipe(BaseModel):
    """The settings of the training loop. Each family of models adds its own, and its own defaults."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    epochs: int = Field(default=3, ge=1, le=100)
    batch_size: int = Field(default=32, ge=1, le=1024)
    learning_rate: float = Field(default=3e-4, gt=0, le=1)
    weight_decay: float = Field(default=0.01, ge=0, le=1)
    checks_per_epoch: int = Field(default=2, ge=1, le=100, description="How often to validate.")
    patience: int = Field(
        default=3,
        ge=0,
        le=100,
        description="Validations without a gain that end a stage. 0 never stops, and keeps the last weights.",
    )
    seed: int = Field(default=0, ge=0, le=2**31 - 1)


class CurvePoint(BaseModel):
    step: int
    loss: float  # the mean since the last point
    validation: float | None = None  # lower is better


class Progress(BaseModel):
    step: int = 0
    steps: int
    examples: int = 0  # seen so far
    seconds: float = 0  # spent on steps, without validation and checkpoints
    curve: list[CurvePoint] = []
    best_step: int | None = None
    best_validation: float | None = None
    stale_checks: int = 0

    @property
    def finished(self) -> bool:
        return self.step >= self.steps


class Trainer(Protocol):
    """One training run, done a stretch at a time, perhaps each in another process."""

    def advance(self, resume: Path | None, out: Path, pause: Callable[[Progress], bool]) -> Progress:
        """Trains from the checkpoint in `resume` until it finishes, or until `pause` says so after a step.

        The new folder `out` then holds the model if it finished, and otherwise a checkpoint. `resume` is left
        as it was, and `pause` may raise to drop the stretch.
        """
