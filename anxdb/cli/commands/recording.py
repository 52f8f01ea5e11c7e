"""`anxdb recording`, `anxdb exclude` and `anxdb include`."""

import click

from anxdb.cli.app import (
    cli,
    cohort_option,
    format_option,
    listing_options,
    open_study,
    reason_option,
    yes_option,
)


@cli.group()
def recording() -> None:
    """List and correct the imported recordings.

    \b
    Example:
      anxdb recording list
    """


@recording.command("list")
@listing_options
@format_option
def list_recordings(output_format: str, **only: str | None) -> None:
    """List the recordings, with the numbers that other commands know them by.

    \b
    Example:
      anxdb recording list --participant P01
    """
    from anxdb.cli.output import print_listing

    query = """
        select signal_file_id as recording, cohort, participant, signal, rate, unit, started_at,
            clock_offset_s, duration_s, device, source_name
        from signal_files
    """
    print_listing(open_study(), query, output_format, **only)


@recording.command("edit")
@click.argument("number", metavar="RECORDING", type=int)
@click.option("--clock-offset", type=float, metavar="SECONDS", required=True, help="Added to its clock.")
@reason_option
def edit_recording(number: int, clock_offset: float, reason: str | None) -> None:
    """Correct a recording's clock. For a device that ran 12 s fast, give -12.

    \b
    Example:
      anxdb recording edit 1 --clock-offset -12 --reason "compared with the lab clock"
    """
    from anxdb.lab.recordings import find_recording, set_clock_offset

    with open_study().write(reason=reason) as db:
        found = find_recording(db, number)
        set_clock_offset(found, clock_offset)
    click.echo(f"Recording {number} ({found.source_name}) has a clock offset of {clock_offset:g} s.")


@recording.command("delete")
@click.argument("number", metavar="RECORDING", type=int)
@reason_option
@yes_option
def delete_recording(number: int, reason: str | None, yes: bool) -> None:
    """Remove a misfiled recording. To keep it but not use it, see `anxdb exclude`.

    \b
    Example:
      anxdb recording delete 7 --reason "the wrong person's file"
    """
    from anxdb.lab.recordings import delete_recording, find_recording

    study = open_study()
    with study.read() as db:
        found = find_recording(db, number)
        what = f"{found.participant.code}'s {found.signal} from {found.source_name}"
    if not yes:
        click.confirm(f"Delete {what}? Only its original file can bring it back.", abort=True, err=True)
    with study.write(reason=reason) as db:
        delete_recording(db, find_recording(db, number))
    click.echo(f"Deleted {what}.")


@cli.command()
@click.argument("participant", required=False)
@click.option(
    "--recording", "number", type=int, metavar="N", help="A recording, from `anxdb recording list`."
)
@click.option("--seconds", type=float, nargs=2, metavar="FROM TO", help="Only this stretch of the recording.")
@click.option("--reason", required=True, help="Why.")
@cohort_option
def exclude(
    participant: str | None,
    number: int | None,
    seconds: tuple[float, float] | None,
    reason: str,
    cohort: str | None,
) -> None:
    """Set aside a participant, a recording or a stretch of one, without erasing it.

    \b
    Example:
      anxdb exclude P02 --reason "took beta blockers"
      anxdb exclude --recording 1 --seconds 300 340 --reason "electrode came loose"
    """
    from anxdb.lab.participants import find_participant
    from anxdb.lab.recordings import exclude, find_recording

    if (participant is None) == (number is None):
        raise click.UsageError("Name either a participant or a --recording.")
    with open_study().write(reason=reason) as db:
        subject = (
            find_participant(db, participant, cohort) if participant else find_recording(db, number or 0)
        )
        exclusion = exclude(db, subject, reason, seconds)
    click.echo(f"Excluded. Results that used it are now stale. Undo with: anxdb include {exclusion.id}")


@cli.command()
@click.argument("exclusion", type=int)
@reason_option
def include(exclusion: int, reason: str | None) -> None:
    """Undo an exclusion. `anxdb sql "from exclusions"` gives their numbers.

    \b
    Example:
      anxdb include 1
    """
    from anxdb.lab.recordings import include

    with open_study().write(reason=reason) as db:
        include(db, exclusion)
    click.echo(f"Undid exclusion {exclusion}.")
