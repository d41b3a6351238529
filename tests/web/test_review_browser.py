"""What Review and Edit keep in the browser."""

from playwright.sync_api import expect

from foilsmith.storage import review
from tests.stocking import make_bank, question, stored
from tests.web.browsing import press, type_key
from tests.web.test_browser import faults


def test_drafts_and_ticks_are_kept_and_drafts_are_marked(page, site, queue):
    make_bank(queue, stock=[question(1), question(2), question(3)])
    stem, key, mark = (
        page.get_by_label("Stem"),
        page.locator("[name=answer]"),
        page.get_by_text("unsaved draft"),
    )
    page.goto(f"{site}/review")
    page.get_by_label("Tick question 1").check()
    page.get_by_label("Tick question 2").check()

    type_key(page, "e")
    key.fill("abandoned")
    page.go_back()
    type_key(page, "e")
    expect(mark).to_be_visible()
    expect(key).to_have_value("abandoned")
    page.route("**/draft*", lambda route: route.abort(), times=1)
    page.reload()
    expect(mark).to_be_visible()
    expect(key).to_have_value("abandoned")
    press(page, "Discard the draft", "link")
    expect(key).to_have_value("n2")

    stem.fill("What is $x^2$?")
    expect(page.locator("#preview msup")).to_be_visible()
    with queue.database.write() as session:
        review.edit_question(session, 1, 1, question(1, distractors=("y", "z")), "ben")
        review.set_state(session, 1, 2, "approved", "ben")
    page.reload()
    expect(page.get_by_text("ben approved this question")).to_be_visible()
    expect(stem).to_have_value("What is $x^2$?")
    press(page, "Save")
    saved = stored(queue, bank_id=1)[0].question
    assert (saved.stem, saved.distractors) == ("What is $x^2$?", ("y", "z"))
    assert page.evaluate("Object.keys(sessionStorage).filter((key) => key.startsWith('edit'))") == []

    press(page, "Return to draft")
    type_key(page, "k")
    type_key(page, "e")
    stem.fill("Edited while ticked?")
    press(page, "Save")
    expect(page.get_by_text("2 ticked")).to_be_visible()
    press(page, "Approve the ticked questions")
    assert [row.state for row in stored(queue, bank_id=1)] == ["approved", "approved", "draft"]
    type_key(page, "u")
    assert {row.state for row in stored(queue, bank_id=1)} == {"draft"}


def test_formulas_code_and_images_are_accessible_and_fit_a_phone(page, site, queue):
    dot = {"media_type": "image/gif", "data": "R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7"}
    stem = f"$$\\frac{{1}}{{2}}$$\n```\n{'long_name = ' * 12}1\n```"
    stem += "\n| a | b |\n| --- | --- |\n| 1 | 2 |\n[image: dot]"
    make_bank(
        queue, stock=[question(1, stem=stem, marked=True, images={"dot": dot}, level="apply", shuffle=False)]
    )
    assert faults(page, site, ("/review?bank_id=1&level=apply", "/review/1/edit")) == []
    assert page.locator("#preview img").evaluate("image => image.naturalWidth") == 1
