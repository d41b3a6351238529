"""The default against the same model in a plain `transformers` loop: one prompt a passage, and no checks.

python -m benchmarks.local_speed OUT TEXT... [-n 10] [--plain 4]

It writes each side's questions to OUT. Read them against the rubric: the target is 10 times the plain loop's
usable questions a processor minute, in under 8 GB. The default runs as a user's job, in an empty home, so its
setup and its peak memory include the conversion.
"""

import argparse
import json
import os
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import foilsmith
from benchmarks.figures import default_environment, in_fresh_process, peak_memory
from foilsmith.core.languages import resolve_language
from foilsmith.core.settings import Settings
from foilsmith.formats.documents import read_document
from foilsmith.methods.sources.local.passages import short_passages
from foilsmith.models.hub import fetch
from foilsmith.models.loading import load_instruct
from foilsmith.models.residency import release_memory

PROMPT = (
    "Write one multiple-choice question on this passage, with four options and the answer. Nothing else.\n\n"
)
MAX_TOKENS = 160

Writer = Callable[[Path, int], list[str]]


def default() -> Writer:
    settings = Settings()
    _ = load_instruct(settings.local_model, settings.model_cache).name  # converts it
    release_memory()  # the job loads its own

    def write(path: Path, count: int) -> list[str]:
        return [each.model_dump_json(exclude_defaults=True) for each in foilsmith.generate(path, count)]

    return write


def plain() -> Writer:
    from transformers import AutoModelForCausalLM, AutoTokenizer

    folder = fetch(Settings().local_model)
    tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModelForCausalLM.from_pretrained(folder)

    def ask(passage: str) -> str:
        turns = [{"role": "user", "content": PROMPT + passage}]
        inputs = tokenizer.apply_chat_template(
            turns, add_generation_prompt=True, enable_thinking=False, return_tensors="pt"
        )
        [output] = model.generate(**inputs, max_new_tokens=MAX_TOKENS, do_sample=False, use_cache=True)
        return json.dumps(tokenizer.decode(output[inputs["input_ids"].shape[1] :], skip_special_tokens=True))

    def write(path: Path, count: int) -> list[str]:
        text = read_document(path.name, path.read_bytes())
        passages = short_passages([text], *resolve_language([text], None))
        return [ask(passages[(2 * n + 1) * len(passages) // (2 * count)].text) for n in range(count)]

    return write


def timed(side: Callable[[], Writer], paths: list[Path], count: int, out: Path) -> str:
    out.mkdir(parents=True, exist_ok=True)
    with peak_memory() as peak, tempfile.TemporaryDirectory() as home:
        environment = default_environment(home)
        os.environ.clear()
        os.environ.update(environment)
        write, made = side(), 0
        setup = time.process_time()
        for path in paths:
            questions = write(path, count)
            (out / f"{path.stem}.jsonl").write_text("\n".join(questions), "utf-8")
            made += len(questions)
        seconds = time.process_time() - setup
    return f"{made} questions in {seconds:.0f} s, after {setup:.0f} s of setup, in {peak.gigabytes:.1f} GB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="a folder for the questions")
    parser.add_argument("texts", type=Path, nargs="+")
    parser.add_argument("-n", type=int, default=10, help="questions asked of the default, from each text")
    parser.add_argument("--plain", type=int, default=4, help="the same, of the plain loop")
    arguments = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = "1"
    for side, count in ((default, arguments.n), (plain, arguments.plain)):
        result = in_fresh_process(timed, side, arguments.texts, count, arguments.out / side.__name__)
        print(f"{side.__name__}: {result}", flush=True)


if __name__ == "__main__":
    main()
