"""`anxdb init` and `anxdb status`."""

from pathlib import Path

import click

import anxdb
from anxdb.cli.app import cli, open_study
from anxdb.cli.output import print_rows

MOST_LISTED = 10


@cli.command()
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option(
    "--timezone", metavar="ZONE", help="The time zone for times that give none. Default: this computer's."
)
def init(folder: Path, timezone: str | None) -> None:
    """Make a new study.

    \b
    Example:
      anxdb init my-study --timezone Asia/Kolkata
    """
    study = anxdb.create(folder, timezone)
    click.echo(f"Made a study in {folder}, in the time zone {study.timezone}. Next: anxdb -C {folder} status")


@cli.command()
@click.option("--all", "everything", is_flag=True, help=f"List every case, not only the first {MOST_LISTED}.")
def status(everything: bool) -> None:
    """Show what the study holds, what is missing or unusable, and what to run next.

    \b
    Example:
      anxdb status
    """
    study = open_study()
    found, most = study.status(), None if everything else MOST_LISTED
    click.echo(f"{study.root} (time zone {study.timezone})")
    if simulated := [row["cohort"] for row in found.cohorts if row["simulated"]]:
        click.echo(f"The data of {', '.join(simulated)} are simulated.")
    for title, rows, limit in (
        ("Cohorts", found.cohorts, None),
        ("Datasets, counted in activities", found.datasets, None),
        ("Windows lost, by class", found.losses_by_class, None),
        ("Windows lost, by participant", found.losses_by_participant, most),
        ("Experiments", found.experiments, None),
    ):
        if rows:
            click.secho(f"\n{title}", bold=True)
            print_rows(rows[:limit])
            if rest := _rest(len(rows), limit):
                click.echo(rest.strip())
    for gap in found.gaps:
        click.secho(f"\n{gap.what}: {len(gap.places)}", bold=True)
        click.echo(f"{', '.join(gap.places[:most])}{_rest(len(gap.places), most)}. See: anxdb {gap.command}")
    click.echo(f"\nNext: {found.next_command}")


def _rest(count: int, limit: int | None) -> str:
    return f" and {count - limit} more (--all)" if limit and count > limit else ""
