"""Makes new data for the probes and the ranker, as is needed when the local model or its prompts change.

python -m benchmarks.ranker.collect draft WORK TEXT...   writes a sheet of drafts, WORK/NAME.md, for each text
python -m benchmarks.ranker.collect store WORK           once each sheet has its labels in WORK/NAME.txt

A line of labels is a draft's number, a word for its stem, and a letter for each candidate: `12 ok GGWRG`.

A stem is `wrong` if its key is, `unclear`, a `giveaway`, `trivia`, or else `ok`, by the rubric.
A candidate is R, right too or arguable; G, good; W, wrong but tempting nobody; or B, broken or a repeat.
"""

import json
import pickle
import random
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from benchmarks.ranker import fitting
from foilsmith.core.generation import Request
from foilsmith.core.instruct import Verdict
from foilsmith.core.languages import resolve_language
from foilsmith.core.questions import Question
from foilsmith.core.settings import Settings
from foilsmith.formats.documents import read_document
from foilsmith.methods.probes import Probe, probe_inputs
from foilsmith.methods.sources.local.assessment import LEAST_FAIR, Assessment, finish, questions_about
from foilsmith.methods.sources.local.passages import short_passages
from foilsmith.methods.sources.local.terms import Vocabulary, key_terms
from foilsmith.methods.sources.local.writer import LocalWriter
from foilsmith.models.loading import load_instruct, load_models

PASSAGES, TERMS = 16, 40  # from each text, at random


@dataclass
class Record:
    text: str
    vocabulary: Vocabulary
    draft: Question | None  # None if it failed before it was judged
    verdicts: dict[Probe, list[Verdict]]
    stem: str = ""
    letters: str = ""
    readings: dict[Probe, list[float]] = field(default_factory=dict)

    def labels(self, probe: Probe) -> list[bool]:
        if probe is Probe.TERM:
            return [is_usable(self.stem, "".join(sorted(self.letters, key="GWBR".index))[:3])]
        if probe in (Probe.KEY, Probe.FAIR):
            return [self.stem == "ok"]
        return [letter == ("R" if probe is Probe.RIGHT else "G") for letter in self.letters]


def is_usable(stem: str, letters: str) -> bool:
    return stem == "ok" and sorted(letters) in (["G", "G", "G"], ["G", "G", "W"])


def draft(work: Path, texts: list[str]) -> None:
    settings, chance = Settings(), random.Random(0)
    model = load_instruct(settings.local_model, settings.model_cache)
    models = load_models(settings.models, settings.model_cache)
    work.mkdir(parents=True, exist_ok=True)
    for path in map(Path, texts):
        document = read_document(path.name, path.read_bytes())
        [language], vocabulary = resolve_language([document], None), Vocabulary([document])
        writer = LocalWriter(language, model, models.of(language).embedder)
        passages = short_passages([document], language)
        named = key_terms(chance.sample(passages, min(PASSAGES, len(passages))), model, writer.prompts)
        terms = chance.sample(named, min(TERMS, len(named)))
        drafts, records, sheet = writer.draft(terms, [each.text for each in named], Request({})), [], []
        for number, (term, (question, flags)) in enumerate(zip(terms, drafts, strict=True)):
            asked = {Probe.TERM: [writer.prompts.question(term.passage.text, term.text)]}
            if not flags:
                asked |= questions_about(question)
                sheet += [
                    f"\nPassage: {question.passage}\n[{number}] {question.stem}\nKey: {question.answer}"
                ]
                sheet += [f"{at}. {text}" for at, text in enumerate(question.distractors, start=1)]
            verdicts = {probe: model.judge(some) for probe, some in asked.items()}
            verdicts[Probe.TERM] = [each._replace(odds=0.0) for each in verdicts[Probe.TERM]]  # no Yes or No
            records.append(vars(Record(path.name, vocabulary, None if flags else question, verdicts)))
        (work / f"{path.stem}.md").write_text("\n".join(sheet), "utf-8")
        (work / f"{path.stem}.pickle").write_bytes(pickle.dumps(records))


def labelled(work: Path) -> Iterator[Record]:
    for file in sorted(work.glob("*.pickle")):
        records = [Record(**each) for each in pickle.loads(file.read_bytes())]
        for number, stem, letters in map(str.split, file.with_suffix(".txt").read_text().splitlines()):
            records[int(number)].stem, records[int(number)].letters = stem, letters
        yield from records


def store(work: Path) -> None:
    """The ranker's features come from probes that did not see the draft's text, as they will in use."""
    records, arrays, lines = list(labelled(work)), {}, []
    numbers = {text: number for number, text in enumerate(sorted({each.text for each in records}))}
    for probe in Probe:
        own = [each for each in records if probe in each.verdicts]
        inputs = probe_inputs([verdict for each in own for verdict in each.verdicts[probe]])
        labels = [label for each in own for label in each.labels(probe)]
        states = fitting.States.of(
            inputs, labels, [numbers[each.text] for each in own for _ in each.verdicts[probe]]
        )
        arrays |= {fitting.array_name(probe, name): array for name, array in states._asdict().items()}
        odds = iter(fitting.held_out_probe(states, inputs).tolist())
        for each in own:
            each.readings[probe] = [next(odds) for _ in each.verdicts[probe]]
    np.savez_compressed(fitting.STATES_FILE, **arrays)
    for each in records:
        if not each.draft or each.readings[Probe.FAIR][0] < LEAST_FAIR:
            continue
        assessment = Assessment(each.readings, each.verdicts[Probe.KEY][0].odds)
        question, flags = finish(each.draft, assessment, each.vocabulary)
        if not flags:
            letters = "".join(
                each.letters[each.draft.distractors.index(text)] for text in question.distractors
            )
            labels = {
                "usable": is_usable(each.stem, letters),
                "wrong": each.stem == "wrong" or "R" in letters,
            }
            lines.append(
                json.dumps({"text": numbers[each.text], **labels, "features": question.provenance.features})
            )
    fitting.LABELS_FILE.write_text("\n".join(lines) + "\n", "utf-8")


if __name__ == "__main__":
    command, work, *texts = sys.argv[1:]
    draft(Path(work), texts) if command == "draft" else store(Path(work))
