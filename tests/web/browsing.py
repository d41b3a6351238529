"""A real `foilsmith serve`, and the Chromium on PATH to use it with."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[2]
CHAPTER = ROOT / "examples" / "restless-earth.md"
PRODUCT = (sys.executable, "-m", "foilsmith")
PASSWORD = "a long enough phrase"
JOB_MILLISECONDS = 20 * 60 * 1000  # a first run fetches and converts the models


def find_chromium():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@contextmanager
def chromium():
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=find_chromium()) as browser,
    ):
        yield browser


@contextmanager
def serving(home, *arguments, program=PRODUCT, **environment):
    """Yields the set-up link that the server prints."""
    log = home / "serve.log"
    with log.open("wb") as output:
        process = subprocess.Popen(
            [*program, "serve", "--port", "0", *arguments],
            cwd=ROOT,
            env=os.environ | {"FOILSMITH_HOME": str(home)} | environment,
            stdout=output,
            stderr=output,
        )
    try:
        deadline = time.monotonic() + 120
        while not (link := re.search(r"(http://\S+/setup\?token=\w+)\n", log.read_text())):
            assert process.poll() is None and time.monotonic() < deadline, "The server did not start."
            time.sleep(0.1)
        yield link[1]
    finally:
        process.send_signal(signal.SIGINT)
        try:
            process.wait(30)
        finally:
            process.kill()
            print(log.read_text())


def become_administrator(page, link, name="admin"):
    page.goto(link)
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_label("Repeat it").fill(PASSWORD)
    press(page, "Create account")


def press(page, name, role="button"):
    """Presses a button or link that leads to a new page, and waits for that page."""
    with page.expect_navigation():
        page.get_by_role(role, name=name, exact=True).first.click()


def type_key(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def watch_job(page):
    """Waits, without reloading, until the job page says that the job has ended. Returns what it says."""
    page.locator("#state :is(.succeeded, .failed, .cancelled)").wait_for(timeout=JOB_MILLISECONDS)
    return " ".join(page.get_by_label("Progress").first.inner_text().split())
