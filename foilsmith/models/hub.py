"""Finds a model's files, fetching them once."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from foilsmith.core.errors import ModelError

# Safetensors only: pickled weights can run code when they load.
_FILES = ["*.json", "model*.safetensors", "*.model", "merges.txt", "vocab.txt", "chat_template.jinja"]


def _complete(folder: Path) -> bool:
    return (folder / "config.json").exists() and any(folder.glob("*.safetensors"))


def fetch(name: str) -> Path:
    """The folder of a local or Hugging Face model. A model already fetched needs no network."""
    from huggingface_hub import snapshot_download
    from huggingface_hub.errors import LocalEntryNotFoundError

    def snapshot(offline: bool) -> Path:
        return Path(
            snapshot_download(name, allow_patterns=_FILES, ignore_patterns=["*/*"], local_files_only=offline)
        )

    if Path(name).is_dir():
        folder = Path(name)
    else:
        try:
            try:
                folder = snapshot(offline=True)
            except LocalEntryNotFoundError:
                folder = snapshot(offline=False)
            if not _complete(folder):  # an interrupted download
                folder = snapshot(offline=False)
        except Exception as error:  # the hub raises its own, its HTTP client's and the system's errors
            raise ModelError(
                f"The model {name} is not on this machine and could not be fetched "
                f"({type(error).__name__}). Check the name, then connect to huggingface.co and try again, "
                f"or run `hf download {name}` elsewhere and copy its Hugging Face cache here."
            ) from error
    if not _complete(folder):
        raise ModelError(f"The model {name} has no config.json or no safetensors weights.")
    return folder


@contextmanager
def opening(name: str) -> Iterator[Path]:
    """Yields the model's folder, and turns a failure to load it into one line."""
    import transformers

    transformers.logging.set_verbosity_error()
    folder = fetch(name)
    transformers.logging.disable_progress_bar()
    try:
        yield folder
    except MemoryError:
        raise
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise ModelError(f"The model {name} could not be loaded from {folder}: {cause}") from error
