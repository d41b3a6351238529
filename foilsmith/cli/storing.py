"""Stores the files that a command names, for its job to name by id."""

from collections.abc import Sequence
from pathlib import Path

import click

from foilsmith.cli.inputs import read_documents, read_question_file, read_text_file
from foilsmith.cli.printing import note
from foilsmith.cli.services import Services
from foilsmith.core.documents import Document
from foilsmith.core.errors import InputError
from foilsmith.core.jobs import JobSpec, parse_spec
from foilsmith.formats.corpora import CORPUS_SUFFIXES
from foilsmith.formats.documents import find_documents
from foilsmith.storage.banks import ensure_bank
from foilsmith.storage.sources import add_question_set, add_source
from foilsmith.storage.texts import add_text
from foilsmith.tasks.refusals import refuse_if_hopeless


def store_questions(services: Services, file: Path, format_name: str | None, unfinished: bool) -> int:
    questions = read_question_file(file, format_name, unfinished)
    with services.database.write() as session:
        return add_question_set(session, click.format_filename(file.name), questions)


def store_sources(services: Services, paths: Sequence[Path]) -> list[int]:
    documents = read_documents(paths)
    with services.database.write() as session:
        return [add_source(session, document).id for document in documents]


def store_generation(
    services: Services, documents: Sequence[Document], bank: str | None, **fields: object
) -> JobSpec:
    """Stores the documents, makes the bank if it is new, and returns the spec of a `generate` job."""
    with services.database.write() as session:
        source_ids = [add_source(session, document).id for document in documents]
        bank_id = None if bank is None else ensure_bank(session, bank).id
        spec = parse_spec({"type": "generate", "source_ids": source_ids, "bank_id": bank_id, **fields})
        refuse_if_hopeless(session, spec, services.settings)  # here, so that no bank is made for nothing
    return spec


def store_text(services: Services, file: Path) -> int:
    text = read_text_file(file)
    with services.database.write() as session:
        return add_text(session, text)


def store_corpus(services: Services, paths: Sequence[Path]) -> list[int]:
    """A file that was named must be readable. One found in a folder is reported and passed over."""
    text_ids = []
    for path in find_documents(paths, CORPUS_SUFFIXES):
        try:
            text_ids.append(store_text(services, path))
        except InputError as error:
            if path in paths:
                raise
            note(f"Left out: {error}")
    return text_ids
