"""`anxdb session`."""

import click

from anxdb.cli.app import cli, cohort_option, format_option, open_study, reason_option


@cli.group()
def session() -> None:
    """Open sessions and seat up to three people in each.

    \b
    Example:
      anxdb session add P01 P02 P03
    """


@session.command("add")
@click.argument("participants", nargs=-1)
@click.option("--code", help="The session's code. Default: the next of S001, S002 and so on.")
@click.option("--protocol", metavar="RECIPE", help="Default: the one named in study.toml.")
@click.option("--cohort", metavar="NAME", default="lab", show_default=True)
def add_session(participants: tuple[str, ...], code: str | None, protocol: str | None, cohort: str) -> None:
    """Open a session, with PARTICIPANTS in seats P1 to P3.

    \b
    Example:
      anxdb session add P01 P02 P03 --code S001
    """
    from anxdb.lab.cohorts import ensure_cohort
    from anxdb.lab.participants import find_participant
    from anxdb.lab.sessions import open_session, seat

    with open_study().write() as db:
        opened = open_session(db, ensure_cohort(db, cohort), code, protocol)
        for each in participants:
            seat(db, opened, find_participant(db, each, cohort))
        seats = "".join(f" Seat P{each.number}: {each.participant.code}." for each in opened.seats)
    click.echo(f"Opened session {opened.code}.{seats}")


@session.command("edit")
@click.argument("code", metavar="SESSION")
@click.option("--code", "new_code", help="A new code.")
@click.option("--protocol", metavar="RECIPE")
@click.option("--close/--reopen", default=None, help="Mark the session as over, or not.")
@cohort_option
@reason_option
def edit_session(
    code: str,
    new_code: str | None,
    protocol: str | None,
    close: bool | None,
    cohort: str | None,
    reason: str | None,
) -> None:
    """Close, reopen or correct a session.

    \b
    Example:
      anxdb session edit S001 --close
    """
    from anxdb.lab import sessions

    if new_code is None and protocol is None and close is None:
        raise click.UsageError("Say what to change, such as --close.")
    with open_study().write(reason=reason) as db:
        found = sessions.find_session(db, code, cohort)
        if new_code is not None:
            sessions.rename_session(db, found, new_code)
        if protocol is not None:
            sessions.set_protocol(db, found, protocol)
        if close:
            sessions.close_session(db, found)
        elif close is not None:
            found.closed_at = None
    click.echo(f"Changed session {found.code}.")


@session.command("seat")
@click.argument("code", metavar="SESSION")
@click.argument("participant")
@click.option(
    "--seat", type=click.Choice(["P1", "P2", "P3"], case_sensitive=False), help="Default: first free."
)
@click.option("--ecg-device", metavar="NAME", help="The ECG unit's name, as in its exports.")
@click.option("--eda-device", metavar="NAME", help="The EDA unit's name, as in its exports.")
@click.option("--remove", is_flag=True, help="Free their seat instead.")
@cohort_option
@reason_option
def seat_participant(
    code: str,
    participant: str,
    seat: str | None,
    remove: bool,
    cohort: str | None,
    reason: str | None,
    **devices: str | None,
) -> None:
    """Seat someone, or register the devices that they wear.

    \b
    Example:
      anxdb session seat S001 P01 --ecg-device Shimmer_A1B2 --eda-device Shimmer_C3D4
    """
    from anxdb.lab import sessions
    from anxdb.lab.participants import find_participant

    with open_study().write(reason=reason) as db:
        found = sessions.find_session(db, code, cohort)
        person = find_participant(db, participant, found.cohort.name)
        if remove:
            sessions.unseat(db, found, person)
            place = "no seat"
        else:
            place = (
                f"seat P{sessions.seat(db, found, person, int(seat[1]) if seat else None, **devices).number}"
            )
    click.echo(f"{person.code} has {place} in session {found.code}.")


@session.command("note")
@click.argument("code", metavar="SESSION")
@click.argument("text")
@click.option("--participant", metavar="CODE", help="Whom it is about, so that a withdrawal erases it.")
@cohort_option
def note(code: str, text: str, participant: str | None, cohort: str | None) -> None:
    """Write a note on a session.

    \b
    Example:
      anxdb session note S001 "An electrode came loose" --participant P01
    """
    from anxdb.lab.participants import find_participant
    from anxdb.lab.sessions import add_note, find_session

    with open_study().write() as db:
        found = find_session(db, code, cohort)
        add_note(
            db, found, text, find_participant(db, participant, found.cohort.name) if participant else None
        )
    click.echo(f"Noted on session {found.code}.")


@session.command("list")
@click.option("--cohort", metavar="NAME", help="Only this cohort.")
@format_option
def list_sessions(cohort: str | None, output_format: str) -> None:
    """List the sessions.

    \b
    Example:
      anxdb session list
    """
    from anxdb.cli.output import print_listing

    print_listing(open_study(), "select * exclude (session_id) from sessions", output_format, cohort)
