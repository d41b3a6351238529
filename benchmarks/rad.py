"""RAD on the textbooks' own review questions and on generated statements, its speed, and its retrievers.

python -m benchmarks.rad review       the paper's Table 2, the verdicts, and keys moved to a distractor
python -m benchmarks.rad generated    its Tables 3 and 4
python -m benchmarks.rad speed
python -m benchmarks.rad retrievers   needs the lucene extra and Java 21
"""

import argparse
import random
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import torch

from benchmarks.textbooks import DEFAULT_FOLDER, HELD_OUT, chapter_path, read_lines
from foilsmith.core.answering import Answerer
from foilsmith.core.documents import Block, Document
from foilsmith.core.generation import Request
from foilsmith.core.questions import STATEMENT_KINDS, Question
from foilsmith.core.rad import RadScore, RadSkip, RadVerdict
from foilsmith.core.settings import Settings
from foilsmith.formats.documents import read_document
from foilsmith.methods.rad.evaluation import evaluate
from foilsmith.methods.rad.matching import StringMatcher
from foilsmith.methods.rad.summary import summarise
from foilsmith.methods.retrieval.bm25 import Bm25Retriever
from foilsmith.methods.retrieval.library import Library
from foilsmith.methods.sources.definitions.source import Definitions
from foilsmith.models.likelihood import Tokens
from foilsmith.models.likelihood_answerer import LikelihoodAnswerer
from foilsmith.models.loading import load_models
from foilsmith.models.lucene import LuceneRetriever
from foilsmith.models.runtime import PLAIN

TUNED_ON_EVERY = 3  # the prompt and the thresholds were chosen on every third chapter, which is left out
MOVED, MIN_CAUGHT = 20, 12
MIN_RATIO = 4
MIN_OVERLAP = 0.9
ABLATIONS = {"full": {}, "no verification": {"verify": False}, "no elongation": {"elongate": False}}
GENERATED_FROM = (("concepts-of-biology", 10), ("psychology-2e", 13))
COLUMNS = ("closed_book", "open_book", "rad", "unrelated_rad", "matching_open_book")


class Item(NamedTuple):
    book: Path
    chapter: int
    question: Question


def read(path: Path) -> Document:
    return read_document(path.name, path.read_bytes())


@cache
def library(book: Path, chapter: int) -> Library:
    return Library([read(chapter_path(book, chapter))], Bm25Retriever)


def review_items(books: Path) -> list[Item]:
    return [
        Item(books / name, line["chapter"], Question(**line))
        for name in HELD_OUT
        for line in read_lines(books / name / "review.jsonl")
        if line["chapter"] % TUNED_ON_EVERY
    ]


def run(items: Sequence[Item], answerer: Answerer, in_context: bool = True) -> list[RadScore | RadSkip]:
    return [
        evaluate([item.question], library(item.book, item.chapter), answerer, in_context)[0] for item in items
    ]


def verdicts(results: Sequence[RadScore | RadSkip]) -> Counter[str]:
    return Counter(str(getattr(result, "verdict", "skipped")) for result in results)


def report(name: str, results: Sequence[RadScore | RadSkip]) -> None:
    summary = summarise(results)
    cells = ["{} {:.3f} [{:.3f}, {:.3f}]".format(column, *summary[column]) for column in COLUMNS]
    print(
        f"{name}, {summary['rad'].n} questions: {', '.join(cells)}\n  {dict(verdicts(results))}", flush=True
    )


def move_key(item: Item, chance: random.Random) -> Item:
    options = item.question.options
    place = chance.choice([place for place, option in enumerate(options) if option != item.question.answer])
    change = {"answer": options.pop(place), "distractors": tuple(options), "answer_index": place}
    return item._replace(question=item.question.model_copy(update=change))


def review(arguments: argparse.Namespace) -> bool:
    answer = partial(run, answerer=LikelihoodAnswerer(), in_context=not arguments.bare_keywords)
    passed = True
    for name in HELD_OUT:
        items = [item for item in review_items(arguments.textbooks) if item.book.name == name]
        items = random.Random(0).sample(items, len(items))[: arguments.n]
        results = answer(items)
        report(name, results)
        chance, originals = random.Random(0), items[:MOVED]
        moved = answer([move_key(item, chance) for item in originals])
        caught, alarms = (verdicts(each)[RadVerdict.SUSPECT_KEY] for each in (moved, results))
        restored = sum(
            getattr(result, "favoured", None) == item.question.answer
            for item, result in zip(originals, moved, strict=True)
        )
        print(f"  {caught} of {MOVED} moved keys are suspect, and {restored} name the true key")
        print(f"  {alarms} of {len(items)} unmoved keys are suspect ({alarms / len(items):.1%})")
        passed &= caught >= MIN_CAUGHT and summarise(results)["rad"].low > 0
    return passed


def generated(arguments: argparse.Namespace) -> bool:
    settings, answerer = Settings(), LikelihoodAnswerer()
    models = load_models(settings.models, settings.model_cache)
    results: dict[str, list[RadScore | RadSkip]] = {name: [] for name in ABLATIONS}
    for book, chapter in GENERATED_FROM[: arguments.chapters]:
        text = [read(chapter_path(arguments.textbooks / book, chapter))]
        source = Definitions(text, models)  # with no gate after it, which would verify all the same
        for name, switches in ABLATIONS.items():
            batch = source.draft(text, Request(dict.fromkeys(STATEMENT_KINDS, arguments.n or 4), **switches))
            results[name] += evaluate(batch.questions, library(arguments.textbooks / book, chapter), answerer)
    for name, scores in results.items():
        report(name, scores)
    return summarise(results["full"])["rad"].low > 0


@torch.inference_mode()
def one_call_an_option(model: Any, items: Sequence[Tokens]) -> list[list[list[float]]]:
    def score(prompt: list[int], option: list[int]) -> list[float]:
        logits = model(input_ids=torch.tensor([prompt]), labels=torch.tensor([option])).logits[0]
        return logits.log_softmax(dim=-1)[range(len(option)), option].tolist()

    return [[score(item.prompt, option) for option in item.options] for item in items]


def speed(arguments: argparse.Namespace) -> bool:
    items = random.Random(0).sample(review_items(arguments.textbooks), arguments.n or 5)
    fast, plain = LikelihoodAnswerer(), LikelihoodAnswerer(runtime=PLAIN)
    plain.scorer.score = partial(one_call_an_option, plain.scorer.model)
    run(items, StringMatcher())  # reads and indexes the chapters, which is left out of the timing
    seconds, results = [], []
    for answerer in (fast, plain):
        started = time.process_time()
        results.append(run(items, answerer))
        seconds.append(time.process_time() - started)
    gap = max(
        abs(one - other)
        for first, second in zip(*results, strict=True)
        for one, other in zip(first.open_book, second.open_book, strict=True)
    )
    same = sum(first.verdict == second.verdict for first, second in zip(*results, strict=True))
    print(
        "Processor seconds a question: fast {:.2f}, plain {:.2f}".format(*(s / len(items) for s in seconds))
    )
    print(f"{seconds[1] / seconds[0]:.1f} times as fast; {same} of {len(items)} verdicts are the same")
    print(f"Open-book probabilities differ by {gap:.3f} at most")
    return seconds[1] / seconds[0] >= MIN_RATIO


def retrievers(arguments: argparse.Namespace) -> bool:
    data, cache_dir, passed = arguments.textbooks.parent, Settings().model_cache, True
    tamil = (data / "tamil" / "wikipedia-sentences.txt").read_text(encoding="utf-8").splitlines()
    sources = {
        name: [read(path) for path in sorted((data / "prose" / name).glob("*.md"))]
        for name in ("en", "ru", "zh-hans", "zh-hant")
    } | {"ta": [Document(name="ta", blocks=tuple(Block(text=line, location="") for line in tamil))]}
    for name, documents in sources.items():
        default, lucene = (
            Library(documents, partial(retriever, cache_dir=cache_dir))
            for retriever in (Bm25Retriever, LuceneRetriever)
        )
        sentences = [sentence.text for sentence in random.Random(0).sample(default.sentences, 300)]
        # Openings of three words, or of six characters, stand for keywords, and whole sentences for stems.
        short = [text[:6] if default.language == "zh" else " ".join(text.split()[:3]) for text in sentences]
        shares = []
        for queries in (short, sentences):
            hits = list(zip(*(each.retriever.search(queries, 10) for each in (default, lucene)), strict=True))
            shares.append(sum(len({*ours} & {*its}) for ours, its in hits) / sum(len(its) for _, its in hits))
        print(
            f"{name}: {len(default.sentences)} sentences, short queries {shares[0]:.1%}, long {shares[1]:.1%}"
        )
        passed &= min(shares) >= MIN_OVERLAP
    return passed


def main() -> None:
    parts: dict[str, Callable[[argparse.Namespace], bool]] = {
        part.__name__: part for part in (review, generated, speed, retrievers)
    }
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", choices=parts)
    parser.add_argument("--textbooks", type=Path, default=DEFAULT_FOLDER)
    parser.add_argument("--bare-keywords", action="store_true", help="review: search as the paper does")
    parser.add_argument("--chapters", type=int, choices=(1, 2), default=2, help="generated: how many to use")
    parser.add_argument(
        "-n", type=int, help="questions: from each book, of each kind from a chapter, or to time"
    )
    arguments = parser.parse_args()
    sys.exit(not parts[arguments.part](arguments))


if __name__ == "__main__":
    main()
