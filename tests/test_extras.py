import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest

from foilsmith.core import extras
from foilsmith.core.errors import FoilsmithError
from foilsmith.core.settings import Settings
from foilsmith.tasks.broker import create_celery
from foilsmith.tasks.queue import JobQueue


@pytest.fixture(scope="module")
def project(pytestconfig):
    return tomllib.loads((pytestconfig.rootpath / "pyproject.toml").read_text("utf-8"))["project"]


def names(requirements):
    return {re.match(r"[\w.-]+", each)[0].lower().replace("_", "-") for each in requirements}


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            modules = (
                [node.module] if isinstance(node, ast.ImportFrom) else [each.name for each in node.names]
            )
            yield from ((module.partition(".")[0], node.col_offset == 0) for module in modules)


def test_every_import_is_declared_and_no_extra_is_needed_to_load_a_module(project, pytestconfig):
    base, providers = names(project["dependencies"]), packages_distributions()
    optional = {module for module, _ in extras.EXTRAS.values()}
    eager = set()
    for path in (pytestconfig.rootpath / "foilsmith").rglob("*.py"):
        for module, at_top in imports(path):
            if module in optional:
                eager |= {path.name} if at_top else set()
            elif module not in (*sys.stdlib_module_names, "foilsmith"):
                assert names(providers[module]) & base, f"{path} imports {module}"
    assert eager == {"hyperband.py"}  # which is itself imported only for a search


def test_the_extras_are_those_of_the_project(project):
    assert set(project["optional-dependencies"]) == {*extras.EXTRAS, "all", "dev"}


@pytest.mark.parametrize(
    ("setting", "extra"),
    [
        ({"database_url": "postgresql://db.invalid/x"}, "postgresql"),
        ({"broker_url": "redis://db.invalid"}, "redis"),
    ],
)
def test_a_missing_extra_gets_one_line(monkeypatch, setting, extra):
    monkeypatch.setattr(extras, "find_spec", lambda module: None)
    with pytest.raises(FoilsmithError, match=rf"^[^\n]+ needs the {extra} extra: run pip install"):
        create_celery(Settings(**setting)) if extra == "redis" else JobQueue(Settings(**setting))
