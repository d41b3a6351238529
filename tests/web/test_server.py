import http.client
import re
import socket
import subprocess
import sys
from contextlib import closing
from urllib.parse import urlencode, urlsplit

import pytest
from click.testing import CliRunner

from foilsmith.cli.main import cli
from foilsmith.core.errors import FoilsmithError
from foilsmith.web import server
from tests.web.browsing import CHAPTER, PASSWORD, ROOT, serving
from tests.web.clients import Person, add_account

USE_THE_APP = """
import sys
from foilsmith.cli import main, service
from foilsmith.core.settings import Settings
from foilsmith.web import server

client = server.create_app(Settings()).test_client()
client.environ_base["HTTP_AUTHORIZATION"] = sys.argv[1]
answers = [
    client.post("/api/sources", data={"file": open(sys.argv[2], "rb"), "bank_id": 1}),
    client.post("/api/jobs", json={"type": "replenish", "bank_id": 1}),
    client.patch("/api/questions/1", json={"version": 1, "stem": "Which?"}),
    client.post("/api/banks/1/exports", json={"states": ["draft"]}),
]
heavy = {"torch", "transformers", "ctranslate2"} & set(sys.modules)
print(*(answer.status_code for answer in answers), *heavy)
"""


def test_the_web_process_never_imports_torch(api, bank):
    command = [sys.executable, "-c", USE_THE_APP, api.environ_base["HTTP_AUTHORIZATION"], CHAPTER]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert result.stdout == "201 202 200 200\n", result.stderr


def test_a_port_in_use_gets_one_clear_line(queue):
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(FoilsmithError, match="Cannot listen"),
    ):
        server.run(queue.settings, "127.0.0.1", taken.getsockname()[1])


def test_signing_in_works_behind_a_trusted_https_proxy(home, queue):
    add_account(queue, "editor")
    headers = {"Host": "quiz.test", "X-Forwarded-Proto": "https", "Referer": "https://quiz.test/sign-in"}
    with (
        serving(home, "--workers", "0", FOILSMITH_TRUSTED_PROXY="127.0.0.1") as link,
        closing(http.client.HTTPConnection(urlsplit(link).netloc)) as proxy,
    ):
        proxy.request("GET", "/sign-in", headers=headers)
        form = proxy.getresponse()
        token = re.search(r'name="csrf_token" value="([^"]+)"', form.read().decode())[1]
        headers["Cookie"] = form.headers["Set-Cookie"].partition(";")[0]
        headers["Content-Type"] = "application/x-www-form-urlencoded"
        fields = {"csrf_token": token, "name": "editor", "password": PASSWORD}
        proxy.request("POST", "/sign-in", urlencode(fields), headers)
        answer = proxy.getresponse()
    assert answer.status == 303 and "Secure" in answer.headers["Set-Cookie"]


def test_a_wrong_setting_gets_one_clear_line(queue, monkeypatch):
    monkeypatch.setenv("FOILSMITH_MAX_UPLOAD_MB", "lots")
    with pytest.raises(FoilsmithError, match="max_upload_mb"):
        server.run(queue.settings, "127.0.0.1", 0)


def test_the_command_line_adds_accounts_resets_passwords_and_makes_tokens(app):
    def users(*arguments, typed=""):
        return CliRunner().invoke(cli, ["users", *arguments], input=typed + "\n")

    assert "at least 10" in users("add", "owner", typed="short").stderr
    assert users("add", "owner", "--admin", typed="forgotten phrase").exit_code == 0
    assert users("list").stdout == "owner\tadministrator\n"
    owner = Person(app)
    assert [owner.sign_in("owner").status for _ in range(6)][-1] == 429
    assert users("reset-password", "Owner", typed=PASSWORD).exit_code == 0
    assert owner.sign_in("owner").address == "/"
    headers = {"Authorization": f"Bearer {users('token', 'owner').stdout.strip()}"}
    assert app.test_client().get("/api/me", headers=headers).json["name"] == "owner"
    assert "no account named" in users("token", "nobody").stderr
