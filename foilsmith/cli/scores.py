"""Printing a job's scores."""

import json
from collections.abc import Sequence

import click

from foilsmith.cli.printing import note, print_table
from foilsmith.cli.services import Services
from foilsmith.core.scores import score_text, too_few
from foilsmith.storage.jobs import list_scores
from foilsmith.storage.tables import Score

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object, of fractions.")


def score_fields(scores: Sequence[Score]) -> dict[str, object]:
    return {s.name: {"value": s.value, "low": s.low, "high": s.high, "n": s.n} for s in scores}


def print_scores(services: Services, job_id: int, as_json: bool = False) -> None:
    with services.database.read() as session:
        scores = list_scores(session, job_id)
    if as_json:
        click.echo(json.dumps(score_fields(scores)))
    elif scores:
        rows = [
            (
                score.name,
                score_text(score.name, score.value),
                " to ".join(
                    score_text(score.name, end) for end in (score.low, score.high) if end is not None
                ),
                score.n,
            )
            for score in scores
        ]
        print_table(("score", "value", "95% interval", "n"), rows, "")
        if caution := too_few(scores[0].n):
            note(caution)
