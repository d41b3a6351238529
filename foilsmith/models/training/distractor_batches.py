"""Lays cues and their targets out as tensors, for a seq2seq or a causal model."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from foilsmith.models.training.replay import Tensors

UNSCORED = -100  # the label that cross-entropy skips
_CUE_STEP, _TARGET_STEP = 32, 16

Rows = Sequence[list[int]]


def _width(rows: Rows, step: int) -> int:
    return math.ceil(max(map(len, rows)) / step) * step


def _pad(rows: Rows, step: int) -> tuple[Tensor, Tensor]:
    width = _width(rows, step)
    ids = torch.tensor([row + [-1] * (width - len(row)) for row in rows])
    return ids.clamp_min(0), ids >= 0


def lay_out(cues: Rows, targets: Rows, decoder_start: int | None, few_shapes: bool) -> Tensors:
    """A causal model has no `decoder_start`. `few_shapes` pads further, so that batches share CUDA graphs.

    `scored` indexes the flattened last states: those that are to predict `labels`.
    """
    cue_step, target_step = (_CUE_STEP, _TARGET_STEP) if few_shapes else (1, 1)
    if decoder_start is None:
        ids, mask = _pad([cue + target[:-1] for cue, target in zip(cues, targets, strict=True)], cue_step)
        places, cue_ends = torch.arange(ids.shape[1]), torch.tensor([[len(cue)] for cue in cues])
        batch = {"cue_mask": places < cue_ends, "target_mask": (places >= cue_ends - 1) & mask}
    else:
        ids, mask = _pad(cues, cue_step)
        shifted, target_mask = _pad([[decoder_start, *target[:-1]] for target in targets], target_step)
        batch = {"cue_mask": mask, "target_mask": target_mask, "decoder_input_ids": shifted}
    labels = torch.tensor([token for target in targets for token in target])
    spare = (0, len(targets) * _width(targets, target_step) - len(labels) if few_shapes else 0)
    return batch | {
        "input_ids": ids,
        "attention_mask": mask,
        "scored": torch.nn.functional.pad(batch["target_mask"].flatten().nonzero()[:, 0], spare),
        "labels": torch.nn.functional.pad(labels, spare, value=UNSCORED),
    }
