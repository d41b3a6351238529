"""Answers many short dialogues at once, with a decoder of Llama's family."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import regex
import torch
from filelock import FileLock
from huggingface_hub.utils import enable_progress_bars  # type: ignore[attr-defined]
from torch import Tensor
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer

from foilsmith.core.cancellation import stop_if_cancelled
from foilsmith.core.errors import ModelError
from foilsmith.core.instruct import DEFAULT_LOCAL_MODEL, DEFAULT_SIZE, Continuation, Dialogue, Verdict
from foilsmith.core.notices import notify
from foilsmith.models.converted import converted_folder
from foilsmith.models.hub import is_fetched, opening
from foilsmith.models.instruct.int8 import Int8Linear, load_int8
from foilsmith.models.instruct.prefix_tree import ATTENTION, PASS_TOKENS, Node, Pass, PrefixTree
from foilsmith.models.residency import release_memory
from foilsmith.models.runtime import BatchLimit, Runtime

_FAMILY = ("smollm3", "llama")  # every layer attends to all earlier tokens
_BATCH = 48  # each new token reads all the weights, so even a CPU gains from a large batch
_CACHED_TOKENS = 7000  # 0.5 GB for SmolLM3-3B
_CACHED_REPLIES = 10_000  # 80 MB
_PROBED_DEPTH = 0.55  # the 20th of 36 layers, whose states told good drafts from bad ones best
_INT8_VERSION = "int8-1"  # raise it when the quantisation or its calibration text changes
# Without this mark, SmolLM3's template adds today's date, and a seed would give other questions tomorrow.
_OWN_INSTRUCTIONS = "/system_override"

Result = TypeVar("Result")


class LocalInstructModel:
    def __init__(self, name: str, runtime: Runtime, cache_dir: Path) -> None:
        self.name, self._device, self._limit = name, runtime.device, BatchLimit(_BATCH)
        self._precision: torch.dtype = getattr(torch, runtime.precision)  # of attention
        self._replies: dict[tuple[object, Dialogue], Any] = {}
        if not (Path(name).is_dir() or is_fetched(name)):
            size = f" ({DEFAULT_SIZE})" if name == DEFAULT_LOCAL_MODEL else ""
            notify(f"Fetching the local model {name}{size}. This happens once.")
            enable_progress_bars()
        with opening(name) as folder:
            self._tokenizer: Any = AutoTokenizer.from_pretrained(folder, clean_up_tokenization_spaces=False)
            config = AutoConfig.from_pretrained(folder, attn_implementation=ATTENTION)
            if config.model_type not in _FAMILY or not self._tokenizer.chat_template:
                raise ModelError("it is not an instruct model of the SmolLM or Llama family")
            self.architecture: str = config.model_type
            self._tree = PrefixTree(config, self._device, _CACHED_TOKENS)
            if self._device == "cpu" and torch.cpu.get_capabilities().get("avx2"):
                self._load_int8(folder, config, converted_folder(folder, cache_dir, _INT8_VERSION))
            else:
                model = AutoModelForCausalLM.from_pretrained(folder, config=config, dtype=torch.bfloat16)
                self._model = model.to(torch.device(self._device)).eval()
        marks = (token.content for token in self._tokenizer.added_tokens_decoder.values())
        self._marks = re.compile("|".join(map(re.escape, marks)))

    @torch.inference_mode()
    def _load_int8(self, folder: Path, config: Any, saved: Path) -> None:
        with FileLock(saved.with_suffix(".lock")):
            saved.mkdir(exist_ok=True)
            self._model = load_int8(folder, config, saved)
            if any(isinstance(layer, Int8Linear) and not layer.blocks for layer in self._model.modules()):
                notify("Converting the local model to 8 bits. This happens once, and takes about a minute.")
                ids = self._tokenizer.encode(Path(__file__).with_name("calibration.txt").read_text("utf-8"))
                node = self._tree.leaf(ids[:1], len(ids))
                node.tokens += ids[1:]
                self._model(torch.tensor([ids]), use_cache=False, tree_pass=Pass([node], "cpu"))

    def clear_cache(self) -> None:
        """What is cached changes how later prompts are batched, and so their rounding and their replies."""
        self._tree.clear()
        self._replies.clear()

    def write(self, dialogues: Sequence[Dialogue], max_tokens: int, stop: str) -> list[Continuation]:
        return self._answer(dialogues, max_tokens, stop, partial(self._write, max_tokens, stop))

    def judge(self, dialogues: Sequence[Dialogue]) -> list[Verdict]:
        yes, no = (self._tokenizer.encode(word, add_special_tokens=False)[0] for word in ("Yes", "No"))

        def verdicts(leaves: list[Node]) -> list[Verdict]:
            scores, states = self._next_tokens(leaves)
            odds = (scores[:, yes] - scores[:, no]).tolist()
            return list(map(Verdict, odds, states.float().cpu().numpy()))

        return self._answer(dialogues, 0, "", verdicts)

    @torch.inference_mode()
    def _answer(
        self, dialogues: Sequence[Dialogue], room: int, stop: str, run: Callable[[list[Node]], list[Result]]
    ) -> list[Result]:
        if len(self._replies) > _CACHED_REPLIES:
            self._replies.clear()
        task = room, stop
        # Sorted, so that neighbours share the most.
        due = sorted((self._ids(each), each) for each in set(dialogues) if (task, each) not in self._replies)

        def run_the_rest(size: int) -> None:
            while batch := due[:size]:
                results = run([self._tree.leaf(ids, room) for ids, _ in batch])
                self._replies.update(zip(((task, each) for _, each in batch), results, strict=True))
                del due[:size]
                self._tree.trim()
                release_memory()  # the cache's many small tensors would fragment the heap by gigabytes

        self._limit.run(run_the_rest, len(due))
        return [self._replies[task, each] for each in dialogues]

    def _ids(self, dialogue: Dialogue) -> list[int]:
        plain = partial(self._marks.sub, " ")  # a user's text cannot end a turn
        own = _OWN_INSTRUCTIONS * (_OWN_INSTRUCTIONS in self._tokenizer.chat_template)
        messages = [{"role": "system", "content": dialogue.instructions + own}]
        for number, turn in enumerate(dialogue.turns):
            messages.append({"role": "assistant" if number % 2 else "user", "content": plain(turn)})
        prompt = self._tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, enable_thinking=False, tokenize=False
        )
        return list(self._tokenizer.encode(prompt + plain(dialogue.opening), add_special_tokens=False))

    def _write(self, max_tokens: int, stop: str, leaves: list[Node]) -> list[Continuation]:
        written: dict[Node, Continuation] = {}
        while going := [leaf for leaf in leaves if leaf not in written]:
            for leaf, token in zip(going, self._next_tokens(going)[0].argmax(dim=-1).tolist(), strict=True):
                leaf.tokens.append(token)
                new = leaf.tokens[1:]
                text, *stopped = regex.split(stop, self._tokenizer.decode(new, skip_special_tokens=True), 1)
                ended = bool(stopped) or token == self._tokenizer.eos_token_id
                if ended or len(new) == max_tokens:
                    written[leaf] = Continuation(text, ended)
        return [written[leaf] for leaf in leaves]

    def _next_tokens(self, leaves: Sequence[Node]) -> tuple[Tensor, Tensor]:
        """The logits of each leaf's next token, and its `Verdict.state`.

        The leaves are in the order of their prompts.
        """
        passes: list[list[Node]] = [[]]
        for node in dict.fromkeys(node for leaf in leaves for node in reversed(list(leaf.path()))):
            if node.unread:
                if sum(each.unread for each in passes[-1]) >= PASS_TOKENS:
                    passes.append([])
                passes[-1].append(node)
        last = {}
        for nodes in passes:
            stop_if_cancelled()
            step = Pass(nodes, self._device, self._precision)
            layers = self._model.model(
                step.tokens,
                position_ids=step.positions,
                use_cache=False,
                output_hidden_states=True,
                tree_pass=step,
            ).hidden_states
            states = torch.stack([layers[round(_PROBED_DEPTH * len(layers))][0], layers[-1][0]], dim=1)
            for node in nodes:
                node.read, last[node] = len(node.tokens), states[step.last_row(node)].clone()
        middle, final = torch.stack([last[leaf] for leaf in leaves]).unbind(dim=1)
        logits: Tensor = self._model.lm_head(final)
        return logits.float(), middle
