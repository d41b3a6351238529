"""Downloads that were cut short, in a cache with no list of the model's files, as older clients leave it."""

import json
import subprocess
import sys

import huggingface_hub
import pytest

from foilsmith.core.errors import ModelError
from foilsmith.models.hub import fetch, is_fetched

NAME, COMMIT = "someone/model", "a" * 40
SHARDS = ("model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors")
INDEX = "model.safetensors.index.json"
FILES = dict.fromkeys(("config.json", "tokenizer.json", "tokenizer_config.json", *SHARDS), "{}")
FILES[INDEX] = json.dumps({"weight_map": dict(enumerate(SHARDS))})


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    cached = tmp_path / "models--someone--model"
    (folder := cached / "snapshots" / COMMIT).mkdir(parents=True)
    (cached / "refs").mkdir()
    (cached / "refs" / "main").write_text(COMMIT)
    for name, text in FILES.items():
        (folder / name).write_text(text)
    return folder


def connect(monkeypatch, folder):
    """Returns a list that gains an item with each call to the hub."""
    calls, real = [], huggingface_hub.snapshot_download

    def download(name, local_files_only=False, **options):
        if not local_files_only:
            calls.append(name)
            for file, text in FILES.items():
                (folder / file).write_text(text)
        return real(name, local_files_only=True, **options)

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    return calls


@pytest.mark.parametrize("missing", ["tokenizer.json", SHARDS[1], INDEX])
def test_half_a_model_is_refused_offline_and_made_whole_online(folder, monkeypatch, missing):
    (folder / missing).unlink()
    assert not is_fetched(NAME)
    with pytest.raises(ModelError, match="only partly"):
        fetch(NAME)
    calls = connect(monkeypatch, folder)
    assert (fetch(NAME) / missing).exists() and is_fetched(NAME)
    assert fetch(NAME) == folder and len(calls) == 1


def test_a_whole_model_needs_no_network(folder, monkeypatch):
    calls = connect(monkeypatch, folder)
    assert fetch(NAME) == folder and not calls


def test_a_model_that_reads_bytes_needs_no_vocabulary(folder):
    (folder / "tokenizer.json").unlink()
    (folder / "tokenizer_config.json").write_text('{"tokenizer_class": "ByT5Tokenizer"}')
    assert fetch(NAME) == folder


@pytest.mark.parametrize(
    ("refusal", "advice"),
    [("GatedRepoError", "Accept its terms at"), ("RepositoryNotFoundError", "is private")],
)
def test_a_model_that_needs_a_token_says_so(monkeypatch, refusal, advice):
    def refuse(*_, **__):
        kind = getattr(huggingface_hub.errors, refusal)
        raise kind.__new__(kind)

    monkeypatch.setattr(huggingface_hub, "snapshot_download", refuse)
    with pytest.raises(ModelError, match=f"{advice}.*HF_TOKEN"):
        fetch("someone/closed", check_online=True)


def test_torch_compiles_no_kernel_at_run_time():
    code = (
        "import foilsmith.models, torch._native.common_utils as jit; assert jit.check_native_jit_disabled()"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
