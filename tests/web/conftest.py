import os

import pytest

from foilsmith.storage.accounts import Role
from foilsmith.web.app import create_app
from foilsmith.web.settings import WebSettings
from tests.scripted import chapter, run_job
from tests.stocking import make_bank, submit_generate
from tests.web import browsing
from tests.web.clients import Person, add_account, program


@pytest.fixture
def app(queue):
    app = create_app(queue.settings, WebSettings(max_upload_mb=8))
    yield app
    app.extensions["foilsmith.queue"].database.close()


@pytest.fixture
def administrator(queue):
    return add_account(queue, "admin", Role.ADMINISTRATOR)


@pytest.fixture
def admin(app, administrator):
    person = Person(app)
    person.sign_in("admin")
    return person


@pytest.fixture
def editor(app, queue):
    add_account(queue, "editor")
    person = Person(app)
    person.sign_in("editor")
    return person


@pytest.fixture
def api(app, queue, administrator):
    return program(app, queue, administrator)


@pytest.fixture
def bank(queue):
    """Bank 1, with source 1 and a target of 10, whose job 1 has made questions 1 to 6."""
    bank_id = make_bank(queue, target=10)
    run_job(queue, submit_generate(queue, [chapter(40)], 6, bank_id=bank_id))
    return bank_id


@pytest.fixture(scope="module")
def browser():
    if not browsing.find_chromium():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium on PATH")
    with browsing.chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """Fails the test if a script throws, the content security policy is broken, or another host is asked."""
    faults = []
    with browser.new_context(viewport={"width": 1360, "height": 860}) as context:
        context.set_default_timeout(60_000)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
        context.on(
            "request", lambda sent: sent.url.startswith("http://127.0.0.1:") or faults.append(sent.url)
        )
        yield context.new_page()
    assert not faults


@pytest.fixture
def site(page, home):
    """The address of a server with no worker, to which `page` is signed in."""
    with browsing.serving(home, "--workers", "0") as link:
        browsing.become_administrator(page, link)
        yield link.partition("/setup")[0]
