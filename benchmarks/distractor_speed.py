"""The generator's speed, in bulk use and in training, against plain `transformers`.

python -m benchmarks.distractor_speed WORK

It uses the DGen generator of `benchmarks.distractors`. The slow paths get a share of the test set.
"""

import argparse
import contextlib
import sys
from collections.abc import Sequence
from pathlib import Path

import ctranslate2
import torch
from transformers import AutoTokenizer

from benchmarks.distractor_sets import (
    BASE,
    DEFAULT_DATA,
    SECOND_STAGES,
    TEMPLATE,
    generator,
    read,
    trainer,
    training_questions,
)
from benchmarks.distractors import report
from benchmarks.rates import papers_rate, rate
from foilsmith.core.distractors import SEPARATOR, DistractorRecipe
from foilsmith.core.questions import Question
from foilsmith.core.settings import Settings
from foilsmith.core.splits import Split
from foilsmith.core.training import Progress
from foilsmith.methods.sources.seq2seq.source import BEAMS
from foilsmith.methods.sources.seq2seq.templates import examples
from foilsmith.methods.text.english.forms import identity
from foilsmith.models.converted import convert
from foilsmith.models.converted_proposer import load_proposer
from foilsmith.models.cues import Limits
from foilsmith.models.proposers import TorchProposer
from foilsmith.models.runtime import PLAIN, Runtime, detect_runtime

MIN_GENERATION_RATIO, MIN_TRAINING_RATIO = 15, 3
SLOW_STRIDE = 8
TRAINING_EXAMPLES, PAPER_STEPS = 288, 12


def generation(folder: Path, test: Sequence[Question]) -> float:
    cache, cues = Settings().model_cache, [cue for cue, _ in examples(test, TEMPLATE)]
    paths = {
        "Foilsmith": (load_proposer(str(folder), detect_runtime(), cache), 1),
        "batched fp32": (TorchProposer(str(folder), Runtime("cpu", "float32", batch_tokens=768)), 1),
        "one at a time in fp32": (TorchProposer(str(folder), PLAIN), SLOW_STRIDE),
    }
    rates = {}
    for label, (proposer, stride) in paths.items():
        proposer.propose(cues[:1], BEAMS)  # loads the model
        some, found = cues[::stride], []
        rates[label] = rate(
            label, len(some), lambda p=proposer, s=some, f=found: f.extend(p.propose(s, BEAMS))
        )
        if stride == 1:  # batching leaves fp32's output as it is
            keys = [identity(question.answer) for question in test]
            report(
                label,
                test,
                [[o for o in each if identity(o) != key] for key, each in zip(keys, found, strict=True)],
            )
    tokenizer = AutoTokenizer.from_pretrained(folder)
    engine = ctranslate2.Translator(str(convert(folder, cache)), intra_threads=torch.get_num_threads())
    inputs = [tokenizer.convert_ids_to_tokens(tokenizer.encode(cue.prompt)) for cue in cues]
    rates["bare CTranslate2"] = rate(
        "bare CTranslate2",
        len(inputs),
        lambda: engine.translate_batch(
            inputs,
            max_batch_size=32,
            beam_size=BEAMS,
            num_hypotheses=BEAMS,
            length_penalty=0,
            max_decoding_length=Limits.load(folder).option,
            end_token=[tokenizer.tokenize(SEPARATOR)[-1], tokenizer.eos_token],
        ),
    )
    ours = rates.pop("Foilsmith")
    print(", ".join(f"{ours / speed:.2f} times {label}" for label, speed in rates.items()))
    return ours / rates["one at a time in fp32"]


def our_rate(base: str, questions: Sequence[Question], work: Path) -> float:
    seen: list[Progress] = []

    def watch(progress: Progress) -> bool:
        seen.append(progress.model_copy())
        if progress.examples >= len(questions):
            raise InterruptedError  # nothing is to be saved
        return False

    with contextlib.suppress(InterruptedError):
        data = Split(list(questions), list(questions[:1]))
        trainer(base, data, DistractorRecipe(patience=0)).advance(None, work / "unused", watch)
    speed = (seen[-1].examples - seen[0].examples) / (seen[-1].seconds - seen[0].seconds)
    print(f"training in Foilsmith: {speed:.2f} a second")
    return speed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--data", type=Path, default=DEFAULT_DATA)
    parser.add_argument("--base", default=BASE)
    parser.add_argument("--second-stage", choices=SECOND_STAGES, default="infonce")
    options = parser.parse_args()
    folder = options.data / "dgen"
    trained = generator(folder, options.work, options.base, options.second_stage)
    ratio = generation(trained.folder, read(folder, "test"))
    questions = training_questions(options.data / "sciq")[:TRAINING_EXAMPLES]
    training = our_rate(options.base, questions, options.work) / papers_rate(
        options.base, questions, PAPER_STEPS
    )
    print(f"{training:.2f} times the paper's recipe")
    sys.exit(ratio < MIN_GENERATION_RATIO or training < MIN_TRAINING_RATIO)


if __name__ == "__main__":
    main()
