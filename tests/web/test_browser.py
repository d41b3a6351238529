"""What only a browser shows: the keyboard, live updates, accessibility and small screens."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from foilsmith.core.questions import Flag
from foilsmith.storage import review
from tests.scripted import COMMAND, run_job, sentences
from tests.stocking import evaluate_rad, stored, train_complete_and_evaluate
from tests.web.browsing import PASSWORD, become_administrator, press, serving, type_key, watch_job
from tests.web.clients import add_account, program

PAGES = ("/", "/banks", "/review", "/jobs", "/schedules", "/workers", "/accounts", "/profile", "/nothing")
MODEL_PAGES = ("/complete", "/models", "/evaluations")
FULL_PAGES = ("/banks/1", "/jobs/1", "/jobs/1/rejections", "/review/1/edit")


def test_review_by_keyboard_alone(page, site, queue, bank):
    def states():
        return [row.state for row in stored(queue, bank_id=bank)]

    page.goto(f"{site}/review")
    page.keyboard.press("s")
    type_key(page, "2")
    assert stored(queue, bank_id=bank)[0].question.distractors == ("granite", "chalk", "basalt")
    type_key(page, "a")
    page.keyboard.press("r")
    page.keyboard.type("a dated remark")  # its letters are shortcuts, outside a box
    type_key(page, "Enter")
    assert stored(queue, bank_id=bank)[1].reason == "a dated remark"
    type_key(page, "a")
    type_key(page, "u")
    assert states() == ["approved", "rejected", "draft", "draft", "draft", "draft"]

    page.keyboard.press("x")
    type_key(page, "j")
    type_key(page, "j")
    page.keyboard.press("x")
    page.keyboard.press("b")
    type_key(page, "Enter")
    assert states() == ["approved", "rejected", "approved", "draft", "approved", "draft"]

    page.keyboard.press("/")
    page.keyboard.type(stored(queue, bank_id=bank)[5].question.answer)
    type_key(page, "Enter")
    expect(page.get_by_text("1 shown")).to_be_visible()
    page.keyboard.press("?")
    page.get_by_label("Use these shortcuts").uncheck()
    page.keyboard.press("x")
    expect(page.get_by_label("Tick question 1")).not_to_be_checked()


def test_an_edit_outlives_a_lapsed_sign_in(page, site, queue, bank):
    page.goto(f"{site}/review/1/edit")
    page.get_by_label("Stem").fill("An hour's work?")
    page.context.clear_cookies()
    press(page, "Save")
    page.get_by_label("Name").fill("admin")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Sign in")
    expect(page.get_by_label("Stem")).to_have_value("An hour's work?")
    press(page, "Save")
    assert stored(queue, bank_id=bank)[0].question.stem == "An hour's work?"


def test_questions_appear_as_chunks_finish_and_stay_text(page, home, tmp_path):
    with serving(home, program=COMMAND, SCRIPTED_GATE=str(tmp_path)) as link:
        become_administrator(page, link)
        page.get_by_label("Or paste text").fill("\n\n".join(sentences(60)).replace("part", "<b>part</b>"))
        page.get_by_label("How many").fill("45")
        press(page, "Generate questions")
        page.get_by_role("article").first.wait_for()
        expect(page.locator("#state")).to_contain_text("Running")
        assert page.get_by_role("article").count() < 45
        page.get_by_label("Format").select_option("gift")
        (tmp_path / "open").touch()
        assert "45 of 45" in watch_job(page)
        expect(page.get_by_role("article")).to_have_count(45)
        expect(page.get_by_role("article").last).to_contain_text("<b>part</b>")
        expect(page.get_by_label("Format")).to_have_value("gift")


def faults(page, site, addresses):
    found = []
    for address in addresses:
        page.goto(site + address)
        for width, scheme in ((1360, "light"), (360, "dark")):
            page.set_viewport_size({"width": width, "height": 800})
            page.emulate_media(color_scheme=scheme)
            if page.evaluate("document.documentElement.scrollWidth") > width:
                found.append((address, width, "scrolls sideways"))
            # axe would fetch the style sheets again, which the page's policy forbids.
            for violation in Axe().run(page, options={"preload": False}).response["violations"]:
                found.append((address, width, violation["id"], violation["nodes"][0]["html"]))
    return found


def test_empty_pages_are_accessible_and_fit_a_phone(page, site):
    assert faults(page, site, PAGES) == []
    page.context.clear_cookies()
    assert faults(page, site, ["/sign-in"]) == []


def test_full_pages_are_accessible_and_fit_a_phone(page, site, queue, bank, app):
    api = program(app, queue, add_account(queue, "editor"))
    api.patch("/api/banks/1", json={"name": "Unbroken" * 12})
    api.patch("/api/questions/1", json={"version": 1, "stem": "Unbroken" * 30})
    api.post("/api/schedules", json={"spec": {"type": "replenish", "bank_id": bank}, "cron": "0 6 * * *"})
    run_job(queue, api.post("/api/jobs", json={"type": "generate", "bank_id": bank, "count": 40}).json["id"])
    with queue.database.write() as session:
        flag = Flag(rule="second-key", option="marble", message="It is right too.")
        review.set_flags(session, 1, stored(queue, bank_id=bank)[0].question, [flag])
    assert faults(page, site, ("/", "/banks", "/review", "/schedules", "/profile", *FULL_PAGES)) == []


def test_pages_of_models_are_accessible_and_fit_a_phone(page, site, queue):
    train_complete_and_evaluate(queue, "Unbroken" * 12)
    assert faults(page, site, (*MODEL_PAGES, "/models/1", "/jobs/2", "/jobs/3", "/jobs/4")) == []


def test_pages_of_rad_are_accessible_and_fit_a_phone(page, site, queue):
    evaluate_rad(queue, "Unbroken" * 12)
    addresses = ("/jobs/1", "/evaluations/rad", "/review?bank_id=1&question=4", "/models?form=morphology")
    assert faults(page, site, addresses) == []
