"""`foilsmith read`: what is understood of a document."""

from pathlib import Path

import click

from foilsmith.cli.inputs import PATH, read_documents
from foilsmith.cli.printing import note, one_line
from foilsmith.core.documents import Document


@click.command("read")
@click.argument("paths", metavar="FILE...", nargs=-1, required=True, type=PATH)
def read_command(paths: tuple[Path, ...]) -> None:
    """Print the text that questions would be written from, and say what was left out.

    FILE is a document or a folder of them. Formulas are printed in LaTeX, and code and tables as in Markdown.
    Nothing is stored.
    """
    documents = read_documents(paths)
    for document in documents:
        if len(documents) > 1:
            _print(f"==> {document.name} <==")
        _print_document(document)
        if document.left_out:
            note(f"{document.name}: sections left out: {'; '.join(document.left_out)}.")


def _print_document(document: Document) -> None:
    above: tuple[str, ...] = ()
    for block in document.content:
        for depth, heading in enumerate(block.headings, 1):
            if block.headings[:depth] != above[:depth]:
                _print(f"{'#' * depth} {heading}")
        above = block.headings
        _print(block.marked)


def _print(text: str) -> None:
    click.echo("".join("\t".join(map(one_line, line.split("\t"))) + "\n" for line in text.split("\n")))
