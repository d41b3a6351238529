"""Schemathesis against the app in this process."""

import re

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from tests.scripted import run_job
from tests.stocking import submit, train_complete_and_evaluate

EXAMPLES = 25


@pytest.fixture
def document(api):
    return api.get("/api/openapi.json").json


def test_the_document_is_valid_and_names_every_route(app, document):
    schemathesis.openapi.from_dict(document).validate()
    routes = {
        (method.lower(), re.sub(r"<int:(\w+)>", r"{\1}", rule.rule))
        for rule in app.url_map.iter_rules()
        for method in rule.methods - {"HEAD"}
        if rule.rule.startswith("/api/") and rule.endpoint != "api.openapi"
    }
    assert {(method, path) for path, methods in document["paths"].items() for method in methods} == routes


@pytest.mark.parametrize("tag", ["accounts", "banks", "exams", "jobs", "models", "questions", "schedules"])
def test_schemathesis_finds_no_server_error(app, api, queue, bank, document, tag):
    api.post("/api/schedules", json={"spec": {"type": "replenish", "bank_id": bank}, "cron": "0 6 * * *"})
    if tag == "questions":
        run_job(queue, submit(queue, "evaluate-rad", bank_id=bank))
    if tag == "exams":
        api.post("/api/questions/states", json={"state": "approved", "matching": {"bank_id": 1}})
        assert api.post("/api/banks/1/exams", json={"name": "Quiz", "count": 2}).status_code == 201
    if tag == "models":
        train_complete_and_evaluate(queue)
    headers = {"Authorization": api.environ_base["HTTP_AUTHORIZATION"]}
    schema = schemathesis.openapi.from_wsgi("/api/openapi.json", app, headers=headers).include(tag=tag)
    operations = [result.ok() for result in schema.get_all_operations()]
    statuses = set()
    # Deletions go last, so that the others have something to work on.
    for operation in sorted(operations, key=lambda operation: operation.method.upper() == "DELETE"):
        cases = st.one_of(operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode)

        @given(case=cases, aim_at_stored=st.booleans())
        @settings(
            max_examples=EXAMPLES,
            derandomize=True,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        def probe(case, aim_at_stored):
            if aim_at_stored:  # random ids would only ever be told 404
                case.path_parameters = dict.fromkeys(case.path_parameters or (), 1)
                for part in (case.query, case.body):
                    if isinstance(part, dict):
                        part.update({name: 1 for name in ("bank_id", "job_id", "version") if name in part})
            checks = [not_a_server_error, status_code_conformance, response_schema_conformance]
            statuses.add(case.call_and_validate(headers=headers, checks=checks).status_code)

        probe()
    assert {200, 404, 422} <= statuses
