"""The training loop. A step's randomness comes from its number, so a resumed run equals an unbroken one."""

import math
import time
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Protocol, cast

import torch
from torch import Tensor, nn

from foilsmith.core.errors import ModelError
from foilsmith.core.training import CurvePoint, Progress, Recipe
from foilsmith.models.residency import LOADED_MODELS, weight_bytes
from foilsmith.models.runtime import BatchLimit, Runtime
from foilsmith.models.training.batching import parts, shuffled
from foilsmith.models.training.replay import Replay, Tensors
from foilsmith.models.training.speed import fuse_gelu

_CHECKPOINT = "checkpoint.pt"
_WARM_UP = 0.05
_MAX_GRADIENT_NORM = 1.0
_CURVE_POINTS = 100
_PASS_TOKENS = {"cpu": 3072, "cuda": 16384}  # bounds the memory that activations take
_COPIES = 4  # of the weights: themselves, their gradients and AdamW's two averages


class Task(Protocol):
    """One trainable model with its data. It is on the runtime's device, in fp32."""

    @property
    def model(self) -> nn.Module: ...

    @property
    def lengths(self) -> Sequence[int]:
        """Of each training example, in tokens."""

    @property
    def stage_starts(self) -> Sequence[int]:
        """The epochs at which the loss changes. Early stopping ends a stage, not the run."""

    @property
    def replayable(self) -> bool: ...

    def loss(self, indices: Sequence[int], epoch: int) -> Tensor:
        """Of a batch of training examples. Any randomness comes from torch, which is seeded for each step."""

    def validate(self) -> float:
        """On held-out examples; lower is better."""

    def save(self, folder: Path) -> None: ...


class ReplayableTask(Task, Protocol):
    """A `replayable` task splits its loss in two, so that a GPU can replay the second half."""

    def tensors(self, indices: Sequence[int], epoch: int) -> Tensors: ...

    def loss_of(self, batch: Tensors) -> Tensor: ...


class Loop:
    """A `Trainer` for any task. `build` runs under the recipe's seed, so new layers start alike."""

    def __init__(self, build: Callable[[], Task], recipe: Recipe, runtime: Runtime) -> None:
        self._build, self._recipe, self._runtime = build, recipe, runtime
        self._best: dict[str, Tensor] = {}
        self._losses: list[float] = []
        self._pass_tokens = BatchLimit(_PASS_TOKENS[runtime.device])

    @cached_property
    def task(self) -> Task:
        torch.manual_seed(self._recipe.seed)
        task = self._build()
        fuse_gelu(task.model)
        LOADED_MODELS.make_room(_COPIES * weight_bytes(task.model))
        return task

    @cached_property
    def _weights(self) -> dict[str, Tensor]:
        return {name: each for name, each in self.task.model.named_parameters() if each.requires_grad}

    @cached_property
    def _optimiser(self) -> torch.optim.AdamW:
        return torch.optim.AdamW(self._weights.values(), weight_decay=self._recipe.weight_decay, fused=True)

    @cached_property
    def _replay(self) -> Replay | None:
        return Replay() if self._runtime.device == "cuda" and self.task.replayable else None

    @property
    def _epoch_steps(self) -> int:
        return math.ceil(len(self.task.lengths) / self._recipe.batch_size)

    def advance(self, resume: Path | None, out: Path, pause: Callable[[Progress], bool]) -> Progress:
        recipe = self._recipe
        progress = self._resume(resume) if resume else Progress(steps=self._epoch_steps * recipe.epochs)
        batches: dict[int, list[list[int]]] = {}
        self.task.model.train()
        while not progress.finished:
            epoch, place = divmod(progress.step, self._epoch_steps)
            if epoch not in batches:
                batches = {epoch: shuffled(self.task.lengths, recipe.batch_size, f"{recipe.seed} {epoch}")}
            self._step(progress, batches[epoch][place], epoch)
            self._review(progress, epoch, place)
            if pause(progress):
                break
        out.mkdir(parents=True)
        if progress.finished:
            self._set_weights(self._best)
            self.task.save(out)
        else:
            self._save_checkpoint(progress, out)
        return progress

    def _mixed_precision(self) -> Any:
        # Only where the hardware has bf16: emulated, it is slower than fp32.
        return torch.autocast(self._runtime.device, torch.bfloat16, self._runtime.precision == "bfloat16")

    def _differentiate(self, loss: Callable[[], Tensor], share: float | Tensor) -> Tensor:
        with self._mixed_precision():
            weighted = loss() * share
        weighted.backward()
        return weighted.detach()

    def _replayed(self, batch: Tensors) -> Tensor:
        return self._differentiate(partial(cast(ReplayableTask, self.task).loss_of, batch), batch["share"])

    def _pass(self, part: Sequence[int], epoch: int, share: float) -> Tensor:
        if not self._replay:
            return self._differentiate(partial(self.task.loss, part, epoch), share)
        batch = cast(ReplayableTask, self.task).tensors(part, epoch)
        batch["share"] = torch.tensor(share, device=self._runtime.device)
        return self._replay(self._replayed, batch)

    def _backward(self, step: int, batch: Sequence[int], epoch: int, pass_tokens: int) -> float:
        """Starts afresh, so that it can be tried again in smaller passes."""
        torch.manual_seed(hash((self._recipe.seed, step)) % 2**32)
        self._optimiser.zero_grad(set_to_none=not self._replay)
        passes = parts(batch, self.task.lengths, pass_tokens)
        return sum(self._pass(part, epoch, len(part) / len(batch)).item() for part in passes)

    def _step(self, progress: Progress, batch: Sequence[int], epoch: int) -> None:
        started = time.perf_counter()
        longest = max(self.task.lengths[index] for index in batch)
        backward = partial(self._backward, progress.step, batch, epoch)
        loss = self._pass_tokens.run(backward, len(batch) * longest, longest)
        if not nn.utils.clip_grad_norm_(self._weights.values(), _MAX_GRADIENT_NORM, foreach=True).isfinite():
            raise ModelError(f"Training diverged at step {progress.step + 1}. Try a lower learning rate.")
        warm_up = math.ceil(_WARM_UP * progress.steps)
        share = min((progress.step + 1) / warm_up, 1 - progress.step / progress.steps)
        self._optimiser.param_groups[0]["lr"] = self._recipe.learning_rate * share
        self._optimiser.step()
        if not self._replay:
            self._optimiser.zero_grad()  # frees their memory
        self._losses.append(loss)
        progress.step += 1
        progress.examples += len(batch)
        progress.seconds += time.perf_counter() - started

    def _review(self, progress: Progress, epoch: int, place: int) -> None:
        """Extends the curve and, when it is time, validates."""
        checks = self._recipe.checks_per_epoch
        due = (place + 1) * checks // self._epoch_steps > place * checks // self._epoch_steps
        if not due and len(self._losses) < progress.steps / _CURVE_POINTS:
            return
        point = CurvePoint(step=progress.step, loss=sum(self._losses) / len(self._losses))
        progress.curve.append(point)
        self._losses = []
        if due:
            self.task.model.eval()
            with torch.no_grad(), self._mixed_precision():
                point.validation = self.task.validate()
            self.task.model.train()
            self._stop_early(progress, point.validation, epoch)

    def _stop_early(self, progress: Progress, validation: float, epoch: int) -> None:
        patience = self._recipe.patience
        if not patience or progress.best_validation is None or validation < progress.best_validation:
            progress.best_step, progress.best_validation, progress.stale_checks = progress.step, validation, 0
            if patience:
                self._best = {
                    name: each.detach().to("cpu", copy=True) for name, each in self._weights.items()
                }
            return
        progress.stale_checks += 1
        later = [start for start in self.task.stage_starts if start > epoch]
        stage_end = min(later, default=self._recipe.epochs) * self._epoch_steps
        if progress.stale_checks >= patience or progress.step == stage_end:
            progress.step, progress.stale_checks = stage_end, 0
            self._set_weights(self._best)

    @torch.no_grad()
    def _set_weights(self, weights: dict[str, Tensor]) -> None:
        for name, values in weights.items():
            self._weights[name].copy_(values)

    def _save_checkpoint(self, progress: Progress, folder: Path) -> None:
        state = {
            "progress": progress.model_dump(),
            "losses": self._losses,
            "weights": {name: each.detach() for name, each in self._weights.items()},
            "best": self._best,
            "optimiser": self._optimiser.state_dict(),
        }
        torch.save(state, folder / _CHECKPOINT)

    def _resume(self, folder: Path) -> Progress:
        state = torch.load(folder / _CHECKPOINT, map_location="cpu", weights_only=True)
        self._set_weights(state.pop("weights"))
        self._optimiser.load_state_dict(state.pop("optimiser"))
        self._best, self._losses = state["best"], state["losses"]
        return Progress.model_validate(state["progress"])
