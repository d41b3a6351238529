from prometheus_client.parser import text_string_to_metric_families

from foilsmith.storage import chunks, workers
from tests.scripted import chapter
from tests.services import on_both_backends
from tests.stocking import submit_generate


def scrape(client):
    families = text_string_to_metric_families(client.get("/metrics").text)
    return {
        (sample.name.removeprefix("foilsmith_"), *sorted(sample.labels.values())): sample.value
        for family in families
        for sample in family.samples
    }


@on_both_backends
def test_metrics_follow_the_store(app, api, queue, bank):
    assert app.test_client().get("/metrics").status_code == 401
    assert scrape(api)["longest_wait_seconds",] == 0
    running, *_ = (submit_generate(queue, [chapter(9)], count) for count in (1, 2, 3))
    with queue.database.write() as session:
        for name in ("one", "two", "three"):
            workers.record_heartbeat(session, name, None, 600)
        chunks.claim_chunk(session, chunks.waiting_chunks(session, 1, running)[0], "one", 600)
    api.get("/api/banks/1")
    found = scrape(api)
    expected = {
        ("jobs", "generate", "succeeded"): 1,
        ("jobs", "generate", "queued"): 2,
        ("job_items_done", "generate", "succeeded"): 6,
        ("chunks", "general", "queued"): 2,
        ("chunks", "general", "running"): 1,
        ("chunks", "queued", "training"): 0,
        ("workers", "busy", "general"): 1,
        ("workers", "general", "idle"): 2,
        ("questions", "draft"): 6,
        ("questions", "approved"): 0,
        ("request_seconds_count", "401", "metrics"): 1,
    }
    assert {key: found[key] for key in expected} == expected
    assert found["longest_wait_seconds",] > 0


def test_visitors_cannot_add_series(app, api):
    app.test_client().get("/first")
    scrape(api)
    before = scrape(api).keys()
    app.test_client().get("/second")
    assert scrape(api).keys() == before
