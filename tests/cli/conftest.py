import pytest
from click.testing import CliRunner

from foilsmith.cli.main import cli
from foilsmith.cli.services import Services
from tests.scripted import ScriptedPipelines, sentences


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "cells.md").write_text("# Cells\n\n" + "\n\n".join(sentences(30)))
    (tmp_path / "bank.csv").write_text(
        "Question,A,B,C,Answer\nWhich is a rock?,granite,cell7,moss,A\n"
        "No key here?,a1,b1,c1,\nWhich is red?,sky,blood,snow,B\n"
    )

    def run(line, *more, status=0, pipelines=None):
        services = Services()
        services.pipelines = pipelines or ScriptedPipelines()
        result = CliRunner().invoke(cli, [*line.split(), *more], obj=services, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run
