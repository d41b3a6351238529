"""Prints docs/cli.md: `python -m foilsmith.cli.reference > docs/cli.md`."""

from collections.abc import Iterator

import click

from foilsmith.cli.main import cli

_INTRODUCTION = """\
# Command line

In a checkout, `python run.py` stands for `foilsmith`. A command that computes creates a job, and runs it
itself when no worker is alive.

| Exit status | Meaning |
|---|---|
| 0 | Done, or done in part: standard error says what is missing. `check` exits 0 whatever it flags. |
| 1 | Nothing was produced; one line gives the cause. An existing `OUT` is left as it was. |
| 2 | The arguments were wrong. |
| 130 | Interrupted. The job is cancelled, and `foilsmith jobs retry ID` resumes it. |

This page is the output of `python -m foilsmith.cli.reference`.
"""


def _sections(command: click.Command, name: str, parent: click.Context | None) -> Iterator[str]:
    context = click.Context(
        command, parent, name, terminal_width=100, max_content_width=100, **command.context_settings
    )
    path = context.command_path
    yield f"{'#' * max(2, len(path.split()))} {path}\n\n```\n{command.get_help(context)}\n```\n"
    if isinstance(command, click.Group):
        for each in command.list_commands(context):
            subcommand = command.get_command(context, each)
            assert subcommand is not None
            yield from _sections(subcommand, each, context)


def reference() -> str:
    return "\n".join([_INTRODUCTION, *_sections(cli, "foilsmith", None)])


if __name__ == "__main__":
    click.echo(reference(), nl=False)
