"""The whole job in real Chromium, against a real `foilsmith serve` with the real models."""

from pathlib import Path

from playwright.sync_api import expect

from foilsmith.formats.questions import read_questions
from tests.web.browsing import CHAPTER, PASSWORD, become_administrator, press, serving, type_key, watch_job

COUNT = 8


def download(page, button):
    with page.expect_download() as started:
        page.get_by_role("button", name=button, exact=True).click()
    return read_questions(started.value.suggested_filename, Path(started.value.path()).read_bytes()).questions


def stock(page):
    return [int(number) for number in page.locator(".tile strong").all_inner_texts()]


def test_from_a_chapter_to_a_replenished_bank(page, home, pytestconfig):
    with serving(home, FOILSMITH_CACHE_DIR=str(pytestconfig.cache.mkdir("models"))) as link:
        become_administrator(page, link)
        press(page, "Sign out")
        page.get_by_label("Name").fill("admin")
        page.get_by_label("Password").fill(PASSWORD)
        press(page, "Sign in")

        page.get_by_label("Choose or drop documents").set_input_files(CHAPTER)
        page.get_by_label("How many").fill(str(COUNT))
        press(page, "Generate questions")
        assert f"Succeeded {COUNT} of {COUNT} questions" in watch_job(page)
        expect(page.get_by_role("article")).to_have_count(COUNT)
        assert len(download(page, "Download")) == COUNT
        page.get_by_label("Bank").fill("Earth science")
        press(page, "Add to bank")
        page.get_by_label("Overall target").fill(str(COUNT))
        press(page, "Save target")

        press(page, f"Review {COUNT} drafts", "link")
        assert page.locator("mark").inner_text() in " ".join(
            CHAPTER.read_text("utf-8").replace("*", "").split()
        )
        type_key(page, "e")
        edited = "By this chapter: " + page.get_by_label("Stem").input_value()
        page.get_by_label("Stem").fill(edited)
        type_key(page, "Control+Enter")
        for _ in range(COUNT):
            type_key(page, "a")
        expect(page.get_by_role("heading", name="Nothing awaits review")).to_be_visible()

        press(page, "Go to the bank", "link")
        exported = download(page, "Export")
        assert len(exported) == COUNT and edited in [question.stem for question in exported]

        press(page, f"Approved {COUNT}", "link")
        for number in range(1, 6):
            page.get_by_label(f"Tick question {number}").check()
        press(page, "Retire the ticked questions")
        press(page, "Stock and export", "link")
        assert stock(page) == [0, COUNT - 5, 0, 5]

        press(page, "Replenish now")
        assert "Succeeded 5 of 5 questions" in watch_job(page)
        fresh = download(page, "Download")
        assert not {(q.stem, q.answer) for q in fresh} & {(q.stem, q.answer) for q in exported}
        press(page, "Earth science", "link")
        assert stock(page) == [5, COUNT - 5, 0, 5]
