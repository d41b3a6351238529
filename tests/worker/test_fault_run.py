"""The short form of benchmarks/faults.py."""

import sys

import pytest

from tests.services import on_both_backends

if sys.platform != "linux":
    pytest.skip("needs Linux", allow_module_level=True)

from tests.fault_run import FaultRun


@pytest.fixture
def make_run(request, backend, queue, tmp_path):
    servers = [request.getfixturevalue(name) for name in ("postgres", "redis") if backend == "servers"]
    urls = queue.settings.model_dump(include={"database_url", "broker_url"})
    return lambda **options: FaultRun(tmp_path, 0, *servers, **urls, **options)


@on_both_backends
def test_no_kind_of_fault_loses_a_job_or_doubles_a_result(make_run):
    report = make_run().run()
    assert report.problems == []
    assert len(report.faults) >= 9 and report.jobs >= 3 and report.repeated_chunks


@on_both_backends
def test_the_run_fails_without_fencing(make_run):
    run = make_run(fenced=False)
    report = run.run(2, [run.freeze_a_worker_in_a_model_call])
    assert any("doubled" in problem or "is lost" in problem for problem in report.problems), report.problems
