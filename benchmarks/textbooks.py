"""Reads textbooks laid out as `chapters/NN-title.md`, `glossary.jsonl` and `review.jsonl`."""

import json
from pathlib import Path
from typing import Any

DEFAULT_FOLDER = Path(__file__).resolve().parents[2] / "shared" / "data" / "textbooks"
# Kept apart from the chapters that the rules were developed on.
HELD_OUT = {"concepts-of-biology": (6, 10, 16, 18, 21), "psychology-2e": (1, 13, 14, 15)}


def chapter_path(book: Path, number: int) -> Path:
    return next((book / "chapters").glob(f"{number:02d}-*.md"))


def read_lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
