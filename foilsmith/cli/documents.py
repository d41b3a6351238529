"""`documents`: the files that are stored for jobs and banks."""

import re

import click

from foilsmith.cli.printing import note, print_table
from foilsmith.cli.services import Services, pass_services
from foilsmith.core.errors import InputError
from foilsmith.core.jobs import MAX_ID
from foilsmith.core.wording import counted
from foilsmith.storage.documents import DocumentKind, list_documents


@click.group("documents", invoke_without_command=True)
@click.pass_context
def documents_command(context: click.Context) -> None:
    """List the stored documents, question files and corpora, or delete one."""
    if context.invoked_subcommand is None:
        context.invoke(list_)


@documents_command.command("list")
@pass_services
def list_(services: Services) -> None:
    """List every stored file, with the jobs and banks that use it."""
    with services.database.read() as session:
        rows = [
            (f"{kind}-{each.id}", each.name, " ".join(map(str, each.job_ids)), ", ".join(each.banks))
            for kind in DocumentKind
            for each in list_documents(session, kind, limit=MAX_ID).items
        ]
    print_table(("id", "name", "jobs", "banks"), rows, "No documents are stored.")


@documents_command.command()
@click.argument("label", metavar="ID")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@pass_services
def delete(services: Services, label: str, yes: bool) -> None:
    """Delete a file, such as source-3, with the jobs and schedules that use it."""
    if not (found := re.fullmatch(rf"({'|'.join(DocumentKind)})-([0-9]{{1,9}})", label.lower())):
        raise InputError(f'"{label}" names no document. Give an id from `documents list`, such as source-3.')
    if not yes:
        click.confirm(f"Delete {label} and the jobs that use it for good?", abort=True, err=True)
    jobs = services.queue.delete_upload(DocumentKind(found[1]).table, int(found[2]))
    note(f"Deleted {label}" + (f", with {counted(jobs, 'job')}." if jobs else "."))
