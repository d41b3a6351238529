"""Weights that their authors publish only as a pickle, as those of Opus-MT are."""

import hashlib
import shutil
from pathlib import Path

from filelock import FileLock

from foilsmith.core.errors import ModelError

PICKLED = "pytorch_model.bin"
_COMPANIONS = (".json", ".model", ".spm", ".txt")


def as_safetensors(folder: Path) -> Path:
    """A copy of the model, made once in the Hugging Face cache, that holds its tensors and no pickle."""
    from huggingface_hub import cached_assets_path

    identity = repr((str(folder.resolve()), (folder / PICKLED).stat().st_mtime_ns))
    target = cached_assets_path("foilsmith") / hashlib.sha256(identity.encode()).hexdigest()[:16]
    with FileLock(target.with_suffix(".lock")):
        if not target.exists():
            _copy(folder, target.with_suffix(".partial"))
            target.with_suffix(".partial").rename(target)
    return target


def _copy(folder: Path, out: Path) -> None:
    import torch
    from safetensors.torch import save_file

    try:
        # `weights_only` builds tensors and refuses all else, so nothing in the file is run.
        weights = torch.load(folder / PICKLED, map_location="cpu", weights_only=True)
        tensors = {name: each.contiguous().clone() for name, each in weights.items()}
    except Exception as error:  # whatever a damaged or hostile file causes
        raise ModelError(
            f"The model in {folder} has no safetensors weights, and its {PICKLED} is not plain tensors."
        ) from error
    out.mkdir(exist_ok=True)
    save_file(tensors, out / "model.safetensors", metadata={"format": "pt"})
    for file in folder.iterdir():
        if file.suffix in _COMPANIONS:
            shutil.copyfile(file, out / file.name)
