"""Cross-entropy over a question's options: -log(exp(s_key) / sum over j of exp(s_j))."""

from torch import Tensor


def option_entropy(scores: Tensor) -> Tensor:
    """`scores` is (batch, options): the key's first, and minus infinity where there is no option."""
    return -scores.log_softmax(dim=1)[:, 0].mean()
