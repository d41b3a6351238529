"""Stand-ins for a person with a browser and a program with a token."""

import io

import lxml.html

from foilsmith.storage import accounts, tokens
from foilsmith.storage.accounts import Role
from tests.scripted import sentences
from tests.web.browsing import PASSWORD


def add_account(queue, name, role=Role.EDITOR):
    with queue.database.write() as session:
        return accounts.create_account(session, name, PASSWORD, role)


def program(app, queue, account):
    with queue.database.write() as session:
        _, secret = tokens.issue_api_token(session, account, "a program")
    client = app.test_client(use_cookies=False)
    client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {secret}"
    return client


def upload(text, name):
    return io.BytesIO(text.encode()), name


def chapter_file(count=30, name="cells.md"):
    return upload("# Cells\n\n" + "\n\n".join(sentences(count)), name)


class Page:
    def __init__(self, response):
        self.response, self.status = response, response.status_code
        self.address = response.request.full_path.rstrip("?")
        self.tree = lxml.html.fromstring(response.text) if response.mimetype == "text/html" else None

    @property
    def text(self):
        return " ".join(self.tree.body.text_content().split())

    def form(self, action):
        """The first form that posts to an address whose path ends in `action`."""
        return next(
            form for form in self.tree.forms if (form.action or "").partition("?")[0].endswith(action)
        )


class Person:
    def __init__(self, app, address="127.0.0.1"):
        self.client = app.test_client()
        self.client.environ_base["REMOTE_ADDR"] = address

    def get(self, address):
        return Page(self.client.get(address, follow_redirects=True))

    @property
    def csrf_token(self):
        return self.get("/").tree.xpath("//input[@name='csrf_token']/@value")[0]

    def post(self, address, **fields):
        return Page(
            self.client.post(address, data={"csrf_token": self.csrf_token} | fields, follow_redirects=True)
        )

    def submit(self, form, **changes):
        """Sends a form with the values that it shows, but for `changes`."""
        fields = {}
        for name, value in form.form_values():
            fields.setdefault(name, []).append(value)
        return self.post(form.action, **fields | changes)

    def sign_in(self, name, password=PASSWORD):
        return self.post("/sign-in", name=name, password=password)
