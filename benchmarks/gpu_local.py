"""The local model on CUDA, against plain `transformers` on the same card: its hidden states, and its speed.

python -m benchmarks.gpu_local [MODEL]
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForCausalLM

from foilsmith.core.instruct import DEFAULT_LOCAL_MODEL, Dialogue
from foilsmith.models.hub import fetch
from foilsmith.models.instruct.model import PROBED_DEPTH, LocalInstructModel
from foilsmith.models.runtime import detect_runtime, take_device

DIALOGUES, TOKENS, MAX_DIFFERENCE = 96, 60, 0.05


def main(name: str = DEFAULT_LOCAL_MODEL) -> None:
    take_device("cuda")
    ours = LocalInstructModel(name, detect_runtime(), Path(tempfile.gettempdir()))
    plain = AutoModelForCausalLM.from_pretrained(fetch(name), dtype=torch.bfloat16).cuda()
    examples = " ".join(map(str, range(600)))  # as long as the prompts' examples
    asked = [Dialogue(examples, (f"Passage {n // 2}. " * 25,), f"Term {n}:") for n in range(DIALOGUES)]
    inputs = [torch.tensor([ours._ids(each)]).cuda() for each in asked[:: DIALOGUES // 4]]
    with torch.inference_mode():
        layers = [plain(ids, output_hidden_states=True).hidden_states for ids in inputs]
    expected = np.array([own[round(PROBED_DEPTH * len(own))][0, -1].float().cpu().numpy() for own in layers])
    found = np.array([each.state for each in ours.judge(asked)[:: DIALOGUES // 4]])
    difference = np.linalg.norm(found - expected) / np.linalg.norm(expected)

    started = time.perf_counter()
    ours.write(asked, TOKENS, "(?!)")
    middle = time.perf_counter()
    for ids in inputs:
        plain.generate(ids, min_new_tokens=TOKENS, max_new_tokens=TOKENS, do_sample=False, use_cache=True)
    rates = len(asked) / (middle - started), len(inputs) / (time.perf_counter() - middle)
    print(f"States differ by {difference:.3f}. Replies a second: {rates[0]:.1f}, and {rates[1]:.1f} plain.")
    sys.exit("Too far from plain transformers." if not difference <= MAX_DIFFERENCE else 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
