from click.testing import CliRunner

from foilsmith.cli.main import cli


def test_read_prints_what_would_be_used_and_says_what_was_left_out(tmp_path):
    kept = "# Boxes\n\nA box holds $l*w*h$ of sand.\n\n```python\nif box:\n\tfill()\n```\n\n"
    (tmp_path / "a.md").write_text(f"{kept}![A box](a.png)\n\n## Homework\n\nFill a box.")
    result = CliRunner().invoke(cli, ["read", str(tmp_path / "a.md")])
    assert result.stdout == f"{kept}[image: A box]\n\n"
    assert result.stderr.splitlines() == [
        "a.md: 1 image not read, and marked [image] (Boxes).",
        "a.md: sections left out: Homework.",
    ]
