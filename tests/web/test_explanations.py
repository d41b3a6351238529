"""Every figure on a page is explained there under its one name, and claims no more than was found."""

import pytest

from foilsmith.core.findings import Finding
from foilsmith.core.questions import Evidence
from foilsmith.core.rad import RadScore
from foilsmith.core.scores import ENOUGH_QUESTIONS, VERDICT_LABELS
from tests.scripted import chapter, run_job
from tests.stocking import (
    evaluate_rad,
    examples,
    make_bank,
    rad_questions,
    stored,
    train_complete_and_evaluate,
)
from tests.web.clients import upload

FIGURES = """//*[@class='figures']/p/span[1]/text() | //table[@class='scores']//td[1]/text()
    | //ul[contains(@class, 'differences')]/li/span[1]/text()"""


def test_each_figure_is_explained_on_its_page(admin, queue):
    train_complete_and_evaluate(queue)
    _, rad = evaluate_rad(queue)
    for address in (
        "/models",
        "/models/1",
        "/jobs/1",
        "/jobs/4",
        f"/jobs/{rad}",
        "/evaluations",
        "/evaluations/rad",
    ):
        page = admin.get(address)
        shown, explained = (
            set(page.tree.xpath(FIGURES)),
            {dt.text_content().strip() for dt in page.tree.iter("dt")},
        )
        assert shown and shown <= explained, address
        assert "too few to conclude" in page.text, address
    assert set(VERDICT_LABELS.values()) <= explained
    assert (
        "too few" not in admin.get(f"/jobs/{evaluate_rad(queue, 'More', examples(ENOUGH_QUESTIONS))[1]}").text
    )


def test_rad_on_a_bank_reads_its_sources_and_the_added_file(editor, queue):
    bank_id = make_bank(queue, documents=[chapter(30)], stock=rad_questions()[:1])
    form = editor.get("/evaluations").form("/evaluations/rad")
    editor.submit(form, bank_id=bank_id, sources=upload("Basalt forms when lava cools.", "rocks.md"))
    assert run_job(queue, 1).job.plan["source_ids"] == [1, 2]
    assert [row.verdict for row in stored(queue, bank_id=bank_id)] == ["discriminating"]


@pytest.mark.parametrize(("before", "supported"), [(0.5, True), (0.99, False)])
def test_the_source_is_quoted_only_for_a_rival_that_it_made_likelier(before, supported):
    sentence, even = Evidence(text="Moss grows on stones.", source="a.md", location=""), (0.5, 0.5)
    score = RadScore(
        id="1",
        options=("fern", "moss"),
        key=0,
        closed_book=(1 - before, before),
        open_book=(0.05, 0.95),
        unrelated=even,
        matching=even,
        references=(sentence,),
        verdict="suspect-key",
        favoured="moss",
        grounds=sentence,
    )
    finding = Finding.of(score, 1)
    assert (finding.grounds == sentence) == ("given the source" in finding.advice) == supported
    assert "moss" in finding.advice
