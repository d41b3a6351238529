"""Timing, and the contrastive paper's own way to train, which speed is measured against."""

import time
from collections.abc import Callable, Sequence

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from benchmarks.distractor_sets import TEMPLATE
from foilsmith.core.distractors import SEPARATOR
from foilsmith.core.questions import Question
from foilsmith.methods.sources.seq2seq.templates import examples

PAPER_BATCH = 4


def rate(label: str, count: int, run: Callable[[], object]) -> float:
    started = time.perf_counter()
    run()
    speed = count / (time.perf_counter() - started)
    print(f"{label}: {speed:.2f} a second", flush=True)
    return speed


def papers_rate(base: str, questions: Sequence[Question], count: int, device: str = "cpu") -> float:
    """Batches of four in any order, in fp32, with the model's dropout and plain AdamW."""
    tokenizer, model = (
        AutoTokenizer.from_pretrained(base),
        AutoModelForSeq2SeqLM.from_pretrained(base, dtype=torch.float32).to(device).train(),
    )
    optimiser, pairs = torch.optim.AdamW(model.parameters(), lr=1e-4), examples(questions, TEMPLATE)

    def steps(first: int, last: int) -> None:
        for step in range(first, last):
            cues, targets = zip(*pairs[step * PAPER_BATCH : (step + 1) * PAPER_BATCH], strict=True)
            texts = [f" {SEPARATOR} ".join(each) for each in targets]
            batch = tokenizer(
                [cue.prompt for cue in cues], text_target=texts, padding=True, return_tensors="pt"
            )
            batch["labels"][batch["labels"] == tokenizer.pad_token_id] = -100
            model(**batch.to(device)).loss.backward()
            optimiser.step()
            optimiser.zero_grad()
        next(model.parameters()).sum().item()  # waits for a GPU

    steps(0, 1)
    return rate("training by the paper's recipe", count * PAPER_BATCH, lambda: steps(1, count + 1))
