"""A term's round in Chromium: an exam out, its results in, and the bank healed."""

import re
from pathlib import Path

import docx
import pypdfium2

from tests.results.support import as_csv, simulated_class, zipgrade
from tests.scripted import COMMAND
from tests.stocking import make_bank, question, stored
from tests.web.browsing import become_administrator, press, serving, watch_job

QUESTIONS = [question(n, id=f"q{n}", topic="Counting") for n in range(20)]


def download(page, format, button="Download form"):
    page.get_by_label("Format").select_option(label=format)
    with page.expect_download() as started:
        page.get_by_role("button", name=button).click()
    return Path(started.value.path())


def as_printed(text):
    """The questions, with their options under the letters that the paper gives them."""
    printed = {}
    for number, *options in re.findall(
        r"after (\d+)\?\s+A\.\s*(\w+)\s+B\.\s*(\w+)\s+C\.\s*(\w+)\s+D\.\s*(\w+)", text
    ):
        each = QUESTIONS[int(number)]
        distractors = tuple(option for option in options if option != each.answer)
        printed[int(number)] = each.model_copy(
            update={"distractors": distractors, "answer_index": options.index(each.answer)}
        )
    return printed


def test_from_an_exam_to_a_healed_bank(page, home, queue):
    make_bank(queue, approved=QUESTIONS)
    with serving(home, program=COMMAND) as link:
        become_administrator(page, link)
        press(page, "Banks", "link")
        press(page, "Biology", "link")
        press(page, "Exams", "link")
        page.get_by_label("Name").fill("Midterm")
        page.get_by_role("spinbutton", name="Forms").fill("2")
        plan = {"name": "plan.csv", "mimeType": "text/csv", "buffer": b"topic,level,count\nCounting,,20\n"}
        page.get_by_label("Blueprint (optional)").set_input_files(plan)
        with page.expect_navigation():
            page.get_by_role("button", name="Create exam").dblclick()

        pdf = pypdfium2.PdfDocument(download(page, "PDF").read_bytes())
        form_a = as_printed(" ".join(each.get_textpage().get_text_range() for each in pdf))
        press(page, "Form B", "link")
        with download(page, "Word").open("rb") as file:
            form_b = as_printed(" ".join(line.text for line in docx.Document(file).paragraphs))
        assert sorted(form_a) == sorted(form_b) == [*range(20)] and [*form_a] != [*form_b]
        page.reload()
        assert page.get_by_text("Issued", exact=True).is_visible()

        # The class knows that the right answer to q0 is "x", which the bank has as a distractor.
        students, rows = [*simulated_class(QUESTIONS, 120).items()], []
        for label, form, room in (("A", form_a, students[:60]), ("B", form_b, students[60:])):
            answers = {name: [own[number] for number in form] for name, own in room}
            rows += zipgrade(answers, [*form.values()], label)[bool(rows) :]
        press(page, "Results", "link")
        scanned = {"name": "scanned.csv", "mimeType": "text/csv", "buffer": as_csv(rows)}
        page.get_by_label("Choose a file of answers").set_input_files(scanned)
        press(page, "Import results")
        [flagged] = page.locator("summary", has=page.locator(".suspect-key")).all_inner_texts()
        assert "What comes after 0?" in flagged

        page.goto(link.partition("/setup")[0] + "/banks/1")
        press(page, "Healing", "link")
        press(page, "Heal the bank")
        watch_job(page)
        press(page, "See the proposals", "link")
        assert stored(queue, bank_id=1)[0].question.answer == "n1"
        press(page, "Accept for question q0")
        healed = stored(queue, bank_id=1)[0]
        assert (healed.question.answer, healed.state) == ("x", "approved")
