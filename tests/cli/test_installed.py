"""The package as users get it: installed away from the checkout, and running the real models."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from foilsmith.core.protocols import ModelNames
from tests.scripted import ROOT


def files(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(folder): path.read_bytes() for path in found}


def pip(*arguments):
    options = ["--quiet", "--no-deps", "--no-build-isolation", "--no-index"]
    subprocess.run([sys.executable, "-m", "pip", *map(str, arguments), *options], check=True)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A copy of the working tree, so that what is tested need not be committed."""
    copy = tmp_path_factory.mktemp("project")
    shutil.copytree(ROOT / "foilsmith", copy / "foilsmith")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, copy)
    return copy


@pytest.fixture(scope="module")
def site(project, tmp_path_factory):
    wheels, site = tmp_path_factory.mktemp("wheels"), tmp_path_factory.mktemp("site")
    pip("wheel", project, "--wheel-dir", wheels)
    pip("install", *wheels.glob("*.whl"), "--target", site)
    return site


@pytest.fixture
def installed(site, tmp_path):
    def run(*arguments, **environment):
        environment = os.environ | {"PYTHONPATH": str(site), **environment}
        command = [sys.executable, *map(str, arguments)]
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)

    assert run("-c", "import foilsmith; print(foilsmith.__file__)").stdout.startswith(str(site))
    return lambda *arguments, **environment: run("-m", "foilsmith", *arguments, **environment)


@pytest.fixture
def example():
    return min((ROOT / "examples").glob("*.md"))


def test_the_wheel_holds_every_file(project, site):
    assert files(site / "foilsmith") == files(project / "foilsmith")
    assert list(site.glob("bin/foilsmith*"))


@pytest.mark.skipif(not shutil.which("git") and not os.environ.get("CI"), reason="needs git")
def test_a_git_url_installs_the_same_files(project, site, tmp_path):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for step in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "Copy"]):
        subprocess.run(["git", *step], cwd=project, check=True)
    pip("install", f"git+{project.as_uri()}", "--target", tmp_path)
    assert files(tmp_path / "foilsmith") == files(site / "foilsmith")


def test_the_main_job_runs_on_the_real_models(installed, example, tmp_path, pytestconfig):
    cache = str(pytestconfig.cache.mkdir("models"))
    result = installed("generate", example, "-n", 4, "-o", "quiz.jsonl", FOILSMITH_CACHE_DIR=cache)
    assert result.returncode == 0, result.stderr
    made = [json.loads(line) for line in (tmp_path / "quiz.jsonl").read_text(encoding="utf-8").splitlines()]
    assert sorted(each["kind"] for each in made) == ["cloze", "false-statement", "question", "true-statement"]
    words = " ".join(example.read_text(encoding="utf-8").replace("*", "").split())
    for each in made:
        assert each["evidence"]["text"] in words
        assert len({each["answer"], *each["distractors"]}) == 4


def test_a_model_that_cannot_be_fetched_gets_one_line_that_names_it(installed, example, tmp_path):
    result = installed("generate", example, HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path / "no-models"))
    assert (result.returncode, result.stdout) == (1, "")
    (line,) = result.stderr.splitlines()
    assert any(name in line for name in ModelNames().model_dump().values())
