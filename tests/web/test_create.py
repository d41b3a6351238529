"""The forms that start from files: Create, Complete and Import."""

import pytest

from foilsmith.core.chat import ChatSettings
from foilsmith.storage import sources, workers
from foilsmith.web import kept_uploads
from tests.scripted import COMMAND, sentences
from tests.stocking import make_bank, stored
from tests.web.browsing import PASSWORD, become_administrator, press, serving
from tests.web.clients import chapter_file, upload

STEMS = "stem,answer\nCapital of France?,Paris\n"
DROP = """(box, names) => {
  const dataTransfer = new DataTransfer();
  for (const name of names) dataTransfer.items.add(new File([`The ${name} is a part of the cell.`], name));
  box.dispatchEvent(new DragEvent("drop", { dataTransfer, cancelable: true }));
}"""


def add_worker(queue, name, **chat):
    with queue.database.write() as session:
        workers.record_heartbeat(session, name, None, 60, chat=ChatSettings(**chat))


def spec(queue):
    return queue.status(1).job.spec


def source_names(queue):
    with queue.database.read() as session:
        return [sources.load_document(session, each).name for each in spec(queue)["source_ids"]]


def test_create_says_who_writes_and_where_the_text_goes(admin, queue):
    page = admin.get("/")
    assert "built-in models write the questions, and ask for recall only. Your text stays on" in page.text
    assert not {"levels", "objectives"} & set(page.form("/").inputs.keys())
    add_worker(queue, "one", model="qwen3", url="https://models.example:8443/team-7/v1")
    page = admin.get("/")
    assert "The model qwen3 writes the questions. Your text is sent to models.example." in page.text
    assert "built-in" not in page.text and "team-7" not in page.response.text
    add_worker(queue, "two", model="local/model")
    assert "local/model writes the questions. Your text stays on the worker" in admin.get("/").text


@pytest.mark.parametrize("levels", [[], ["understand", "apply"]])
def test_a_chat_model_takes_levels_and_objectives(admin, queue, levels):
    add_worker(queue, "one", model="qwen3")
    typed = "Name the parts, in order\r\n\r\n Explain osmosis \r\n"
    refused = admin.submit(admin.get("/").form("/"), levels=levels, objectives=typed)
    admin.submit(refused.form("/"), files=chapter_file())
    assert spec(queue)["levels"] == levels
    assert spec(queue)["objectives"] == ["Name the parts, in order", "Explain osmosis"]


def test_a_refused_form_keeps_its_files_for_the_next_try(admin, queue):
    make_bank(queue)
    page = admin.submit(admin.get("/").form("/"), files=chapter_file(name="a.md"), bank_id="1", kinds=[])
    unreadable = upload("", "blank.txt")
    page = admin.submit(page.form("/"), files=[chapter_file(9, "b.md"), unreadable], kinds=["cloze"])
    assert "blank.txt is empty" in page.text and "Use blank.txt" not in page.text
    assert admin.submit(page.form("/")).address == "/jobs/1"
    assert source_names(queue) == ["a.md", "b.md"]


def test_complete_keeps_both_its_boxes_and_a_new_file_replaces_a_kept_one(admin, queue):
    form = admin.get("/complete").form("/complete")
    page = admin.submit(form, file=upload(STEMS, "old.csv"), sources=chapter_file(), count="99")
    assert "Use old.csv" in page.text and not page.tree.xpath("//input[@type='file'][@required]")
    assert "new.csv" in admin.submit(page.form("/complete"), file=upload(STEMS, "new.csv"), count="3").text
    assert source_names(queue) == ["cells.md"]


def test_a_kept_file_is_its_senders_alone_and_expires(admin, editor, queue, monkeypatch):
    make_bank(queue)
    form = admin.submit(admin.get("/").form("/"), files=chapter_file(), bank_id="1", kinds=[]).form("/")
    again = {"kinds": ["cloze"], "csrf_token": editor.csrf_token}
    assert "Choose it again" in editor.submit(form, **again).text
    monkeypatch.setattr(kept_uploads, "_kept", {})
    monkeypatch.setattr(kept_uploads, "KEEP_SECONDS", 0)
    form = admin.submit(admin.get("/").form("/"), files=chapter_file(), bank_id="1", kinds=[]).form("/")
    assert "Choose it again" in admin.submit(form, kinds=["cloze"]).text


def test_an_import_report_tells_what_went_in_from_what_did_not(admin, api, queue):
    make_bank(queue)
    gift = "Which is a metal? {=Iron ~%50%Silicon ~Neon}\n\nDescribe a metal. {}\n"
    report = admin.post("/banks/1/import", file=upload(gift, "q.gift"))
    assert "Imported 1 question 1 item did not go in" in report.text and len(stored(queue, bank_id=1)) == 1
    sections = {each.findtext("h2"): each.findtext("ul/li") for each in report.tree.xpath("//section")}
    assert sections["Went in, with something to look at: 1"].startswith("line 1")
    assert sections["Did not go in, because a bank cannot hold them: 1"].startswith("line 3")
    answer = api.post("/api/banks/1/imports", data={"file": upload(gift, "q.gift")}).json
    assert (answer["repeats"], len(answer["skipped"]), len(answer["notes"])) == (1, 1, 1)


def test_in_a_browser_no_text_or_file_is_lost(home, queue, page):
    text = " ".join(sentences(5))
    with serving(home, "--workers", "0", program=COMMAND) as link:
        become_administrator(page, link)
        page.get_by_label("Or paste text").fill(text)
        page.get_by_label("How many").fill("7")
        page.locator(".file-box").evaluate(DROP, ["lost.txt"])
        page.context.clear_cookies()
        press(page, "Generate questions")
        page.get_by_label("Name").fill("admin")
        page.get_by_label("Password").fill(PASSWORD)
        press(page, "Sign in")
        assert page.get_by_label("Or paste text").input_value() == text
        assert page.get_by_text("Choose lost.txt again").is_visible()

        for names in (["a.txt", "b.txt"], ["c.txt"]):
            page.locator(".file-box").evaluate(DROP, names)
        page.get_by_label("Remove b.txt").click()
        press(page, "Generate questions")
        assert (source_names(queue), spec(queue)["count"]) == (["a.txt", "c.txt", "Pasted text.txt"], 7)
        press(page, "Create", "link")
        assert page.get_by_label("Or paste text").input_value() == ""

        press(page, "Complete", "link")
        for names, word in (
            (["a.csv", "b.csv"], "a.csv, and not b.csv"),
            (["c.csv"], "c.csv, and not a.csv"),
        ):
            page.locator(".file-box").first.evaluate(DROP, names)
            assert page.get_by_text(f"This box takes one file. It has {word}.").is_visible()
