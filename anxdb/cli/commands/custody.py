"""`anxdb check`, `withdraw`, `backup`, `restore`, `upgrade` and `move-record`."""

from pathlib import Path

import click

from anxdb.cli.app import cli, cohort_option, open_study, study_path, yes_option


@cli.command()
@click.option(
    "--mend",
    is_flag=True,
    help="Forget damaged derived files, delete superseded ones, and recover a lost key.",
)
def check(mend: bool) -> None:
    """Verify the record's constraints and every file's checksum.

    Exits with 0 when the study is sound.

    \b
    Example:
      anxdb check
    """
    from anxdb.db.store import unlisted_files
    from anxdb.lab import integrity

    study = open_study()
    if mend:
        click.echo(f"Reclaimed {integrity.mend(study) / 1e6:,.1f} MB.")
    problems = integrity.find_problems(study)
    for problem in problems:
        click.echo(f"{problem.what} {problem.remedy}")
    if orphans := unlisted_files(study):
        click.echo(
            f"Superseded or orphaned files, never read: {len(orphans)}. Reclaim with: anxdb check --mend"
        )
    if problems:
        raise click.ClickException(f"Problems found: {len(problems)}.")
    click.echo("The study is sound.")


@cli.command()
@click.argument("participant")
@cohort_option
@yes_option
def withdraw(participant: str, cohort: str | None, yes: bool) -> None:
    """Erase a person from the study, for good.

    Shows what will go, and asks first. To set data aside and keep it, see `anxdb exclude`.

    \b
    Example:
      anxdb withdraw P03
    """
    from anxdb.lab import withdrawal
    from anxdb.lab.participants import WithdrawnError

    study = open_study()
    if withdrawal.has_unfinished_withdrawal(study):
        withdrawal.finish_withdrawals(study)
        click.echo("Finished a withdrawal that had been interrupted.", err=True)
    try:
        plan = withdrawal.plan_withdrawal(study, participant, cohort)
    except WithdrawnError:
        click.echo(f"{participant} has already been erased.")
        return
    click.echo(f"This erases {' and '.join(plan.enrolments.values())}:")
    for name, count in plan.counts.items():
        click.echo(f"{count:6}  {name}")
    click.echo(
        "Their predictions and the reports inside the study go too. Results that used them become stale."
    )
    for copy in plan.copies:
        click.echo(f"Will still hold them: {copy}")
    if not yes:
        click.confirm("Erase? This cannot be undone.", abort=True, err=True)
    for copy in withdrawal.withdraw(study, plan).copies:
        if copy not in plan.copies:
            click.echo(f"Will still hold them: {copy}")
    click.echo(
        "Erased. The original recordings and sheets, and any files saved from queries, are yours to delete."
    )
    if study.settings.database:
        click.echo("Ask PostgreSQL's administrator to run VACUUM FULL, and to expire its logs and backups.")


@cli.command()
@click.argument("folder", metavar="[DIR]", type=click.Path(path_type=Path), required=False)
def backup(folder: Path | None) -> None:
    """Copy the study to a folder outside it, while others go on working.

    DIR defaults to STUDY-backups beside the study. If it holds other things, the backup is a dated folder
    in it.

    \b
    Example:
      anxdb backup ../safe/march
    """
    from anxdb.lab.backup import backup

    click.echo(f"Backed up to {backup(open_study(), folder)}")


@cli.command()
@click.argument("source", metavar="BACKUP", type=click.Path(path_type=Path))
@click.argument("folder", metavar="[DIR]", type=click.Path(path_type=Path), required=False)
@yes_option
def restore(source: Path, folder: Path | None, yes: bool) -> None:
    """Verify a backup and restore it, to a new DIR or over the study.

    People who have withdrawn since stay withdrawn. A study that is replaced is backed up first.

    \b
    Example:
      anxdb restore ../safe/march ../march-again
    """
    from anxdb.db.settings import SETTINGS_FILE, find_study
    from anxdb.lab.restore import restore

    folder = folder or study_path() or find_study()
    if (folder / SETTINGS_FILE).exists() and not yes:
        click.confirm(f"Replace the study in {folder} with {source}?", abort=True, err=True)
    if safety := restore(source.resolve(), folder.resolve()):
        click.echo(f"What was there is kept in {safety}")
    click.echo(f"Restored {source} to {folder}")


@cli.command()
def upgrade() -> None:
    """Bring a study made by an older anxdb to this one's format, after backing it up.

    \b
    Example:
      anxdb upgrade
    """
    from anxdb.db.study import Study
    from anxdb.lab.backup import upgrade

    safety = upgrade(Study(study_path(), accept_old=True))
    click.echo(f"Upgraded. The study as it was is in {safety}" if safety else "The study is up to date.")
