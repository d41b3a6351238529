"""Printing what RAD found."""

import json

import click

from foilsmith.cli.printing import print_table, say
from foilsmith.cli.scores import print_scores, score_fields
from foilsmith.cli.services import Services
from foilsmith.core.findings import Finding
from foilsmith.core.rad import RadVerdict
from foilsmith.storage.jobs import list_scores
from foilsmith.storage.rad import all_results
from foilsmith.storage.tables import RadResult


def describe(finding: Finding) -> str:
    grounds = f" See: {finding.grounds.text}" if finding.grounds and finding.grounds.text else ""
    return f"{finding.advice}{grounds}"


def _record(row: RadResult) -> dict[str, object]:
    found = row.rad.model_dump(mode="json", exclude={"job_id"}) if row.rad else {"verdict": None}
    return {"id": row.question.id, **found, "skipped": row.skipped}


def _line(row: RadResult) -> tuple[object, ...]:
    question, finding = row.question, row.rad
    asked = f"{question.stem} [{question.answer}]"
    if finding is None:
        return question.id, "skipped" if row.skipped else "waiting", "", "", f"{asked} {row.skipped or ''}"
    return question.id, finding.verdict, f"{finding.closed_book:.2f}", f"{finding.open_book:.2f}", asked


def print_rad(services: Services, job_id: int, as_json: bool, verdicts: bool) -> None:
    if not verdicts:
        print_scores(services, job_id, as_json)
        return
    with services.database.read() as session:
        scores, rows = list_scores(session, job_id), list(all_results(session, job_id))
    if as_json:
        click.echo(json.dumps(score_fields(scores) | {"verdicts": [*map(_record, rows)]}))
        return
    print_table(("id", "verdict", "without", "with", "stem [key]"), map(_line, rows), "No verdicts yet.")
    say()
    for row in rows:
        if row.verdict == RadVerdict.SUSPECT_KEY and row.rad:
            say(f"{row.question.id}: {describe(row.rad)}")
            say()
    print_scores(services, job_id)
