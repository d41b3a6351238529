"""Runs a generator of distractors on CTranslate2, for a CPU."""

from pathlib import Path

import ctranslate2

from foilsmith.models.converted import Engine
from foilsmith.models.proposers import TorchProposer
from foilsmith.models.residency import resident
from foilsmith.models.runtime import Runtime

_BEAMS_IN_BATCH = 256


class ConvertedProposer(TorchProposer):
    """Searches in 8-bit integers. torch keeps the likelihoods: CTranslate2 would reread the cue for each."""

    def __init__(self, name: str, runtime: Runtime, cache_dir: Path) -> None:
        super().__init__(name, runtime)
        kind = ctranslate2.Generator if self._tokens.causal else ctranslate2.Translator
        self._engine = Engine(kind, name, cache_dir)

    def _search(
        self, cues: list[list[int]], beams: int, kept: int, longest: int, ends: list[int]
    ) -> list[list[list[int]]]:
        tokenizer = self._tokens.tokenizer
        inputs = [tokenizer.convert_ids_to_tokens(cue) for cue in cues]
        settings = {
            "beam_size": beams,
            "num_hypotheses": kept,
            "length_penalty": float(kept == 1),
            "end_token": ends,
            "return_end_token": True,
        }
        if self._tokens.causal:  # one at a time, because its length limit runs from the shortest prompt
            settings |= {"max_length": longest, "include_prompt_in_result": False}
            return [
                self._engine.run("generate_batch", 1, [each], **settings)[0].sequences_ids for each in inputs
            ]
        results = self._engine.run(
            "translate_batch",
            max(1, _BEAMS_IN_BATCH // beams),
            inputs,
            max_decoding_length=longest,
            **settings,
        )
        return [list(map(tokenizer.convert_tokens_to_ids, result.hypotheses)) for result in results]


def load_proposer(name: str, runtime: Runtime, cache_dir: Path) -> TorchProposer:
    if runtime.ctranslate2:
        return resident(lambda: ConvertedProposer(name, runtime, cache_dir))
    return resident(lambda: TorchProposer(name, runtime))
