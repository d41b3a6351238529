"""Changes that make a training step faster and leave its result alone."""

import ctypes
import platform
from collections.abc import Iterator
from contextlib import contextmanager

from torch import nn
from transformers.activations import NewGELUActivation

_TRIM_THRESHOLD, _MMAP_MAX = -1, -4  # mallopt's parameters
_DEFAULTS = {_TRIM_THRESHOLD: 128 * 1024, _MMAP_MAX: 65536}


def fuse_gelu(model: nn.Module) -> None:
    """T5 and GPT-2 spell their activation out in eight operations, each a pass over memory."""
    for module in list(model.modules()):
        for name, child in module.named_children():
            if isinstance(child, NewGELUActivation):
                setattr(module, name, nn.GELU(approximate="tanh"))


@contextmanager
def keeping_freed_memory() -> Iterator[None]:
    """glibc gives large blocks back at once, so every step would fault its gigabytes in afresh."""
    if platform.libc_ver()[0] != "glibc":
        yield
        return
    libc = ctypes.CDLL(None)
    libc.mallopt(_TRIM_THRESHOLD, -1)
    libc.mallopt(_MMAP_MAX, 0)
    try:
        yield
    finally:
        for parameter, value in _DEFAULTS.items():
            libc.mallopt(parameter, value)
        libc.malloc_trim(0)
