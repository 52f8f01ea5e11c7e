"""`anxdb move-record` and `approve-server`."""

import click

from anxdb.cli.app import cli, open_study, study_path, yes_option
from anxdb.errors import AnxdbError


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
    from anxdb.lab.moving import move_record

    safety = move_record(open_study(), url)
    click.echo(f"The record is now at {open_study().settings.database}. The study as it was is in {safety}")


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
    from anxdb.db import approval
    from anxdb.db.addresses import address_of
    from anxdb.db.settings import Settings, find_study
    from anxdb.db.study import record_url

    root = (study_path() or find_study()).expanduser()
    settings = Settings.read(root)
    if not settings.database:
        raise AnxdbError(f"{root} keeps its record in its own folder, so there is no server to approve.")
    url = record_url(root, settings)
    if revoke:
        approval.revoke(url)
        click.echo(f"{address_of(url)} is no longer approved.")
        return
    click.echo(f"This study's record is at {address_of(url)}")
    if "hostaddr" in url.query:
        click.echo("The machine that gets your password is the one in hostaddr, whatever the host is called.")
    if not yes:
        click.confirm("Send your PostgreSQL password there?", abort=True, err=True)
    approval.approve(url)
    click.echo("Approved.")
