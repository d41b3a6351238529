"""Signing in and out, and creating the first administrator."""

from flask import Blueprint, g, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import Forbidden

from foilsmith.core.errors import InputError
from foilsmith.storage import accounts, tokens
from foilsmith.storage.accounts import Purpose, Role
from foilsmith.web import access
from foilsmith.web.context import database
from foilsmith.web.pages.forms import done, local, shows_errors_on

blueprint = Blueprint("signin", __name__)

_SPENT = (
    "This set-up link is not valid. It works once, and each start of the server prints a new one until then."
)


def _onward() -> str:
    return local(request.args.get("next"), url_for("create.form"))


@blueprint.get("/sign-in")
@access.public
def form() -> ResponseReturnValue:
    if g.account and request.method == "GET":
        return done(_onward())
    with database().read() as session:
        return render_template("sign_in.html", unclaimed=not accounts.administrators(session))


@blueprint.post("/sign-in")
@access.public
@shows_errors_on(form)
def sign_in() -> ResponseReturnValue:
    account = access.check_password(request.form.get("name", ""), request.form.get("password", ""))
    if account is None:
        raise InputError("That name and password do not match an account.")
    access.sign_in(account)
    return done(_onward())


@blueprint.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    access.sign_out()
    return done(url_for(".form"), "You are signed out.")


@blueprint.get("/setup")
@access.public
def setup_form() -> ResponseReturnValue:
    with database().read() as session:
        if not tokens.find_token(session, request.args.get("token", ""), Purpose.SETUP):
            raise Forbidden(_SPENT)
    return render_template("setup.html")


@blueprint.post("/setup")
@access.public
@shows_errors_on(setup_form)
def setup() -> ResponseReturnValue:
    name, password = request.form.get("name", ""), request.form.get("password", "")
    with database().write() as session:
        if not tokens.spend_token(session, request.args.get("token", ""), Purpose.SETUP):
            raise Forbidden(_SPENT)
        if password != request.form.get("again"):
            raise InputError("The two passwords differ.")
        account = accounts.create_account(session, name, password, Role.ADMINISTRATOR)
    access.sign_in(account)
    return done(url_for("create.form"), f"Welcome, {account.name}. You are the administrator.")
