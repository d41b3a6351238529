"""Affix distractors against the paper's baselines, on the nouns and verbs of the Tamil treebanks.

python -m benchmarks.morphology OUT [--parts train dev test] [--data FOLDER]

OUT keeps the models. One that is already there is scored without being trained again.
It also gets samples to read: completions by this method and the paper's, and exercises.
"""

import argparse
import lzma
import multiprocessing
import random
import resource
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from foilsmith.core.estimates import mean_of
from foilsmith.core.generation import Request
from foilsmith.core.morphology import MorphologyRecipe
from foilsmith.core.questions import Kind, Question
from foilsmith.formats.documents import read_document
from foilsmith.methods.morphology.baselines import Baselines
from foilsmith.methods.morphology.choosing import Blank, choose
from foilsmith.methods.morphology.completing import complete
from foilsmith.methods.morphology.exercises import ExerciseMaker
from foilsmith.methods.morphology.model import Morphology, load_morphology
from foilsmith.methods.morphology.training import MorphologyTrainer

DEFAULT_FOLDER = Path(__file__).resolve().parents[2] / "shared" / "data"
EXAMPLE = Question(stem="பண்டைய மன்னர்கள் தமிழ் ____ பாடுபட்டனர்", answer="வளர்ச்சிக்கு")
MIN_COVERAGE, MIN_LEMMA_SHARE, MAX_MEMORY, MAX_GROWTH = 0.7, 0.85, 4e9, 15
SAMPLE = 30


class Token(NamedTuple):
    form: str
    lemma: str
    tag: str
    role: tuple[str, ...]  # case and verb form; two forms with the same often fit the same blank
    blank: Blank | None  # None for a part of a written word


def read_treebank(path: Path) -> Iterator[Token]:
    for sentence in path.read_text(encoding="utf-8").strip().split("\n\n"):
        rows = [line.split("\t") for line in sentence.splitlines() if not line.startswith("#")]
        spans = [[int(end) for end in row[0].split("-")] for row in rows if "-" in row[0]]
        parts = {str(number) for first, last in spans for number in range(first, last + 1)}
        written = [row for row in rows if row[0] not in parts]
        for row in (row for row in rows if row[0].isdigit()):
            blank = None
            if row[0] not in parts:
                forms, at = [each[1] for each in written], written.index(row)
                blank = Blank(" ".join(forms[:at]), row[1], " ".join(forms[at + 1 :]))
            role = tuple(each for each in row[5].split("|") if each.startswith(("Case=", "VerbForm=")))
            yield Token(row[1], row[2], row[3], role, blank)


def tamil(data: Path, every: int) -> Iterator[str]:
    with (
        lzma.open(data / "tamil" / "books.txt.xz", "rt", encoding="utf-8") as books,
        (data / "tamil" / "wikipedia-sentences.txt").open(encoding="utf-8") as sentences,
    ):
        yield from islice(filter(str.strip, chain(books, sentences)), 0, None, every)


def russian(data: Path) -> list:
    return [read_document(path.name, path.read_bytes()) for path in sorted((data / "prose" / "ru").iterdir())]


def russian_paragraphs(data: Path) -> list[str]:
    return [block.text for document in russian(data) for block in document.blocks]


def train(paragraphs: Callable, out: Path) -> tuple[float, float]:
    started = time.process_time()
    MorphologyTrainer(paragraphs, MorphologyRecipe()).advance(None, out, lambda _: False)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.process_time() - started, peak


def _percent(values: list[bool]) -> str:
    if not values:
        return "none known"
    value, low, high, n = mean_of(values)
    return f"{value:.0%} ({low:.0%} to {high:.0%}) of {n}"


def score(model: Morphology, data: Path, parts: list[str], out: Path) -> bool:
    """Each distinct noun or verb is a key once, in its first sentence. Lemmas come from all parts."""
    banks = {path: list(read_treebank(path)) for path in sorted((data / "tamil" / "ud").glob("*.conllu"))}
    known: dict[str, list[Token]] = defaultdict(list)
    for token in chain(*banks.values()):
        known[model.plain(token.form)].append(token)
    keys: dict[str, Token] = {}
    for token in chain(*(tokens for path, tokens in banks.items() if path.stem.endswith(tuple(parts)))):
        if token.blank and token.tag in ("NOUN", "VERB"):
            keys.setdefault(model.plain(token.form), token)

    def affix(blank: Blank, count: int) -> list[str]:
        return [form.plain for form in choose(model, blank).passed[:count]]

    def report(name: str, method: Callable, words: list[str]) -> tuple[float, float]:
        offers = {word: method(keys[word].blank, 3) for word in words}
        pairs = [(word, known[each]) for word, offer in offers.items() for each in offer if each in known]
        kin = [bool({t.lemma for t in known[word]} & {t.lemma for t in found}) for word, found in pairs]
        same_role = [
            any(token.role == keys[word].role for token in found)
            for (word, found), is_kin in zip(pairs, kin, strict=True)
            if is_kin and keys[word].role
        ]
        full = [len(offer) == 3 for offer in offers.values()]
        print(f"| {name} | {_percent(full)} | {_percent(kin)} | {_percent(same_role)} |")
        return sum(full) / len(full), sum(kin) / max(1, len(kin))

    attested = [word for word in keys if word in model.numbers]
    print("| Method | Three distractors | Same lemma | Of those, same case or verb form |\n|---|---|---|---|")
    baselines = Baselines(model, {word: tokens[0].tag for word, tokens in known.items()})
    for name, method in baselines.by_name().items():
        report(name, method, attested)
    coverage, lemma_share = report("affix", affix, attested)
    report("affix, keys that the model lacks", affix, [word for word in keys if word not in model.numbers])
    blanks = [keys[word].blank for word in random.Random(0).sample(attested, len(attested))]
    rows = ((blank, affix(blank, 3), baselines.family_at_random(blank, 3)) for blank in blanks)
    with out.open("w", encoding="utf-8") as file:
        for blank, ours, papers in islice((row for row in rows if len(row[1]) == len(row[2]) == 3), SAMPLE):
            print(f"{blank.before} [{blank.key}] {blank.after}", ours, papers, sep="\t", file=file)
    return coverage >= MIN_COVERAGE and lemma_share >= MIN_LEMMA_SHARE


def write_exercises(model: Morphology, documents: list, out: Path) -> None:
    questions = ExerciseMaker(model, documents).make(Request({Kind.CLOZE: SAMPLE}, seed=1)).questions
    out.write_text("".join(f"{question.model_dump_json()}\n" for question in questions), encoding="utf-8")
    print(f"{len(questions)} of {SAMPLE} exercises are in {out}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--parts", nargs="+", default=["train", "dev", "test"])
    parser.add_argument("--data", type=Path, default=DEFAULT_FOLDER)
    arguments = parser.parse_args()
    out, data = arguments.out, arguments.data
    corpora = {
        "tenth": partial(tamil, data, 10),
        "tamil": partial(tamil, data, 1),
        "russian": partial(russian_paragraphs, data),
    }
    costs = {}
    for name, paragraphs in corpora.items():
        if not (out / name).exists():
            with multiprocessing.get_context("spawn").Pool(1) as pool:  # its own process, for its own peak
                costs[name] = seconds, peak = pool.apply(train, (paragraphs, out / name))
            print(f"{name}: {seconds:.1f} s of CPU, {peak / 1e9:.2f} GB")
        started = time.process_time()
        summary = load_morphology(out / name).summary()
        print(f"{name}: loads in {time.process_time() - started:.2f} s, {summary}")
    model = load_morphology(out / "tamil")
    print(EXAMPLE.stem, EXAMPLE.answer, complete(model, [EXAMPLE])[0].question.distractors)
    met = score(model, data, arguments.parts, out / "completions.tsv")
    if "tamil" in costs and "tenth" in costs:
        growth = costs["tamil"][0] / costs["tenth"][0]
        print(f"Ten times the text takes {growth:.1f} times as long")
        met = met and growth <= MAX_GROWTH and costs["tamil"][1] <= MAX_MEMORY
    articles = data / "tamil" / "wikipedia-sentences.txt"
    write_exercises(model, [read_document(articles.name, articles.read_bytes())], out / "tamil.jsonl")
    write_exercises(load_morphology(out / "russian"), russian(data), out / "russian.jsonl")
    sys.exit(not met)


if __name__ == "__main__":
    main()
