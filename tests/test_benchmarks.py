import importlib
import pkgutil

import pytest

import benchmarks


@pytest.mark.parametrize(
    "name", [each.name for each in pkgutil.walk_packages(benchmarks.__path__, "benchmarks.")]
)
def test_a_benchmark_finds_what_it_imports(name):
    assert importlib.import_module(name).__doc__
