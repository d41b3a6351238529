from tests.methods.language_texts import RUSSIAN
from tests.scripted import ScriptedPipelines, run_job


def test_the_page_takes_a_language_and_refuses_a_text_in_another(admin, queue):
    form = admin.get("/").form("/")
    assert "reads as Russian" in admin.submit(form, text=RUSSIAN, language="zh-Hans").text
    assert admin.submit(form, text=RUSSIAN, language="ru", count="3").address == "/jobs/1"
    pipelines = ScriptedPipelines()
    assert run_job(queue, 1, pipelines).job.done == 3
    assert {request.language for request in pipelines.requests} == {"ru"}
