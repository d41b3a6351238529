"""Finds a model's files, fetching them once."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from foilsmith.core.errors import ModelError
from foilsmith.models.residency import SHELF, is_out_of_memory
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


def _has_safetensors(folder: Path) -> bool:
    return any(folder.glob("*.safetensors"))


def _complete(folder: Path) -> bool:
    return (folder / "config.json").exists() and (_has_safetensors(folder) or (folder / PICKLED).exists())


def _download(name: str, check_online: bool) -> Path:
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import LocalEntryNotFoundError

    def snapshot(files: list[str], offline: bool = False) -> Path:
        return Path(
            snapshot_download(name, allow_patterns=files, ignore_patterns=["*/*"], local_files_only=offline)
        )

    with suppress(LocalEntryNotFoundError):
        if not check_online and _complete(folder := snapshot(_FILES, offline=True)):
            return folder
    folder = snapshot(_FILES)
    return folder if _complete(folder) else snapshot([*_FILES, PICKLED])


def is_fetched(name: str) -> bool:
    from huggingface_hub import try_to_load_from_cache

    if Path(name).is_dir():
        return _complete(Path(name))
    with suppress(ValueError):  # neither a folder nor a name
        config = try_to_load_from_cache(name, "config.json")
        return isinstance(config, str) and _complete(Path(config).parent)
    return False


def fetch(name: str, check_online: bool = False) -> Path:
    """The folder of a local or Hugging Face model. A model already fetched needs no network.

    `check_online` asks the hub all the same, which makes up any file that an interrupted download missed.
    """
    try:
        folder = Path(name) if Path(name).is_dir() else _download(name, check_online)
    except Exception as error:  # the hub raises its own, its HTTP client's and the system's errors
        raise ModelError(
            f"The model {name} is not on this machine and could not be fetched "
            f"({type(error).__name__}). Check the name, then connect to huggingface.co and try again, "
            f"or run `foilsmith fetch {name}` elsewhere and copy its Hugging Face cache here."
        ) from error
    if not _complete(folder):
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
        SHELF.expect(sum(map(_full_size, folder.glob("*.safetensors"))))
        yield folder
    except Exception as error:
        if is_out_of_memory(error):
            raise  # no fault of the model's, and another worker may have room
        cause = str(error).strip().partition("\n")[0]
        raise ModelError(f"The model {name} could not be loaded from {folder}: {cause}") from error
