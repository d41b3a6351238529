"""Blind reading of several writers' questions against the rubric.

python -m benchmarks.blind sheets OUT WRITER...   each WRITER is a folder of JSONL files, one for each text
python -m benchmarks.blind tally OUT WRITER...    once each sheet OUT/TEXT.md has its labels in OUT/TEXT.jsonl

A label is {"number", "usable", "wrong_key", "second_key", "level", "note"}.
"""

import json
import random
import sys
from collections import Counter, defaultdict
from pathlib import Path
from string import ascii_uppercase

from foilsmith.core.arrangement import arrange
from foilsmith.formats.questions import read_questions
from foilsmith.methods.flaws import guessing_scores


def shuffled(writers):
    """For each text, its (writer, question) pairs in an order that says nothing of the writer."""
    texts = defaultdict(list)
    for writer in writers:
        for file in sorted(writer.glob("*.jsonl")):
            questions = arrange(read_questions(file.name, file.read_bytes()).questions, seed=len(file.name))
            texts[file.stem] += [(writer.name, question) for question in questions]
    for text, pairs in texts.items():
        random.Random(text).shuffle(pairs)
    return texts


def sheets(out, writers):
    out.mkdir(parents=True, exist_ok=True)
    for text, pairs in shuffled(writers).items():
        lines = []
        for number, (_, question) in enumerate(pairs, start=1):
            options = dict(zip(question.options, ascii_uppercase, strict=False))
            lines += [f"## {number}", question.stem, *(f"{at}) {option}" for option, at in options.items())]
            lines.append(f"Key: {options[question.answer]}\n")
        (out / f"{text}.md").write_text("\n".join(lines))


def tally(out, writers):
    counts, asked = defaultdict(Counter), defaultdict(list)
    for text, pairs in shuffled(writers).items():
        labels = {each["number"]: each for each in map(json.loads, (out / f"{text}.jsonl").open())}
        for number, (writer, question) in enumerate(pairs, start=1):
            label = labels[number] | {"questions": True, "above_recall": labels[number]["level"] != "recall"}
            found = [
                n for n in ("questions", "usable", "wrong_key", "second_key", "above_recall") if label[n]
            ]
            counts[writer, "all"].update(found)
            counts[writer, text].update(found)
            asked[writer].append(question)
    for (writer, text), found in sorted(counts.items()):
        print(writer, text, dict(found))
    for writer, questions in asked.items():
        print(writer, {name: round(score, 2) for name, score in guessing_scores(questions).items()})


if __name__ == "__main__":
    command, out, *writers = sys.argv[1:]
    {"sheets": sheets, "tally": tally}[command](Path(out), [Path(each) for each in writers])
