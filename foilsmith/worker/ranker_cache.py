"""Keeps what the ranker has learnt from a bank, until the bank changes. All of it can be made again."""

import hashlib
import uuid
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import skops.io

_KEPT = 16
# skops builds no type that it does not know or find here, so that a file can run no code.
_TRUSTED = [
    "sklearn.ensemble._hist_gradient_boosting.binning._BinMapper",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
]


def cached(folder: Path, identity: tuple[object, ...], make: Callable[[], Any]) -> Any:
    """`identity` begins with the bank's version, so that the file can be deleted with its bank."""
    versions = [version(package) for package in ("foilsmith", "scikit-learn", "skops")]
    digest = hashlib.sha256(repr((identity, versions)).encode()).hexdigest()[:24]
    path = folder / f"{identity[0]}-{digest}.skops"
    if path.exists():
        path.touch()
        return skops.io.load(path, trusted=_TRUSTED)
    value = make()
    folder.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(f".{uuid.uuid4().hex}.partial")
    skops.io.dump(value, partial)
    partial.replace(path)
    for old in sorted(folder.iterdir(), key=lambda each: -each.stat().st_mtime)[_KEPT:]:
        old.unlink(missing_ok=True)
    return value
