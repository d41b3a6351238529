"""`users`: accounts for the web app and tokens for its API."""

import sys

import click

from foilsmith.cli.services import Services, pass_services
from foilsmith.storage import accounts, passwords, tokens
from foilsmith.storage.accounts import Role


def _ask_password() -> str:
    """Never an option, which would show in the shell's history and the process list."""
    if not sys.stdin.isatty():
        return str(sys.stdin.readline()).rstrip("\r\n")
    return str(click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))


@click.group("users")
def users_command() -> None:
    """Manage who may use the web app and its API."""


@users_command.command("list")
@pass_services
def list_users(services: Services) -> None:
    """Print each account's name and role."""
    with services.database.read() as session:
        for account in accounts.list_accounts(session):
            click.echo(f"{account.name}\t{account.role}" + ("" if account.enabled else "\tdisabled"))


@users_command.command("add")
@click.argument("name")
@click.option("--admin", is_flag=True, help="Make an administrator, not an editor.")
@pass_services
def add_user(services: Services, name: str, admin: bool) -> None:
    """Add an account. The password is asked for, or read from standard input."""
    password = _ask_password()
    with services.database.write() as session:
        account = accounts.create_account(
            session, name, password, Role.ADMINISTRATOR if admin else Role.EDITOR
        )
    click.echo(f"Added the {account.role} {account.name}.", err=True)


@users_command.command("reset-password")
@click.argument("name")
@pass_services
def reset_password(services: Services, name: str) -> None:
    """Set a new password, revoke the account's sign-ins and API tokens, and lift any limit on guesses."""
    with services.database.read() as session:
        account = accounts.account_named(session, name)
    password = _ask_password()
    with services.database.write() as session:
        accounts.change_account(session, account.id, password=password)
        passwords.forgive_attempts(session, name)
    click.echo(f"Changed the password of {account.name}, and revoked its API tokens.", err=True)


@users_command.command("token")
@click.argument("name")
@click.option("--label", default="command line", show_default=True, help="What the token is for.")
@pass_services
def make_token(services: Services, name: str, label: str) -> None:
    """Print a new API token for an account. It cannot be shown again."""
    with services.database.write() as session:
        _, secret = tokens.issue_api_token(session, accounts.account_named(session, name), label)
    click.echo(secret)
