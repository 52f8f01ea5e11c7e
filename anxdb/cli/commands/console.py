"""The lab console, and the accounts that can sign in to it."""

import sys
from pathlib import Path

import click

from anxdb.cli.app import cli, format_option, open_study

_PEM_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@cli.command()
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0: any free one."
)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--name", "names", multiple=True, help="A name or address by which tablets reach this computer."
)
@click.option("--cert", type=_PEM_FILE, help="A TLS certificate. Needed for any --host beyond this computer.")
@click.option("--key", type=_PEM_FILE, help="The certificate's private key, if it is in a file of its own.")
def serve(port: int, host: str, names: tuple[str, ...], cert: Path | None, key: Path | None) -> None:
    """Run sessions, collect questionnaires and check recordings in a browser.

    While the study has no account, this prints a link that makes the first.

    \b
    Example:
      anxdb serve
      anxdb serve --host 0.0.0.0 --name lab-pc.local --cert lab.pem --key lab-key.pem
    """
    from anxdb.web.server import Address, listening

    with listening(open_study(), Address(host, port, names, cert, key)) as console:
        click.echo(f"The console is at {console.url}")
        if console.setup_url:
            click.echo(f"Make the first account with this link, which works once: {console.setup_url}")
        click.echo("Press Ctrl+C to stop.", err=True)
        try:
            console.server.serve()
        except KeyboardInterrupt:
            click.echo("Stopped. A session goes on where it was when you serve again.", err=True)


@cli.group()
def account() -> None:
    """Say who can sign in to the console.

    \b
    Example:
      anxdb account add ra1
    """


@account.command("add")
@click.argument("name")
def add(name: str) -> None:
    """Add an account. The password is asked for, or read from a pipe.

    \b
    Example:
      anxdb account add ra1
    """
    from anxdb.lab.accounts import add_account

    study, password = open_study(), _ask_password()
    with study.write() as db:
        added = add_account(db, name, password)
    click.echo(f"Added the account {added.name}.", err=True)


@account.command("list")
@format_option
def list_accounts(output_format: str) -> None:
    """List the accounts.

    \b
    Example:
      anxdb account list
    """
    from sqlalchemy import select

    from anxdb.cli.output import print_rows
    from anxdb.db.models.console import Account

    study = open_study()
    with study.read() as db:
        accounts = db.scalars(select(Account).order_by(Account.name))
        rows = [{"account": each.name, "created_at": each.created_at} for each in accounts]
    print_rows(rows, output_format, study.timezone)


@account.command()
@click.argument("name")
def passwd(name: str) -> None:
    """Set a new password, and sign the account out everywhere.

    \b
    Example:
      anxdb account passwd ra1
    """
    from anxdb.lab.accounts import find_account, set_password

    study, password = open_study(), _ask_password()
    with study.write() as db:
        set_password(db, find_account(db, name), password)
    click.echo(f"Changed the password of {name}.", err=True)


@account.command()
@click.argument("name")
def remove(name: str) -> None:
    """Remove an account, and sign it out. Its name stays in the audit trail.

    \b
    Example:
      anxdb account remove ra1
    """
    from anxdb.lab.accounts import find_account

    with open_study().write() as db:
        db.delete(find_account(db, name))
    click.echo(f"Removed the account {name}.", err=True)


def _ask_password() -> str:
    if not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n")
    password: str = click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    return password
