"""A decoder's key-value cache as a tree, so that prompts which begin alike are read once.

The tokens of a forward pass lie end to end, with no padding, and each attends to its own path in the tree.
"""

from collections import OrderedDict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

import torch
from torch import Tensor
from transformers import AttentionInterface

ATTENTION = "prefix_tree"
PASS_TOKENS = 256  # few enough that a forward pass's activations stay in the processor's cache


@dataclass(eq=False)
class Node:
    tokens: list[int]
    start: int  # the position of its first token
    parent: "Node | None"
    states: Tensor  # layer, key or value, head, token, width
    read: int = 0  # how many of its tokens have their states
    children: dict[int, "Node"] = field(default_factory=dict)  # by their first token

    @property
    def end(self) -> int:
        return self.start + len(self.tokens)

    @property
    def unread(self) -> int:
        return len(self.tokens) - self.read

    def path(self) -> Iterator["Node"]:
        """From itself up to the root, which holds no tokens and is left out."""
        node = self
        while node.parent:
            yield node
            node = node.parent


class PrefixTree:
    def __init__(self, config: Any, device: str, capacity: int) -> None:
        """Beyond `capacity` tokens, `trim` forgets the branches least recently used."""
        width = getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
        self._shape = (config.num_hidden_layers, 2, config.num_key_value_heads)
        self._width, self._device, self._capacity = width, device, capacity
        self.clear()

    def clear(self) -> None:
        self._root = Node([], 0, None, self._states(0))
        self._used: OrderedDict[Node, None] = OrderedDict()

    def _states(self, tokens: int) -> Tensor:
        return torch.empty(*self._shape, tokens, self._width, dtype=torch.bfloat16, device=self._device)

    def leaf(self, prompt: Sequence[int], room: int) -> Node:
        """A node that nothing shares, with the prompt's last token and `room` for more."""
        node, rest = self._root, list(prompt[:-1])
        while rest:
            if child := node.children.get(rest[0]):
                pairs = zip(child.tokens, rest, strict=False)
                shared = len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))
                node = child if shared == len(child.tokens) else self._split(node, child, shared)
            else:
                tokens = rest[:PASS_TOKENS]
                node.children[rest[0]] = child = Node(tokens, node.end, node, self._states(len(tokens)))
                node = child
            rest = rest[len(node.tokens) :]
        for each in node.path():  # parents last, so that they are forgotten after their children
            self._used[each] = None
            self._used.move_to_end(each)
        return Node([prompt[-1]], node.end, node, self._states(1 + room))

    @staticmethod
    def _split(parent: Node, node: Node, at: int) -> Node:
        head = Node(
            node.tokens[:at], node.start, parent, node.states[..., :at, :].clone(), min(node.read, at)
        )
        node.tokens, node.states = node.tokens[at:], node.states[..., at:, :].clone()
        node.start, node.parent, node.read = head.end, head, node.read - head.read
        parent.children[head.tokens[0]], head.children[node.tokens[0]] = head, node
        return head

    def trim(self) -> None:
        excess = sum(len(node.tokens) for node in self._used) - self._capacity
        while excess > 0:
            node, _ = self._used.popitem(last=False)
            assert node.parent
            del node.parent.children[node.tokens[0]]
            excess -= len(node.tokens)


class Pass:
    """One forward pass over the unread tokens of `nodes`, which are in depth-first order."""

    def __init__(self, nodes: Sequence[Node], device: str, precision: torch.dtype = torch.float32) -> None:
        tokens: list[int] = []
        positions: list[int] = []
        self._own: dict[Node, slice] = {}
        self._readers: dict[Node, slice] = {}  # the rows that attend to a node: its own and those below it
        for node in nodes:
            first = len(tokens)
            tokens += node.tokens[node.read :]
            positions += range(node.start + node.read, node.end)
            self._own[node] = slice(first, len(tokens))
            for each in node.path():
                self._readers[each] = slice(self._readers.get(each, self._own[node]).start, len(tokens))
        self.tokens, self.positions = torch.tensor([[tokens], [positions]], device=device)
        columns, rows = [], self.positions[0, :, None]
        for node, readers in self._readers.items():
            hidden = torch.ones(len(tokens), len(node.tokens), dtype=torch.bool, device=device)
            hidden[readers] = torch.arange(node.start, node.end, device=device) > rows[readers]
            columns.append(hidden)
        self._mask = torch.where(torch.hstack(columns), -torch.inf, 0).to(precision)

    def last_row(self, node: Node) -> int:
        return int(self._own[node].stop) - 1

    def attend(self, layer: int, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
        """Each of the three is shaped head, row, width. Several query heads may share a key head."""
        new = torch.stack([key, value])
        for node, rows in self._own.items():
            node.states[layer, :, :, node.read : len(node.tokens)] = new[:, :, rows]
        seen = [node.states[layer, :, :, : len(node.tokens)] for node in self._readers]
        keys, values = torch.cat(seen, dim=2).to(self._mask.dtype)
        groups, outputs = query.to(keys.dtype).reshape(len(keys), -1, query.shape[-1]), []
        # One key head at a time, so that its scores stay in the processor's cache.
        for group, own_keys, own_values in zip(groups, keys, values, strict=True):
            scores = (group @ own_keys.T).view(-1, *self._mask.shape).add_(self._mask)
            outputs.append(scores.softmax(dim=-1).flatten(0, 1) @ own_values)
        return torch.cat(outputs).view(query.shape).transpose(0, 1).to(query.dtype)


def _attention(
    module: Any, query: Tensor, key: Tensor, value: Tensor, _mask: Any, scaling: float, **more: Any
) -> tuple[Tensor, None]:
    return more["tree_pass"].attend(module.layer_idx, query[0] * scaling, key[0], value[0])[None], None


AttentionInterface.register(ATTENTION, _attention)
