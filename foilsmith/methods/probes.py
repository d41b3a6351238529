"""Linear probes on the local model's hidden state.

Asked whether a question is good, a small model answers poorly. But its hidden state at that point tells good
from bad, and a logistic model fitted on labelled drafts reads it. `benchmarks/ranker` fits them.
"""

from collections.abc import Sequence
from enum import StrEnum
from functools import cache
from pathlib import Path

import numpy as np

from foilsmith.core.instruct import Dialogue, InstructModel, Verdict
from foilsmith.core.protocols import Vectors

PROBES_FILE = Path(__file__).with_suffix(".npz")
FITTED_FOR = "smollm3"


class Probe(StrEnum):
    TERM = "term"  # a usable question can be written for this term
    KEY = "key"  # the passage bears out the key, and the stem is sound
    FAIR = "fair"  # the stem is sound, for a student without the passage
    RIGHT = "right"  # this distractor is right too
    TEMPTING = "tempting"  # it is wrong, and tempts


def probe_inputs(verdicts: Sequence[Verdict]) -> Vectors:
    """A row for each: its state at unit length, its odds, and a constant."""
    return np.array(
        [[*each.state / np.linalg.norm(each.state), each.odds, 1] for each in verdicts], np.float32
    )


@cache
def _weights() -> dict[str, Vectors]:
    with np.load(PROBES_FILE) as file:
        return dict(file)


def read_probe(probe: Probe, model: InstructModel, dialogues: Sequence[Dialogue]) -> list[float]:
    """Log-odds. Another model's states mean other things, so it has only its own Yes or No."""
    if model.architecture == FITTED_FOR and dialogues:
        return list((probe_inputs(model.judge(dialogues)) @ _weights()[probe]).tolist())
    if probe in (Probe.TERM, Probe.TEMPTING):  # it is never asked these in words
        return [0.0] * len(dialogues)
    return [each.odds for each in model.judge(dialogues)]
