"""`/metrics`, for Prometheus. Jobs and workers are read from the store, so it covers every machine."""

import time
from collections.abc import Iterator

from flask import Flask, Response, g, request
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from foilsmith.core.jobs import Queue
from foilsmith.storage import statistics, workers
from foilsmith.web import context


def _gauge(name: str, meaning: str, *labels: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"foilsmith_{name}", meaning, labels=labels)


class _Store(Collector):
    def collect(self) -> Iterator[Metric]:
        jobs = _gauge("jobs", "Jobs in the store.", "type", "state")
        items = _gauge("job_items_done", "The questions or steps that those jobs have done.", "type", "state")
        chunks = _gauge("chunks", "Chunks that are waiting or running.", "queue", "state")
        wait = _gauge("longest_wait_seconds", "The age of the oldest job that has not started.")
        alive = _gauge("workers", "Live workers that serve the queue.", "queue", "state")
        questions = _gauge("questions", "Questions in banks.", "state")
        with context.database().read() as session:
            for job_type, state, number, done in statistics.jobs_by_state(session):
                jobs.add_metric([job_type, state], number)
                items.add_metric([job_type, state], done)
            for labels, number in statistics.open_chunks(session).items():
                chunks.add_metric(labels, number)
            wait.add_metric([], statistics.longest_wait(session))
            live, busy = workers.live_workers(session), workers.current_jobs(session)
            for queue in Queue:
                serving = [worker.id in busy for worker in live if queue in worker.queues]
                alive.add_metric([queue, "busy"], serving.count(True))
                alive.add_metric([queue, "idle"], serving.count(False))
            for review_state, number in statistics.questions_by_state(session).items():
                questions.add_metric([review_state], number)
        yield from (jobs, items, chunks, wait, alive, questions)


def install(app: Flask) -> None:
    """Call it before anything that may answer a request early, so that those are timed too."""
    registry = CollectorRegistry()
    registry.register(_Store())
    # Labelled by route and never by path, so that visitors cannot add series.
    seconds = Histogram(
        "foilsmith_request_seconds", "Time to answer a request.", ["endpoint", "status"], registry=registry
    )

    @app.before_request
    def start_clock() -> None:
        g.started = time.perf_counter()

    @app.after_request
    def record(response: Response) -> Response:
        seconds.labels(request.endpoint or "", response.status_code).observe(time.perf_counter() - g.started)
        return response

    @app.get("/metrics")
    def metrics() -> Response:
        return Response(generate_latest(registry), content_type=CONTENT_TYPE_LATEST)
