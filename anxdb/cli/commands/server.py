"""`anxdb move-record` and `approve-server`."""

import click

import anxdb
from anxdb.cli.app import ask, cli, open_study, study_path, yes_option


@cli.command("move-record")
@click.argument("url")
def move_record(url: str) -> None:
    """Move the record to an empty PostgreSQL database, after backing it up.

    Signals and features stay in the study's folder. URL is as psql takes it. The password comes from
    $PGPASSWORD or a password file, and is never stored.

    \b
    Example:
      anxdb move-record postgresql://lab@localhost:5432/anxiety
    """
    study = open_study()
    safety = study.move_record(url)
    click.echo(f"The record is now at {study.settings.database}. The study as it was is in {safety}")


@cli.command("approve-server")
@click.option("--revoke", is_flag=True, help="Take the approval back.")
@yes_option
def approve_server(revoke: bool, yes: bool) -> None:
    """Trust the PostgreSQL address in the study's settings with your password.

    The approval is yours alone, and is kept outside the study. A changed address needs a new one.

    \b
    Example:
      anxdb approve-server
    """

    def confirm(address: str) -> None:
        click.echo(f"This study's record is at {address}")
        if "hostaddr=" in address:
            click.echo(
                "The machine that gets your password is the one in hostaddr, whatever the host is called."
            )
        ask(yes, "Send your PostgreSQL password there?")

    address = anxdb.approve_server(study_path(), revoke=revoke, confirm=confirm)
    click.echo(f"{address} is no longer approved." if revoke else "Approved.")
