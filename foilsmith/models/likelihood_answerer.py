"""The default answerer: the likelihood of each option's text under a local language model."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

import torch

from foilsmith.core.answerers import DEFAULT_ANSWERER
from foilsmith.core.answering import Choice, UnreadableError
from foilsmith.methods.text.polarity import affirmed, compares_statements
from foilsmith.models.legibility import Legibility
from foilsmith.models.likelihood import OptionScorer, Tokens
from foilsmith.models.runtime import Runtime, detect_runtime

_MAX_TOKENS = 1024
_REFERENCE_TOKENS = 640
_MIN_REFERENCE_TOKENS = 64
_MARGIN = 16  # for the instruction and the tokenizer's own marks


def _own_runtime() -> Runtime:
    runtime = detect_runtime()
    # In low precision a prompt's result depends a little on the batch around it. A CPU gains little from one.
    return replace(runtime, batch_tokens=1) if runtime.device == "cpu" else runtime


class LikelihoodAnswerer:
    def __init__(self, name: str = DEFAULT_ANSWERER, runtime: Runtime | None = None) -> None:
        self._name = name
        self.scorer = OptionScorer(name, runtime or _own_runtime())
        self._legibility = Legibility(self.scorer.tokenizer)
        positions = getattr(self.scorer.model.config, "max_position_embeddings", _MAX_TOKENS)
        self._max_tokens = min(positions, _MAX_TOKENS)

    def answer(self, choices: Sequence[Choice]) -> list[list[float]]:
        # The model sees the options in alphabetical order, so the order that they came in cannot matter.
        ordered = [
            choice._replace(options=tuple(sorted(set(choice.options), key=lambda o: (o.casefold(), o))))
            for choice in choices
        ]
        distinct = list(dict.fromkeys(ordered))
        scores = dict(zip(distinct, self.scorer.score([self.tokens(each) for each in distinct]), strict=True))
        answers = []
        for choice, seen in zip(choices, ordered, strict=True):
            logits = dict(zip(seen.options, self._logits(seen, scores[seen]), strict=True))
            answers.append(torch.tensor([logits[o] for o in choice.options]).double().softmax(dim=0).tolist())
        return answers

    def tokens(self, choice: Choice) -> Tokens:
        self._refuse_illegible(choice)
        spell, causal = self._legibility.spelled, self.scorer.causal
        options = [" ".join(spell(option).split()) for option in choice.options]
        if not all(options):
            raise UnreadableError(f"The model {self._name} finds nothing to read in one of the options.")
        replies = [
            self._encode(f" {option}\n", marks=False).input_ids if causal else self._encode(option).input_ids
            for option in options
        ]
        stem = spell(affirmed(choice.stem) or choice.stem)
        opening, question = "", f"Question: {stem}\nAnswer:"
        if self._lists_options(choice):
            listed = "".join(f"- {option}\n" for option in options)
            question = f"Question: {stem}\n\nOPTIONS:\n{listed}Answer:"
        elif not causal:
            opening, question = "Read this and answer the question\n\n", stem
        room = self._max_tokens - _MARGIN - len(self._encode(question).input_ids) - max(map(len, replies))
        if room < _MIN_REFERENCE_TOKENS:
            raise UnreadableError(f"The stem and options are too long for the model {self._name}.")
        references = self._shortened(spell(" ".join(choice.references)), min(room, _REFERENCE_TOKENS))
        prompt = f"{opening}{references}\n\n{question}" if references else question
        return Tokens(self._encode(prompt).input_ids, replies)

    def _lists_options(self, choice: Choice) -> bool:
        """A small model copies a listed statement, and a causal one any option, whatever it has read."""
        return not self.scorer.causal and not compares_statements(choice)

    def _logits(self, choice: Choice, scores: list[list[float]]) -> list[float]:
        # Small models overlook "not", so they get the positive question, and the least likely option wins.
        sign = -1 if affirmed(choice.stem) else 1
        if self._lists_options(choice):
            return [sign * sum(tokens) for tokens in scores]
        # A total would favour the shortest option, and a mean would drown the one word that makes it false.
        scale = fmean(map(len, scores)) ** 0.5
        return [sign * fmean(tokens) * scale for tokens in scores]

    def _refuse_illegible(self, choice: Choice) -> None:
        for text in (choice.stem, " ".join(choice.options), " ".join(choice.references)):
            if why := self._legibility.why_illegible(text):
                raise UnreadableError(
                    f"The model {self._name} cannot read this language: {why}. Choose a multilingual model."
                )

    def _encode(self, text: str, marks: bool = True) -> Any:
        # A user's "</s>" is text.
        return self.scorer.tokenizer(
            text, add_special_tokens=marks, split_special_tokens=True, return_offsets_mapping=True
        )

    def _shortened(self, text: str, limit: int) -> str:
        offsets = self._encode(text, marks=False).offset_mapping
        return text[: offsets[limit][0]] if len(offsets) > limit else text
