"""Members and deleting, as a browser shows them."""

from playwright.sync_api import expect

from tests.web.browsing import press
from tests.web.clients import add_account
from tests.web.test_browser import faults


def test_members_are_added_and_a_job_is_deleted_after_asking(page, site, queue, bank):
    for name in ("Unbroken" * 12, "bea", "cal"):
        add_account(queue, name)
    page.goto(f"{site}/banks/1/members")
    press(page, "Make private")
    for index in (1, 2):
        page.locator("select[name=name]").select_option(index=index)
        press(page, "Add member")
    expect(page.get_by_role("button", name="Remove")).to_have_count(2)
    assert faults(page, site, ("/banks/1/members", "/documents")) == []
    page.goto(f"{site}/jobs/1")
    page.once("dialog", lambda asking: asking.accept())
    press(page, "Delete job")
    expect(page.get_by_text("Job 1 is deleted")).to_be_visible()
