"""A linear layer on oneDNN's 8-bit kernels, which are twice as fast as fp32 even with AVX2 alone."""

import torch
from torch import Tensor

_EXACT_INPUTS = 14  # with the two columns that undo the rounding's offset and add the bias, 16


class SmoothedLinear:
    """Quantised for inputs like `sample`, and scaled afresh for each row.

    A few inputs of a transformer's layer run a hundred times as large as the rest, and would take up all
    256 levels. They stay in fp32. The others are centred, and share their unevenness with the weights.
    """

    def __init__(self, weight: Tensor, bias: Tensor, sample: Tensor) -> None:
        centre = sample.mean(dim=0)
        self._exact = (sample - centre).abs().amax(dim=0).topk(min(_EXACT_INPUTS, len(centre))).indices
        spread = sample.std(dim=0)
        # The mean spread is added because a small sample makes some inputs look quieter than they are.
        smoothing = ((spread + spread.mean() + 1e-6) / (weight.square().mean(dim=0).sqrt() + 1e-6)).sqrt()
        self._gain = 1 / smoothing
        for each in (centre, smoothing, self._gain):
            each[self._exact] = 0
        self._shift = -centre * self._gain

        smoothed = weight * smoothing
        # AVX2 adds the products of two neighbouring weights in 16 bits, so their sum too must fit in 8.
        sums = smoothed[:, :-1:2] + smoothed[:, 1::2]
        self._scales = torch.maximum(sums.abs().amax(dim=1), smoothed.abs().amax(dim=1)).clamp_min(1e-8) / 127
        levels = smoothed.div_(self._scales[:, None]).round_()
        self._weight = torch.ops.onednn.qlinear_prepack(levels.to(torch.int8), None)
        self._zero_points = torch.zeros(len(weight), dtype=torch.long)
        self._rest = torch.vstack(
            [weight[:, self._exact].T, levels.sum(dim=1) * self._scales, bias + weight @ centre]
        )
        self.weight_bytes = levels.numel() + self._rest.nbytes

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
