"""A linear layer on oneDNN's 8-bit kernels, which are twice as fast as fp32 even with AVX2 alone."""

import torch
from torch import Tensor

_EXACT_INPUTS = 14  # with the two columns that undo the rounding's offset and add the bias, 16


def quantise(weight: Tensor, bias: Tensor, sample: Tensor) -> dict[str, Tensor]:
    """The tensors of a `SmoothedLinear`, for inputs like `sample`.

    A few inputs of a transformer's layer run a hundred times as large as the rest, and would take up all
    256 levels. They stay in fp32. The others are centred, and share their unevenness with the weights.
    """
    centre = sample.mean(dim=0)
    exact = (sample - centre).abs().amax(dim=0).topk(min(_EXACT_INPUTS, len(centre))).indices
    spread = sample.std(dim=0)
    # The mean spread is added because a small sample makes some inputs look quieter than they are.
    smoothing = ((spread + spread.mean() + 1e-6) / (weight.square().mean(dim=0).sqrt() + 1e-6)).sqrt()
    gain = 1 / smoothing
    for each in (centre, smoothing, gain):
        each[exact] = 0

    smoothed = weight * smoothing
    # AVX2 adds the products of two neighbouring weights in 16 bits, so their sum too must fit in 8.
    sums = smoothed[:, :-1:2] + smoothed[:, 1::2]
    scales = torch.maximum(sums.abs().amax(dim=1), smoothed.abs().amax(dim=1)).clamp_min(1e-8) / 127
    levels = smoothed.div_(scales[:, None]).round_()
    return {
        "levels": levels.to(torch.int8),
        "scales": scales,
        "exact": exact,
        "gain": gain,
        "shift": -centre * gain,
        "rest": torch.vstack([weight[:, exact].T, levels.sum(dim=1) * scales, bias + weight @ centre]),
    }


class SmoothedLinear:
    """Made from what `quantise` returns. Each row of its input is scaled afresh."""

    def __init__(
        self, levels: Tensor, scales: Tensor, exact: Tensor, gain: Tensor, shift: Tensor, rest: Tensor
    ) -> None:
        self._weight = torch.ops.onednn.qlinear_prepack(levels, None)
        self._zero_points = torch.zeros(len(levels), dtype=torch.long)
        self._scales, self._exact, self._gain, self._shift, self._rest = scales, exact, gain, shift, rest
        self.weight_bytes = levels.numel() + rest.nbytes

    def __call__(self, rows: Tensor) -> Tensor:
        smoothed = torch.addcmul(self._shift, rows, self._gain)
        least = smoothed.amin(dim=1, keepdim=True)
        step = (smoothed.amax(dim=1, keepdim=True) - least).clamp_min_(1e-8) / 255
        # The cast rounds down, and is several times as fast by way of 16 bits.
        levels = smoothed.sub_(least - step / 2).div_(step).short().to(torch.uint8)
        weights = self._weight, self._scales, self._zero_points
        product: Tensor = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, 0, *weights, None, 1.0, 0, torch.float32, "none", [], ""
        )
        rest = torch.hstack([rows[:, self._exact], least, torch.ones_like(least)])
        return product.mul_(step).addmm_(rest, self._rest)
