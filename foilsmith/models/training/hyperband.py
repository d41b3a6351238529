"""A Hyperband search, then a run with the best settings, as one `Trainer`.

A checkpoint is the running trial's own, and a record of all validation scores. Replaying that record
through a seeded study puts optuna back where it was.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import optuna
from pydantic import BaseModel

from foilsmith.core.training import Progress, Recipe, Trainer

AnyRecipe = TypeVar("AnyRecipe", bound=Recipe)
RECORD = "search.json"


@dataclass(frozen=True)
class Stage(Generic[AnyRecipe]):
    examples: int
    trainer: Callable[[AnyRecipe], Trainer]

    def steps(self, recipe: AnyRecipe) -> int:
        return math.ceil(self.examples / recipe.batch_size) * recipe.epochs


class TrialRecord(BaseModel):
    settings: dict[str, float]  # those that differ from the recipe
    validations: list[float] = []
    over: bool = False
    pruned: bool = False
    examples: int = 0
    seconds: float = 0


class SearchRecord(BaseModel):
    trials: list[TrialRecord] = []
    midway: bool = False  # the folder also holds the checkpoint of a trial or of the last run

    def best(self) -> TrialRecord:
        """Among the trials that ran to their end."""
        whole = [trial for trial in self.trials if trial.over and not trial.pruned]
        return min(whole, key=lambda trial: min(trial.validations))


class _TrialOver(Exception):
    """Leaves a trial's loop without saving its weights."""


class Hyperband(Generic[AnyRecipe]):
    """`vary` suggests values for the recipe's fields. The first trial is the recipe as it stands."""

    def __init__(
        self,
        recipe: AnyRecipe,
        trials: int,
        vary: Callable[[optuna.Trial, AnyRecipe], None],
        search: Stage[AnyRecipe],
        final: Stage[AnyRecipe],
    ) -> None:
        self._recipe, self._trials, self._vary = recipe, trials, vary
        self._search, self._final = search, final

    def advance(self, resume: Path | None, out: Path, pause: Callable[[Progress], bool]) -> Progress:
        record = (
            SearchRecord.model_validate_json((resume / RECORD).read_bytes()) if resume else SearchRecord()
        )
        progress = self._advance(record, resume if record.midway else None, out, pause)
        out.mkdir(parents=True, exist_ok=True)
        (out / RECORD).write_text(record.model_dump_json(), encoding="utf-8")
        return progress

    def _advance(
        self, record: SearchRecord, resume: Path | None, out: Path, pause: Callable[[Progress], bool]
    ) -> Progress:
        for trial in self._open_trials(record):
            progress = self._try(trial, record, resume, out, pause)
            record.midway, resume = not record.trials[-1].over, None
            if record.midway or pause(progress):
                return progress
        record.midway = True
        trainer = self._final.trainer(self._recipe.model_copy(update=record.best().settings))
        own = trainer.advance(resume, out, lambda own: pause(self._overall(own, record.trials)))
        return self._overall(own, record.trials)

    def _open_trials(self, record: SearchRecord) -> Iterator[optuna.Trial]:
        """Replays what is recorded, and yields each trial that has yet to end."""
        recipe = self._recipe
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        study = optuna.create_study(
            study_name=f"seed {recipe.seed}",  # it decides each trial's bracket
            sampler=optuna.samplers.RandomSampler(recipe.seed),
            pruner=optuna.pruners.HyperbandPruner(max_resource=recipe.epochs * recipe.checks_per_epoch),
        )
        for number in range(self._trials):
            trial = study.ask()
            if number:
                self._vary(trial, recipe)
            if number == len(record.trials):
                record.trials.append(TrialRecord(settings=trial.params))
            entry = record.trials[number]
            for check, validation in enumerate(entry.validations, start=1):
                _falls_behind(trial, check, validation)
            if not entry.over:
                yield trial
            if entry.pruned:
                study.tell(trial, state=optuna.trial.TrialState.PRUNED)
            else:
                study.tell(trial, min(entry.validations))

    def _try(
        self,
        trial: optuna.Trial,
        record: SearchRecord,
        resume: Path | None,
        out: Path,
        pause: Callable[[Progress], bool],
    ) -> Progress:
        *earlier, entry = record.trials

        def watch(own: Progress) -> bool:
            entry.examples, entry.seconds = own.examples, own.seconds
            validations = [point.validation for point in own.curve if point.validation is not None]
            if len(validations) > len(entry.validations):
                entry.validations = validations
                entry.pruned = _falls_behind(trial, len(validations), validations[-1]) and not own.finished
            if entry.pruned or own.finished:
                raise _TrialOver
            return pause(self._overall(own, earlier))

        # Hyperband does the stopping.
        trainer = self._search.trainer(self._recipe.model_copy(update=entry.settings | {"patience": 0}))
        try:
            return self._overall(trainer.advance(resume, out, watch), earlier)
        except _TrialOver:
            entry.over = True
            return self._overall(Progress(steps=0), record.trials)

    def _overall(self, own: Progress, earlier: list[TrialRecord]) -> Progress:
        """One run's progress as a part of the whole. A pruned trial's steps count as done."""
        each = self._search.steps(self._recipe)
        done = len(earlier) * each
        return own.model_copy(
            update={
                "step": done + own.step,
                "steps": self._trials * each + self._final.steps(self._recipe),
                "examples": own.examples + sum(trial.examples for trial in earlier),
                "seconds": own.seconds + sum(trial.seconds for trial in earlier),
                "curve": [point.model_copy(update={"step": done + point.step}) for point in own.curve],
                "best_step": own.best_step and done + own.best_step,
            }
        )


def _falls_behind(trial: optuna.Trial, check: int, validation: float) -> bool:
    trial.report(validation, check)
    return trial.should_prune()
