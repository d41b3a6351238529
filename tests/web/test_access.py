import io
import re

import pytest
from sqlalchemy import text

from foilsmith.storage import passwords, tokens
from foilsmith.web.app import create_app
from tests.stocking import stored
from tests.web.browsing import PASSWORD
from tests.web.clients import Person, add_account, program

OPEN = {"static", "health", "signin.form", "signin.sign_in"}
NEED_THE_SETUP_LINK = {"signin.setup_form", "signin.setup"}
FOR_ADMINISTRATORS = {
    ("GET", "/accounts"),
    ("POST", "/accounts"),
    ("POST", "/accounts/1"),
    ("POST", "/banks/1/delete"),
    ("GET", "/api/accounts"),
    ("POST", "/api/accounts"),
    ("PATCH", "/api/accounts/1"),
    ("DELETE", "/api/banks/1"),
    ("GET", "/api/models"),
    ("POST", "/models/1/delete"),
    ("POST", "/models/1/versions/1/delete"),
    ("DELETE", "/api/trained-models/1"),
    ("DELETE", "/api/trained-models/1/versions/1"),
}


def routes(app):
    found = [
        (rule.endpoint, method, re.sub(r"<[^>]+>", "1", rule.rule))
        for rule in app.url_map.iter_rules()
        for method in sorted(rule.methods)
    ]
    assert len(found) > 100
    return found


def execute(queue, statement):
    with queue.database.write() as session:
        session.exec(text(statement))


def setup_link(queue):
    with queue.database.write() as session:
        secret = tokens.issue_setup(session)
    return secret and f"/setup?token={secret}"


@pytest.mark.parametrize("header", [None, "Bearer fs_wrong", "Bearer", "Basic YWRtaW46YWRtaW4="])
def test_every_route_but_sign_in_health_and_static_files_refuses_a_stranger(app, queue, bank, header):
    setup_link(queue)
    stranger = Person(app)
    headers = {"X-CSRFToken": stranger.csrf_token} | ({"Authorization": header} if header else {})
    for endpoint, method, path in routes(app):
        if endpoint in OPEN:
            continue
        response = stranger.client.open(path, method=method, headers=headers)
        if endpoint in NEED_THE_SETUP_LINK:
            assert response.status_code == 403
        elif path.startswith(("/api/", "/metrics")):
            assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, "Bearer"), path
        else:
            assert (response.status_code, response.location.partition("?")[0]) == (303, "/sign-in"), path


def test_health_and_static_files_are_open(app):
    client = app.test_client()
    assert client.get("/healthz").json == {"status": "ok"}
    with client.get("/static/base.css") as response:
        assert response.status_code == 200
    assert client.get("/api/no-such-thing").json["error"]["code"] == "unauthorized"


def test_every_change_from_a_browser_needs_its_own_csrf_token(app, admin, editor, bank):
    foreign = editor.csrf_token
    for _, method, path in routes(app):
        if method not in ("GET", "HEAD", "OPTIONS") and path != "/sign-out":
            for data in ({}, {"csrf_token": foreign}):
                response = admin.client.open(path, method=method, data=data)
                assert response.status_code == 400 and "came from another site" in response.text, path


def test_an_editor_is_kept_from_exactly_the_administrators_routes(app, admin, editor, bank):
    headers = {"X-CSRFToken": editor.csrf_token}
    forbidden = {
        (method, path)
        for endpoint, method, path in routes(app)
        if not endpoint.startswith("signin.") and method != "HEAD"
        if editor.client.open(path, method=method, headers=headers, buffered=True).status_code == 403
    }
    assert {each for each in forbidden if "/members" not in each[1]} == FOR_ADMINISTRATORS
    assert "flan-t5" in admin.get("/workers").text
    assert "flan-t5" not in editor.get("/workers").text


def test_the_setup_link_survives_a_typo_and_works_once(app, queue):
    stale, link = setup_link(queue), setup_link(queue)
    first, second = Person(app), Person(app)
    assert first.get(stale).status == 403
    assert "differ" in first.post(link, name="owner", password=PASSWORD, again="other").text
    assert "at least 10" in first.post(link, name="owner", password="short", again="short").text
    assert (
        "You are the administrator" in first.post(link, name="owner", password=PASSWORD, again=PASSWORD).text
    )
    assert second.post(link, name="late", password=PASSWORD, again=PASSWORD).status == 403
    assert setup_link(queue) is None


def test_no_secret_is_stored_or_the_same_on_two_servers(app, queue, home, admin, api, tmp_path):
    secret = api.post("/api/tokens", json={"name": "x"}).json["secret"]
    Person(app).sign_in(PASSWORD, "typed into the wrong boxes")
    with admin.client.session_transaction() as cookie:
        sign_in = cookie["sign_in"]
    on_disk = b"".join(file.read_bytes() for file in home.glob("foilsmith.db*"))
    assert b"scrypt:" in on_disk
    assert not [each for each in (PASSWORD, secret, sign_in) if each.encode() in on_disk]
    assert create_app(queue.settings).secret_key == app.secret_key
    assert create_app(queue.settings.model_copy(update={"home": tmp_path})).secret_key != app.secret_key


def test_guesses_are_limited_without_locking_the_owner_out_elsewhere(app, queue, administrator):
    guesser = Person(app, "192.0.2.1")
    assert [guesser.sign_in("Admin", "wrong").status for _ in range(6)] == [422] * 5 + [429]
    refused = guesser.sign_in("admin")
    assert refused.status == 429 and 0 < int(refused.response.headers["Retry-After"]) <= 900
    assert Person(app, "192.0.2.2").sign_in("admin").address == "/"
    assert guesser.sign_in("admin").status == 429
    execute(queue, f"UPDATE sign_in_attempt SET created_at = created_at - {passwords.WINDOW_SECONDS}")
    assert guesser.sign_in("admin").address == "/"


def test_guesses_are_limited_over_many_names_and_many_addresses(app, monkeypatch):
    monkeypatch.setattr(passwords, "MAX_FOR_ADDRESS", 2)
    monkeypatch.setattr(passwords, "MAX_FOR_NAME", 2)
    assert [Person(app).sign_in(f"name{n}").status for n in range(3)] == [422, 422, 429]
    assert [Person(app, f"192.0.2.{n}").sign_in("one").status for n in range(3)] == [422, 422, 429]


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [
        ("/banks", "/banks"),
        ("//x.invalid", "/"),
        ("/%5Cx.invalid", "/"),
        ("/%09/x.invalid", "/"),
        ("http:x", "/"),
    ],
)
def test_signing_in_leads_on_only_within_the_site(app, administrator, wanted, reached):
    person = Person(app)
    fields = {"csrf_token": person.csrf_token, "name": "admin", "password": PASSWORD}
    assert person.client.post(f"/sign-in?next={wanted}", data=fields).location == reached


def test_a_copied_cookie_dies_with_the_sign_in(app, admin):
    name, copy = app.config["SESSION_COOKIE_NAME"], Person(app)
    cookie = admin.client.get_cookie(name)
    assert cookie.http_only and cookie.same_site == "Lax"
    copy.client.set_cookie(name, cookie.value)
    assert copy.get("/banks").address == "/banks"
    admin.post("/sign-out")
    assert copy.get("/banks").address.startswith("/sign-in")


def test_the_cookie_is_secure_over_https(app):
    assert "Secure" in app.test_client().get("/sign-in", base_url="https://localhost").headers["Set-Cookie"]


def test_an_idle_sign_in_lapses_and_a_token_does_not(queue, admin, api):
    execute(queue, f"UPDATE token SET used_at = created_at - {tokens.SIGN_IN_SECONDS + 1}")
    assert admin.get("/").address == "/sign-in"
    assert api.get("/api/me").json["name"] == "admin"


def test_a_new_password_signs_other_browsers_out(app, admin):
    other, new = Person(app), "another long phrase"
    other.sign_in("admin")
    assert "is wrong" in admin.post("/profile/password", current="no", new=new, again=new).text
    assert "is changed" in admin.post("/profile/password", current=PASSWORD, new=new, again=new).text
    assert other.get("/").address == "/sign-in"
    assert [other.sign_in("admin", each).status for each in (PASSWORD, new)] == [422, 200]


def test_a_tab_opened_before_a_password_change_can_sign_out(admin):
    old_tab, new = admin.get("/").form("/sign-out"), "another long phrase"
    admin.post("/profile/password", current=PASSWORD, new=new, again=new)
    assert "You are signed out" in admin.submit(old_tab).text


def test_signing_out_with_a_stale_or_foreign_form_asks_again(admin, editor):
    asked = admin.post("/sign-out", csrf_token=editor.csrf_token)
    assert "still signed in as admin" in asked.text and admin.get("/banks").address == "/banks"
    assert "You are signed out" in admin.submit(asked.form("/sign-out")).text


def test_a_new_password_revokes_every_token_but_the_one_that_set_it(app, queue, admin, api):
    account, new = add_account(queue, "editor"), "another long phrase"
    asking, other = program(app, queue, account), program(app, queue, account)
    assert asking.put("/api/me/password", json={"current": PASSWORD, "new": new}).status_code == 204
    assert [each.get("/api/me").status_code for each in (asking, other)] == [200, 401]
    admin.post(f"/accounts/{account.id}", password=PASSWORD)
    assert [each.get("/api/me").status_code for each in (asking, api)] == [401, 200]


def test_an_administrator_needs_their_current_password_to_set_a_new_one(app, admin, api):
    new = "another long phrase"
    assert "current one" in admin.post("/accounts/1", password=new).text
    assert api.patch("/api/accounts/1", json={"password": new}).status_code == 422
    form = admin.get("/accounts").form("/password")
    assert "differ" in admin.submit(form, current=PASSWORD, new=new, again="typo").text
    assert "is changed" in admin.submit(form, current=PASSWORD, new=new, again=new).text


def test_reloading_after_making_a_token_makes_no_second(admin, api):
    assert [admin.post("/profile/tokens", name="LMS").status for _ in range(2)] == [200, 409]
    assert [token["name"] for token in api.get("/api/tokens").json["items"]] == ["a program", "LMS"]


def test_a_token_is_shown_once_and_can_be_revoked(app, admin):
    secret = admin.post("/profile/tokens", name="LMS").tree.xpath("//input[@class='secret']/@value")[0]
    client, headers = app.test_client(), {"Authorization": f"Bearer {secret}"}
    assert client.post("/api/banks", json={"name": "New"}, headers=headers).status_code == 201
    profile = admin.get("/profile")
    assert secret not in profile.response.text
    admin.submit(profile.form("/revoke"))
    assert client.get("/api/banks", headers=headers).status_code == 401


def test_an_editor_sees_and_revokes_only_their_own_tokens(app, queue, api):
    theirs = program(app, queue, add_account(queue, "editor"))
    [administrators, editors] = [token["id"] for token in api.get("/api/tokens").json["items"]]
    assert [token["id"] for token in theirs.get("/api/tokens").json["items"]] == [editors]
    assert theirs.delete(f"/api/tokens/{administrators}").status_code == 404
    assert api.delete(f"/api/tokens/{editors}").status_code == 204
    assert theirs.get("/api/me").status_code == 401


def test_disabling_an_account_shuts_it_out(app, queue, admin):
    admin.post("/accounts", name="leaver", password=PASSWORD, role="editor")
    leaver = Person(app)
    leaver.sign_in("leaver")
    secret = leaver.post("/profile/tokens", name="x").tree.xpath("//input[@class='secret']/@value")[0]
    admin.post("/accounts/2", enabled="false")
    assert leaver.get("/").address == "/sign-in" and leaver.sign_in("leaver").status == 422
    admin.post("/accounts/2", enabled="true")
    assert leaver.sign_in("leaver").address == "/"
    assert app.test_client().get("/api/me", headers={"Authorization": f"Bearer {secret}"}).status_code == 401


@pytest.mark.parametrize("change", [{"role": "editor"}, {"enabled": False}])
def test_the_last_administrator_stays(api, change):
    assert api.patch("/api/accounts/1", json=change).status_code == 409
    api.post("/api/accounts", json={"name": "second", "password": PASSWORD, "role": "administrator"})
    assert api.patch("/api/accounts/1", json=change).json.items() >= change.items()


def test_uploads_and_other_bodies_are_limited(queue, admin, api, bank):
    def large(megabytes):
        return io.BytesIO(b"x" * megabytes * 1_000_000), "large.doc"

    for address, box in (("/", "files"), ("/banks/1/sources", "files"), ("/banks/1/import", "file")):
        refused = admin.post(address, **{box: large(9)})
        assert refused.status == 413 and "8 MB" in refused.text
    for address in ("/api/sources", "/api/banks/1/imports", "/api/question-sets"):
        assert api.post(address, data={"file": large(9)}).json["error"]["code"] == "too-large"
    assert "Save it as DOCX" in api.post("/api/sources", data={"file": large(7)}).json["error"]["message"]
    assert api.post("/api/banks", json={"name": "x" * 6_000_000}).status_code == 413
    assert len(stored(queue, bank_id=bank)) == 6


@pytest.mark.parametrize("field", ["models", "path", "url", "callback_url"])
def test_a_job_cannot_name_a_model_a_path_or_an_address(api, bank, field):
    refused = api.post("/api/jobs", json={"type": "generate", "bank_id": bank, field: "anything"})
    assert refused.status_code == 422 and field in refused.json["error"]["message"]


@pytest.mark.parametrize("job_type", ["generate", "evaluate-rad"])
def test_a_jobs_model_is_only_ever_a_trained_one(api, bank, job_type):
    refused = api.post("/api/jobs", json={"type": job_type, "bank_id": bank, "model": "google/flan-t5-small"})
    assert refused.status_code == 404 and "no trained model" in refused.json["error"]["message"]


def test_an_uploads_name_is_only_a_label(api):
    sent = io.BytesIO(b"The nucleus holds the genes of a cell."), "../../notes/cells.txt"
    assert api.post("/api/sources", data={"file": sent}).json["name"] == "cells.txt"
