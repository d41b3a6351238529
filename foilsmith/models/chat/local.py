"""An instruct model in this process."""

import re
from collections.abc import Sequence
from dataclasses import replace

import torch
from transformers import AutoModelForCausalLM

from foilsmith.core.errors import ModelError
from foilsmith.models.chat.conversation import Reply, Turns, messages
from foilsmith.models.encoders import load_torch
from foilsmith.models.runtime import detect_runtime

_MIN_BATCH_TOKENS = 2048  # each new token reads all the weights, so even a CPU gains from a large batch


class LocalModel:
    def __init__(self, name: str) -> None:
        runtime = detect_runtime()
        self._runtime = replace(runtime, batch_tokens=max(runtime.batch_tokens, _MIN_BATCH_TOKENS))
        dtype = torch.bfloat16 if runtime.precision == "bfloat16" else torch.float32
        self._tokenizer, self._model = load_torch(AutoModelForCausalLM, name, runtime, dtype)
        if not self._tokenizer.chat_template:
            raise ModelError(f"The model {name} has no chat template. Choose an instruct model.")
        self._tokenizer.pad_token = self._tokenizer.eos_token
        marks = (token.content for token in self._tokenizer.added_tokens_decoder.values() if token.special)
        self._marks = re.compile("|".join(map(re.escape, marks)))

    def reply(self, conversations: Sequence[Turns], max_tokens: int) -> list[Reply]:
        prompts = [self._ids(turns) for turns in conversations]
        room = getattr(self._model.config, "max_position_embeddings", self._tokenizer.model_max_length)
        # In a fixed order, so that a reply does not depend on where its prompt stood.
        fitting = sorted({ids for ids in prompts if len(ids) + max_tokens <= room})
        replies = self._runtime.in_batches(
            fitting, [len(ids) for ids in fitting], lambda batch: self._generate(batch, max_tokens)
        )
        by_prompt = dict(zip(fitting, replies, strict=True))
        return [by_prompt.get(ids, Reply("")) for ids in prompts]

    def _ids(self, turns: Turns) -> tuple[int, ...]:
        # A user's text cannot end a turn.
        plain = tuple(self._marks.sub(" ", text) for text in turns)
        encoded = self._tokenizer.apply_chat_template(messages(plain), add_generation_prompt=True)
        return tuple(encoded["input_ids"])

    @torch.inference_mode()
    def _generate(self, batch: list[tuple[int, ...]], max_tokens: int) -> list[Reply]:
        tokenizer = self._tokenizer
        inputs = tokenizer.pad(
            {"input_ids": list(map(list, batch))}, padding_side="left", return_tensors="pt"
        )
        output = self._model.generate(
            **inputs.to(self._runtime.device),
            max_new_tokens=max_tokens,
            do_sample=False,
            pad_token_id=tokenizer.pad_token_id,
        )
        return [
            Reply(tokenizer.decode(ids, skip_special_tokens=True), ids[-1] not in tokenizer.all_special_ids)
            for ids in output[:, inputs["input_ids"].shape[1] :].tolist()
        ]
