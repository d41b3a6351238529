"""An instruct model in this process."""

import re
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from transformers import AutoModelForCausalLM

from foilsmith.core.chat import ChatRequest, TooLongError
from foilsmith.core.errors import ModelError
from foilsmith.models.chat.backend import RawReply, Schema, messages, without_thoughts
from foilsmith.models.encoders import load_torch
from foilsmith.models.runtime import detect_runtime

_MIN_BATCH_TOKENS = 2048  # each new token reads all the weights, so even a CPU gains from a large batch

Messages = list[dict[str, str]]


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

    def replies(
        self, conversations: Sequence[Messages], max_tokens: int, checkpoint: Callable[[], None]
    ) -> list[RawReply | None]:
        """None for a conversation that does not fit the model's context."""
        prompts = [self._ids(conversation) for conversation in conversations]
        room = getattr(self._model.config, "max_position_embeddings", self._tokenizer.model_max_length)
        fitting = sorted({ids for ids in prompts if len(ids) + max_tokens <= room})
        replies = self._runtime.in_batches(
            fitting,
            [len(ids) for ids in fitting],
            lambda batch: self._generate(batch, max_tokens, checkpoint),
        )
        by_prompt = dict(zip(fitting, replies, strict=True))
        return [by_prompt.get(ids) for ids in prompts]

    def _ids(self, conversation: Messages) -> tuple[int, ...]:
        # A user's text cannot end a turn.
        plain = [turn | {"content": self._marks.sub(" ", turn["content"])} for turn in conversation]
        encoded = self._tokenizer.apply_chat_template(
            plain, add_generation_prompt=True, enable_thinking=False
        )
        return tuple(encoded["input_ids"])

    @torch.inference_mode()
    def _generate(
        self, batch: list[tuple[int, ...]], max_tokens: int, checkpoint: Callable[[], None]
    ) -> list[RawReply]:
        def never(*_: Any, **__: Any) -> bool:
            checkpoint()
            return False

        tokenizer = self._tokenizer
        inputs = tokenizer.pad(
            {"input_ids": list(map(list, batch))}, padding_side="left", return_tensors="pt"
        )
        output = self._model.generate(
            **inputs.to(self._runtime.device),
            max_new_tokens=max_tokens,
            do_sample=False,
            pad_token_id=tokenizer.pad_token_id,
            stopping_criteria=[never],
        )
        return [
            RawReply(
                without_thoughts(tokenizer.decode(ids, skip_special_tokens=True)),
                len(prompt) + sum(token != tokenizer.pad_token_id for token in ids),
            )
            for prompt, ids in zip(batch, output[:, inputs["input_ids"].shape[1] :].tolist(), strict=True)
        ]


@dataclass(eq=False)
class _Call:
    conversation: Messages
    max_tokens: int
    reply: RawReply | None = None


class LocalChat:
    """Answers in one batch the calls that several threads make while the model is busy."""

    has_answered = True
    _turn = threading.Lock()  # one for all models, since loading one may unload another

    def __init__(self, model: LocalModel) -> None:
        self._model = model
        self._waiting: list[_Call] = []

    def expect_change(self) -> None:
        """A model in this process cannot be swapped."""

    def reply(self, request: ChatRequest, schema: Schema, checkpoint: Callable[[], None]) -> RawReply:
        self._waiting.append(call := _Call(messages(request, schema), request.max_tokens))
        with self._turn:
            if call in self._waiting:
                self._waiting.remove(call)
                checkpoint()
                batch = [call, *self._waiting]
                longest = max(each.max_tokens for each in batch)
                replies = self._model.replies([each.conversation for each in batch], longest, checkpoint)
                for each, reply in zip(batch, replies, strict=True):
                    each.reply = reply
                del self._waiting[: len(batch) - 1]
        if call.reply is None:
            raise TooLongError("A request is longer than the chat model's context.")
        return call.reply
