"""Who may do what. A route is closed to strangers unless it is marked `public`.

An editor is refused any request that names another's row, and reads a store that hides those rows.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from flask import Flask, current_app, g, redirect, render_template, request, session, url_for
from flask.sessions import SecureCookieSessionInterface
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFError, CSRFProtect
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Forbidden, Unauthorized

from foilsmith.core.errors import InputError
from foilsmith.formats.limits import MEGABYTE
from foilsmith.storage import accounts, passwords, permissions, tokens
from foilsmith.storage.accounts import Account, Purpose
from foilsmith.storage.members import Right
from foilsmith.storage.tables import Numbered
from foilsmith.web import context, guarded_ids
from foilsmith.web.inputs import AccountChange

View = TypeVar("View", bound=Callable[..., Any])

MAX_BODY_BYTES = 5 * MEGABYTE  # of anything but an upload; also of pasted text

_csrf = CSRFProtect()


def _mark(name: str, value: object = True) -> Callable[[View], View]:
    def mark(view: View) -> View:
        setattr(view, name, value)
        return view

    return mark


public = _mark("is_public")
administrators_only = _mark("is_for_administrators")
takes_uploads = _mark("takes_uploads")


def needs(right: Right) -> Callable[[View], View]:
    """In place of viewing for a GET, and editing for anything else."""
    return _mark("needed_right", right)


def may(right: str, row: Numbered) -> bool:
    """For a page to leave out the buttons that would be refused."""
    with context.queue().database.read() as transaction:
        return permissions.may(transaction, context.account(), Right(right), type(row), row.id)


class _Cookies(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure


def install(app: Flask, key: str) -> None:
    app.config.update(
        SECRET_KEY=key,
        # Cookies ignore ports, so two servers on one machine need different names.
        SESSION_COOKIE_NAME=f"foilsmith_{tokens.digest(key)[:8]}",
        SESSION_COOKIE_SAMESITE="Lax",
        MAX_CONTENT_LENGTH=MAX_BODY_BYTES,
        MAX_FORM_MEMORY_SIZE=MAX_BODY_BYTES,
        WTF_CSRF_CHECK_DEFAULT=False,  # `_guard` checks, once it knows who is asking
        WTF_CSRF_TIME_LIMIT=None,  # as long as the sign-in, so that a slow edit is not lost
    )
    app.session_interface = _Cookies()
    _csrf.init_app(app)
    app.before_request(_guard)
    app.add_template_global(may)


def _credential() -> tuple[str | None, Purpose]:
    if context.is_api() and request.authorization and request.authorization.type == "bearer":
        return request.authorization.token, Purpose.API
    return session.get("sign_in"), Purpose.BROWSER


def _guard() -> ResponseReturnValue | None:
    if request.endpoint == "static":
        return None
    view = current_app.view_functions.get(request.endpoint or "")
    secret, purpose = _credential()
    g.account = tokens.identify(context.database(), secret, purpose) if secret else None
    if g.account is None and not hasattr(view, "is_public"):
        if context.is_api():
            advice = "Send an API token in the header `Authorization: Bearer TOKEN`."
            raise Unauthorized(advice, www_authenticate=WWWAuthenticate("Bearer"))
        # A form that posts to its own page is returned to, and the browser has kept what was typed.
        has_page = "GET" in current_app.url_map.bind("").allowed_methods(request.path)
        wanted = request.full_path.rstrip("?") if has_page and request.path != "/" else None
        return redirect(url_for("signin.form", next=wanted), 303)
    if hasattr(view, "is_for_administrators") and not g.account.is_administrator:
        raise Forbidden("Only an administrator can do that.")
    if hasattr(view, "takes_uploads"):
        request.max_content_length = context.options().max_upload_bytes
    # A browser sends its cookie with another site's request, but never a bearer token.
    if view and purpose == Purpose.BROWSER:
        try:
            _csrf.protect()
        except CSRFError:
            if request.endpoint != "signin.sign_out":
                raise
            return render_template("sign_out.html")  # it asks again, with a token that works
    if view and g.account and not g.account.is_administrator:
        with context.queue().database.read() as transaction:
            guarded_ids.require_rights(transaction, g.account, getattr(view, "needed_right", None))
    return None


def sign_in(account: Account) -> None:
    sign_out()
    with context.database().write() as transaction:
        session["sign_in"] = tokens.issue_sign_in(transaction, account)


def sign_out() -> None:
    if secret := session.get("sign_in"):
        with context.database().write() as transaction:
            tokens.spend_token(transaction, secret, Purpose.BROWSER)
    session.clear()


def check_password(name: str, password: str) -> Account | None:
    return passwords.verify_password(context.database(), name, password, request.remote_addr or "")


def change_account(account_id: int, change: AccountChange) -> Account:
    """For an administrator. Whoever finds one's browser or token must not be able to lock them out."""
    if change.password is not None and account_id == context.account().id:
        raise InputError("To change your own password, give the current one too.")
    return _change(account_id, **dict(change))


def change_own_password(current: str, new: str) -> None:
    """Whoever asks stays signed in, and their browser's open forms still work."""
    if not check_password(context.author(), current):
        raise InputError("The current password is wrong.")
    secret, purpose = _credential()
    if purpose == Purpose.API:
        _change(context.account().id, password=new, spared_digest=tokens.digest(secret or ""))
        return
    account = _change(context.account().id, password=new)
    with context.database().write() as transaction:
        session["sign_in"] = tokens.issue_sign_in(transaction, account)  # a copy of the old cookie is dead


def _change(account_id: int, **changes: Any) -> Account:
    with context.database().write() as transaction:
        account = accounts.change_account(transaction, account_id, **changes)
        if changes.get("password"):
            passwords.forgive_attempts(transaction, account.name)
    return account
