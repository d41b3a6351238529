import io
import os
import zipfile
from pathlib import Path

import pytest

from foilsmith.core.questions import Evidence, Question
from foilsmith.formats.questions import FORMATS, read_questions, write_questions

REPOSITORY = Path(__file__).resolve().parents[3]
READABLE = [name for name, format in FORMATS.items() if format.readable]

ESCAPING = Question(
    id="escaping",
    stem="Ratio 1:2, so x = ?",
    answer="x < 2",
    distractors=("C#", "~5", "{a}", "\\nu", "3.5"),
    answer_index=4,
)
FULL = Question(
    id="cells-7",
    passage="Cells need energy & oxygen.\n\nSome have <100 mitochondria.",
    stem="Which organelle makes ATP?",
    answer="mitochondrion",
    distractors=("nucleus", "ribosome", "vacuole"),
    answer_index=2,
    feedback="Think of respiration.",
    option_feedback={"nucleus": "It stores DNA.", "mitochondrion": "Right: #1."},
    evidence=Evidence(text="The mitochondrion makes ATP.", source="cells & you.pdf", location="page 12"),
    tags=("week 3", "cells, plants"),
)


def existing(path):
    """The path of something optional on a laptop, and required in CI."""
    if not path.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{path} is missing")
    return path


def shared(path):
    return existing(REPOSITORY.parent / "shared") / path


def export(questions, format, title="Week 3 & 4"):
    out = io.BytesIO()
    result = write_questions(questions, out, format, title)
    return out.getvalue(), result


def round_trip(questions, format):
    data, written = export(questions, format)
    assert written.refused == []
    read = read_questions("bank" + FORMATS[format].suffix, data)
    assert (read.format, read.errors, read.skipped) == (format, [], [])
    return read.questions


def read_text(name, text, encoding="utf-8"):
    return read_questions(name, text.encode(encoding))


def essentials(questions):
    return [(question.stem, question.options, question.answer_index) for question in questions]


def zipped(members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in members.items():
            archive.writestr(path, content)
    return out.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {path: archive.read(path).decode() for path in archive.namelist()}
