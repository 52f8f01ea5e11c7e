"""`anxdb init`."""

from pathlib import Path

import click

from anxdb.cli.app import cli


@cli.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--timezone", metavar="ZONE", help="The zone of times that state none. Default: this computer's."
)
def init(folder: Path, timezone: str | None) -> None:
    """Make a new study.

    \b
    Example:
      anxdb init my-study --timezone Asia/Kolkata
    """
    from tzlocal import get_localzone_name

    from anxdb.stages.create import create_study

    study = create_study(folder, timezone or get_localzone_name() or "UTC")
    click.echo(f"Made a study in {folder}, in the time zone {study.timezone}. Next: anxdb -C {folder} status")
