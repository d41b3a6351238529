"""A cancelled job's worker stops between two batches of any model, whichever method called it."""

import pytest

from foilsmith.core.cancellation import cancellable
from foilsmith.models.runtime import PLAIN


def test_a_model_stops_at_its_next_batch_and_only_inside_the_cancelled_work():
    seen = []

    def checkpoint():
        if len(seen) >= 2:
            raise TimeoutError

    def model(batch):
        seen.extend(batch)
        return batch

    with pytest.raises(TimeoutError), cancellable(checkpoint):
        PLAIN.in_batches("abcde", [1] * 5, model)
    assert seen == ["a", "b"]
    assert PLAIN.in_batches("xy", [1, 1], model) == ["x", "y"]
