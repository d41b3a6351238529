"""Finds a model's files, fetching them once."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from foilsmith.core.errors import ModelError
from foilsmith.models.residency import LOADED_MODELS, is_out_of_memory
from foilsmith.models.unpickling import PICKLED, as_safetensors

_FILES = [
    "*.json",
    "model*.safetensors",
    "*.model",
    "*.spm",
    "merges.txt",
    "vocab.txt",
    "chat_template.jinja",
]
_VOCABULARIES = ("tokenizer.json", "vocab.*", "*.model", "*.spm")
_UNAVAILABLE = (
    "The model {name} {cause}. Check the name, then connect to huggingface.co and try again, "
    "or run `foilsmith fetch {name}` elsewhere and copy its Hugging Face cache here."
)


def _has_safetensors(folder: Path) -> bool:
    return any(folder.glob("*.safetensors"))


def _has_weights(folder: Path) -> bool:
    if not (folder / "config.json").exists():
        return False
    if shards := list(folder.glob("model-*-of-?????.safetensors")):
        index = folder / "model.safetensors.index.json"
        return index.exists() and len(shards) >= int(shards[0].stem.rpartition("-")[2])
    return _has_safetensors(folder) or (folder / PICKLED).exists()


def _has_vocabulary(folder: Path) -> bool:
    """Without one, transformers makes up an empty tokenizer. ByT5 alone reads bytes, and needs none."""
    settings = folder / "tokenizer_config.json"
    return any(any(folder.glob(pattern)) for pattern in _VOCABULARIES) or (
        settings.exists() and b"ByT5" in settings.read_bytes()
    )


def _snapshot(name: str, files: list[str], offline: bool = False) -> Path:
    from huggingface_hub import snapshot_download

    return Path(
        snapshot_download(name, allow_patterns=files, ignore_patterns=["*/*"], local_files_only=offline)
    )


def _cached(name: str) -> Path | None:
    """The hub's client checks the files against its list of them, but not every cache has that list."""
    from huggingface_hub.errors import LocalEntryNotFoundError

    with suppress(LocalEntryNotFoundError, ValueError):  # not here, or not a name
        folder = _snapshot(name, _FILES, offline=True)
        if _has_weights(folder) and _has_vocabulary(folder):
            return folder
    return None


def _download(name: str) -> Path:
    from huggingface_hub.errors import GatedRepoError, RepositoryNotFoundError

    try:
        folder = _snapshot(name, _FILES)
        folder = folder if _has_weights(folder) else _snapshot(name, [*_FILES, PICKLED])
    except GatedRepoError as error:
        raise ModelError(
            f"The model {name} is gated. Accept its terms at https://huggingface.co/{name}, "
            "and set HF_TOKEN to an access token of that account."
        ) from error
    except RepositoryNotFoundError as error:
        raise ModelError(
            f"The model {name} was not found at huggingface.co. Check the name. If it is private, "
            "set HF_TOKEN to an access token of an account that may read it."
        ) from error
    except Exception as error:  # the hub raises its own, its HTTP client's and the system's errors
        cause = f"is not on this machine and could not be fetched ({type(error).__name__})"
        raise ModelError(_UNAVAILABLE.format(name=name, cause=cause)) from error
    if not (_has_weights(folder) and _has_vocabulary(folder)):
        cause = "is only partly here: it lacks its config.json, its tokenizer or safetensors weights"
        raise ModelError(_UNAVAILABLE.format(name=name, cause=cause))
    return folder


def is_fetched(name: str) -> bool:
    return _has_weights(Path(name)) if Path(name).is_dir() else _cached(name) is not None


def fetch(name: str, check_online: bool = False) -> Path:
    """A local or Hugging Face model's folder. A whole one needs no network, unless `check_online`."""
    if not (folder := Path(name)).is_dir():
        folder = (None if check_online else _cached(name)) or _download(name)
    elif not _has_weights(folder):
        raise ModelError(f"The model {name} has no config.json or no safetensors weights.")
    # Loaders are given safetensors only: pickled weights can run code when they load.
    return folder if _has_safetensors(folder) else as_safetensors(folder)


def _full_size(file: Path) -> int:
    """In bytes at 32 bits, which weights stored in 16 are often widened to."""
    from safetensors import safe_open

    with safe_open(file, "np") as tensors:
        names = tensors.keys()
        return 4 * sum(math.prod(tensors.get_slice(name).get_shape()) for name in names)


@contextmanager
def opening(name: str) -> Iterator[Path]:
    """Yields the model's folder, and turns a failure to load it into one line."""
    import transformers

    transformers.logging.set_verbosity_error()
    folder = fetch(name)
    transformers.logging.disable_progress_bar()
    try:
        LOADED_MODELS.expect(sum(map(_full_size, folder.glob("*.safetensors"))))
        yield folder
    except Exception as error:
        if is_out_of_memory(error):
            raise  # no fault of the model's, and another worker may have room
        cause = str(error).strip().partition("\n")[0]
        raise ModelError(f"The model {name} could not be loaded from {folder}: {cause}") from error
