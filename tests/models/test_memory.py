"""The memory budget, halving batches, and taking one device."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch

from foilsmith.core.errors import InputError
from foilsmith.core.protocols import ModelNames
from foilsmith.core.training import Recipe
from foilsmith.models import converted
from foilsmith.models.encoders import MeanEmbedder
from foilsmith.models.hub import opening
from foilsmith.models.residency import (
    LOADED_MODELS,
    MEGABYTE,
    LoadedModels,
    is_out_of_memory,
    resident,
    weight_bytes,
)
from foilsmith.models.runtime import PLAIN, BatchLimit, Runtime, take_device
from foilsmith.models.training.loop import Loop


def exhaust_memory():
    torch.empty(2**60, dtype=torch.uint8)


class Stock:
    """Models of given sizes under a budget of their own."""

    def __init__(self, budget, **sizes):
        self.loaded, self.loads = LoadedModels(budget), ""
        self.models = {name: self.loaded.resident(self.loader(name, size)) for name, size in sizes.items()}

    def loader(self, name, size):
        def load():
            self.loads += name
            return SimpleNamespace(weight_bytes=size, name=name)

        return load

    def use(self, names):
        assert "".join(self.models[name].name for name in names) == names
        return self.loads


def test_the_least_recently_used_model_goes_first_and_comes_back():
    stock = Stock(100, a=40, b=40, c=40)
    assert stock.use("abac") == "abc"
    assert stock.use("acb") == "abcb"
    assert stock.use("ca") == "abcba"


def test_a_model_larger_than_the_budget_runs_alone():
    assert Stock(100, a=40, b=500).use("abbba") == "aba"


def test_a_load_that_runs_out_of_memory_has_the_others_unloaded():
    stock, outcomes = Stock(100, a=10), [exhaust_memory, lambda: SimpleNamespace(name="b")]
    stock.models["b"] = stock.loaded.resident(lambda: outcomes.pop(0)())
    assert stock.use("aba") == "aa"


def test_tied_weights_count_once():
    first, second = torch.nn.Linear(100, 100, bias=False), torch.nn.Linear(100, 100, bias=False)
    second.weight = first.weight
    assert weight_bytes(torch.nn.Sequential(first, second)) == 40_000


def test_a_real_model_leaves_before_the_next_is_read(monkeypatch):
    monkeypatch.setattr(LOADED_MODELS, "budget", 120 * MEGABYTE)
    monkeypatch.setattr(LOADED_MODELS, "_residents", type(LOADED_MODELS._residents)())
    others_held = []

    def load():
        embedder = MeanEmbedder(ModelNames().embedder, PLAIN)
        assert 80 < weight_bytes(embedder) / MEGABYTE < 95
        others_held.append(any(each._model for each in (first, second)))
        return embedder

    first, second = resident(load), resident(load)
    vectors = [each.embed(["Lava is hot."]).tolist() for each in (first, second, first)]
    assert others_held == [False] * 3
    assert vectors[0] == vectors[2]


@pytest.mark.parametrize(
    "error",
    [
        MemoryError("std::bad_alloc"),
        torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB"),
        RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`"),
        RuntimeError("CUDA failed with error out of memory"),
        RuntimeError("mkl_malloc: failed to allocate memory"),
    ],
)
def test_failures_to_allocate_are_recognised(error):
    assert is_out_of_memory(error)


def test_a_batch_halves_until_it_fits_and_stays_there():
    runtime, sizes = Runtime("cpu", "float32", batch_tokens=10_000), []

    def run(batch):
        sizes.append(len(batch))
        if len(batch) > 2:
            exhaust_memory()
        return [-item for item in batch]

    for _ in range(2):
        assert runtime.in_batches(range(8), [10] * 8, run) == [-item for item in range(8)]
    assert sizes == [8, 4] + [2] * 8


def test_an_item_that_never_fits_fails_and_slows_nothing_later():
    limit = BatchLimit(8)
    with pytest.raises(MemoryError, match="one item at a time"):
        limit.run(lambda size: exhaust_memory(), 8)
    with pytest.raises(ZeroDivisionError):
        limit.run(lambda size: 1 / (size - 8), 8)
    assert limit.size == 8


def test_running_out_while_loading_is_not_blamed_on_the_model():
    with pytest.raises(RuntimeError, match="allocate"), opening(ModelNames().embedder):
        exhaust_memory()


def test_ctranslate2_batches_halve(pytestconfig):
    converted_models = pytestconfig.cache.mkdir("models")
    continuer = converted.ConvertedContinuer(ModelNames().continuer, converted_models)
    texts = [f"Rock number {number}" for number in range(8)]
    expected, engine, sizes = continuer.score(texts), continuer._model._engine, []
    assert weight_bytes(continuer) > MEGABYTE

    def score_batch(*arguments, max_batch_size, **options):
        sizes.append(max_batch_size)
        if max_batch_size > 2:
            raise RuntimeError("mkl_malloc: failed to allocate memory")
        return engine.score_batch(*arguments, max_batch_size=max_batch_size, **options)

    continuer._model._engine = SimpleNamespace(score_batch=score_batch)
    assert np.allclose(continuer.score(texts), expected, atol=0.5)
    assert sizes[1:] == [4, 2]


class Line:
    lengths, stage_starts = [10] * 8, ()

    def __init__(self, room):
        self.model, self.room = torch.nn.Linear(1, 1), room

    def loss(self, indices, epoch):
        if len(indices) > self.room and 7 in indices:  # so other passes may have left their gradients
            exhaust_memory()
        x = torch.tensor(indices, dtype=torch.float32)[:, None]
        return (self.model(x) - x).square().mean() / 1000

    def validate(self):
        return 0.0

    def save(self, folder):
        pass


def test_training_in_smaller_passes_takes_the_same_steps(tmp_path):
    def train(room):
        loop = Loop(lambda: Line(room), Recipe(epochs=3, batch_size=8, learning_rate=0.1, patience=0), PLAIN)
        loop.advance(None, tmp_path / str(room), lambda progress: False)
        return [each.item() for each in loop.task.model.parameters()]

    assert train(2) == pytest.approx(train(8), rel=1e-5)


@pytest.mark.parametrize(
    ("given", "device", "visible"),
    [(None, "cuda:1", "1"), ("4,6", "cuda:1", "6"), ("4,6", "cuda", "4"), ("0", "cpu", "-1")],
)
def test_a_worker_sees_only_its_device(monkeypatch, given, device, visible):
    environment = {} if given is None else {"CUDA_VISIBLE_DEVICES": given}
    monkeypatch.setattr("foilsmith.models.runtime.os", SimpleNamespace(environ=environment))
    monkeypatch.setattr("foilsmith.models.runtime.detect_runtime", lambda: Runtime("cuda", "float32", 1))
    take_device(device)
    assert environment == {"CUDA_VISIBLE_DEVICES": visible}


@pytest.mark.skipif(torch.cuda.is_available(), reason="this process has already taken a GPU")
def test_a_missing_gpu_is_an_error_and_not_a_slow_worker(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0")
    with pytest.raises(InputError, match="cuda:3 cannot be used"):
        take_device("cuda:3")
