from functools import partial

import pytest
import torch
from torch.nn import functional

from foilsmith.models.losses.info_nce import info_nce
from foilsmith.models.losses.pooling import pool
from foilsmith.models.losses.triplet import triplet

LOSSES = {
    "infonce": partial(info_nce, temperature=0.1),
    "cosine": partial(triplet, margin=2.0, distance="cosine"),
    "euclidean": partial(triplet, margin=10.0, distance="euclidean"),
}


@pytest.mark.parametrize("name", LOSSES)
def test_a_gradient_step_moves_each_positive_closer(name):
    torch.manual_seed(0)
    anchors, positives = torch.randn(6, 64, requires_grad=True), torch.randn(6, 64)
    LOSSES[name](anchors, positives, ~torch.eye(6, dtype=torch.bool)).backward()
    moved = anchors - 0.1 * anchors.grad
    apart = (
        functional.pairwise_distance
        if name == "euclidean"
        else lambda a, b: -functional.cosine_similarity(a, b)
    )
    assert (apart(moved, positives) < apart(anchors, positives)).all()


@pytest.mark.parametrize("name", LOSSES)
@pytest.mark.parametrize("size", [1, 3])
def test_a_batch_with_no_negatives_costs_nothing(name, size):
    anchors = torch.randn(size, 8, requires_grad=True)
    loss = LOSSES[name](anchors, torch.randn(size, 8), torch.zeros(size, size, dtype=torch.bool))
    loss.backward()
    assert loss == 0
    assert not anchors.grad.any()


@pytest.mark.parametrize(("how", "expected"), [("mean", -2.0), ("max", -1.0)])
def test_pooling_ignores_padding(how, expected):
    states = torch.tensor([[[-1.0], [-3.0], [99.0]]])
    assert pool(states, torch.tensor([[1, 1, 0]]), how).item() == expected
