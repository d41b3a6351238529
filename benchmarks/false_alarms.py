"""How often `check` sees a second key in the textbooks' own review questions, read against their chapters.

python -m benchmarks.false_alarms
"""

import argparse
import sys
from collections import Counter
from itertools import groupby
from pathlib import Path

from benchmarks.textbooks import DEFAULT_FOLDER, HELD_OUT, chapter_path, read_lines
from foilsmith.core.questions import Question
from foilsmith.core.settings import Settings
from foilsmith.formats.documents import read_document
from foilsmith.methods.check import check
from foilsmith.methods.gate.builtin import builtin_gate
from foilsmith.methods.gate.gate import SECOND_KEY
from foilsmith.models.loading import load_models

MAX_RATE = 0.1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--textbooks", type=Path, default=DEFAULT_FOLDER)
    books, settings = parser.parse_args().textbooks, Settings()
    models = load_models(settings.models, settings.model_cache)
    checked: Counter[str] = Counter()
    flagged: Counter[str] = Counter()
    for name, held_out in HELD_OUT.items():
        for number, lines in groupby(read_lines(books / name / "review.jsonl"), lambda line: line["chapter"]):
            path = chapter_path(books / name, number)
            source = read_document(path.name, path.read_bytes())
            for flags in check(builtin_gate(models, [source]), [Question(**line) for line in lines]):
                groups = ["all", name, *(["held-out chapters"] if number in held_out else [])]
                checked.update(groups)
                flagged.update(groups if any(flag.rule == SECOND_KEY for flag in flags) else [])
    for group, count in checked.items():
        print(f"{group}: {flagged[group]} of {count} ({flagged[group] / count:.1%})")
    sys.exit(flagged["all"] / checked["all"] >= MAX_RATE)


if __name__ == "__main__":
    main()
