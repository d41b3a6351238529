"""`generate` against the same pipeline on unmodified models, one item at a time in fp32."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

from benchmarks.figures import Figure, in_fresh_process, peak_memory
from benchmarks.textbooks import DEFAULT_FOLDER, chapter_path
from foilsmith.core.documents import Document
from foilsmith.core.generation import Request
from foilsmith.core.protocols import Entailer, Models, Verdict
from foilsmith.core.questions import GENERATED_KINDS, Question
from foilsmith.core.settings import Settings
from foilsmith.formats.documents import read_document
from foilsmith.methods.check import check
from foilsmith.methods.gate.builtin import builtin_gate
from foilsmith.methods.gate.gate import SECOND_KEY
from foilsmith.methods.generate import generate
from foilsmith.methods.sources.definitions.source import Definitions
from foilsmith.models.loading import load_models
from foilsmith.models.runtime import PLAIN, Runtime


class _Recorded:
    def __init__(self, entailer: Entailer) -> None:
        self._entailer = entailer
        self.verdicts: dict[tuple[str, str], Verdict] = {}

    def judge(self, pairs: Sequence[tuple[str, str]]) -> list[Verdict]:
        verdicts = self._entailer.judge(pairs)
        self.verdicts.update(zip(pairs, verdicts, strict=True))
        return verdicts


@dataclass
class _Run:
    questions: list[Question]
    verdicts: dict[tuple[str, str], Verdict]
    seconds: float  # of processor time
    gigabytes: float


def _load(runtime: Runtime | None) -> Models:
    settings = Settings()
    return load_models(settings.models, settings.model_cache, runtime)


def _run(text: Document, each_kind: int, runtime: Runtime | None) -> _Run:
    request = Request(dict.fromkeys(GENERATED_KINDS, each_kind))
    models = _load(runtime)
    # Asking for a method loads its model, which is then left out of the timing.
    _ = models.embedder.embed, models.filler.fill, models.entailer.judge, models.continuer.score
    entailer = _Recorded(models.entailer)
    with peak_memory() as peak:
        started = time.process_time()
        models = replace(models, entailer=entailer)
        batch = generate(Definitions([text], models), builtin_gate(models, [text]), [text], request)
        seconds = time.process_time() - started
    return _Run(batch.questions, entailer.verdicts, seconds, peak.gigabytes)


def _likeliest(verdict: Verdict) -> int:
    return verdict.index(max(verdict))


def generate_ratios(chapter: Path | None = None, each_kind: int = 5) -> list[Figure]:
    chapter = chapter or chapter_path(DEFAULT_FOLDER / "concepts-of-biology", 10)
    text = read_document(chapter.name, chapter.read_bytes())
    fast = in_fresh_process(_run, text, each_kind, None)
    plain = in_fresh_process(_run, text, each_kind, PLAIN)

    judge = _load(replace(PLAIN, batch_tokens=512, trim_attention=True))
    flagged, plain_flagged = (
        sum(
            any(flag.rule == SECOND_KEY for flag in flags)
            for flags in check(builtin_gate(judge, [text]), run.questions)
        )
        for run in (fast, plain)
    )
    both = [
        (verdict, plain.verdicts[pair]) for pair, verdict in fast.verdicts.items() if pair in plain.verdicts
    ]
    same = {q.evidence for q in fast.questions} & {q.evidence for q in plain.questions}
    return [
        Figure("seconds, plain", plain.seconds),
        Figure("seconds, fast", fast.seconds),
        Figure("times as fast as plain", plain.seconds / fast.seconds, least=4),
        Figure("questions, plain", len(plain.questions)),
        Figure("questions, fast", len(fast.questions), least=0.95 * len(plain.questions)),
        Figure("questions that test the same sentence on both", len(same)),
        Figure("questions with a second key by `check` in fp32, plain", plain_flagged),
        Figure("questions with a second key by `check` in fp32, fast", flagged, most=plain_flagged),
        Figure(
            f"share of the {len(both)} pairs judged on both that get the same verdict",
            fmean(_likeliest(one) == _likeliest(other) for one, other in both),
            least=0.97,
        ),
        Figure("peak memory, plain, GB", plain.gigabytes),
        Figure("peak memory, fast, GB", fast.gigabytes, most=4),
    ]
