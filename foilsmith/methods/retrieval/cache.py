"""Keeps each index on disk under the digest of what it holds."""

import hashlib
import json
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from filelock import FileLock


def built_once(cache_dir: Path, recipe: str, sentences: Sequence[str], build: Callable[[Path], None]) -> Path:
    """The index's folder. Two processes build it once, and a killed build leaves nothing that looks done.

    `recipe` names everything but the sentences that the index depends on.
    """
    digest = hashlib.sha256(json.dumps([recipe, *sentences]).encode()).hexdigest()[:32]
    target = cache_dir / "indexes" / digest
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_suffix(".lock")):
        if not target.exists():
            partial = target.with_suffix(".partial")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir(mode=0o700)  # it holds the source's words
            build(partial)
            partial.rename(target)
    return target
