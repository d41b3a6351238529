"""The default against the same model in a plain `transformers` loop: one prompt a passage, and no checks.

python -m benchmarks.local_speed TEXT OUT [-n 10] [--plain 10]

It prints questions a processor minute, without loading, and writes each side's questions to OUT. Read them
against the rubric: the target is 10 times the plain loop's usable questions a minute, in under 8 GB.
"""

import argparse
import os
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.figures import in_fresh_process, peak_memory
from foilsmith.core.documents import Document
from foilsmith.core.generation import Request
from foilsmith.core.languages import resolve_language
from foilsmith.core.questions import GENERATED_KINDS, Kind
from foilsmith.core.settings import Settings
from foilsmith.formats.documents import read_document
from foilsmith.methods.generators import BuiltInGenerator
from foilsmith.methods.sources.local.terms import short_passages
from foilsmith.models.hub import fetch
from foilsmith.models.loading import load_instruct, load_models

PROMPT = (
    "Write one multiple-choice question on this passage, with four options and the answer. Nothing else.\n\n"
)
MAX_TOKENS = 160

Writer = Callable[[], list[str]]


def default(text: Document, count: int) -> Writer:
    settings, [language] = Settings(), resolve_language([text], None)
    models = load_models(settings.models, settings.model_cache)
    instruct = load_instruct(settings.local_model, settings.model_cache)
    # Asking for an attribute loads its model, which is then left out of the timing.
    _ = instruct.name, models.of(language).embedder.embed, models.of(language).entailer.judge
    request = Request({Kind.QUESTION: count}, substitutes=GENERATED_KINDS, language=language.code)
    generator = BuiltInGenerator([text], language, models, instruct)
    return lambda: [each.model_dump_json(exclude_defaults=True) for each in generator.make(request).questions]


def plain(text: Document, count: int) -> Writer:
    from transformers import AutoModelForCausalLM, AutoTokenizer

    folder, [language] = fetch(Settings().local_model), resolve_language([text], None)
    tokenizer, model = AutoTokenizer.from_pretrained(folder), AutoModelForCausalLM.from_pretrained(folder)
    passages = short_passages([text], language)

    def ask(passage: str) -> str:
        turns = [{"role": "user", "content": PROMPT + passage}]
        inputs = tokenizer.apply_chat_template(
            turns, add_generation_prompt=True, enable_thinking=False, return_tensors="pt"
        )
        [output] = model.generate(**inputs, max_new_tokens=MAX_TOKENS, do_sample=False, use_cache=True)
        return tokenizer.decode(output[inputs["input_ids"].shape[1] :], skip_special_tokens=True)

    return lambda: [ask(passages[(2 * n + 1) * len(passages) // (2 * count)].text) for n in range(count)]


def timed(
    side: Callable[[Document, int], Writer], text: Document, count: int
) -> tuple[list[str], float, float]:
    with peak_memory() as peak:
        write = side(text, count)
        started = time.process_time()
        questions = write()
    return questions, time.process_time() - started, peak.gigabytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("out", type=Path, help="a folder for the questions")
    parser.add_argument("-n", type=int, default=10, help="questions asked of the default")
    parser.add_argument("--plain", type=int, default=10, help="questions asked of the plain loop")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    os.environ["OMP_NUM_THREADS"] = "1"
    text = read_document(arguments.text.name, arguments.text.read_bytes())
    for side, count in ((default, arguments.n), (plain, arguments.plain)):
        questions, seconds, gigabytes = in_fresh_process(timed, side, text, count)
        (arguments.out / f"{side.__name__}.txt").write_text("\n\n".join(questions), "utf-8")
        rate = 60 * len(questions) / seconds
        print(
            f"{side.__name__}: {len(questions)} in {seconds:.0f} s, {rate:.2f} a minute, {gigabytes:.1f} GB",
            flush=True,
        )


if __name__ == "__main__":
    main()
