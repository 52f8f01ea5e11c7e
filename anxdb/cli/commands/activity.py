"""`anxdb activity` and `anxdb paq`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from anxdb.cli.app import (
    Command,
    cli,
    cohort_option,
    format_option,
    listing_options,
    open_study,
    reason_option,
)

if TYPE_CHECKING:
    from sqlalchemy.orm import Session

    from anxdb.db.models.activities import Activity

LABELS = {"1": 1, "anxious": 1, "0": 0, "non-anxious": 0, "none": None}

session_option = click.option("--session", metavar="CODE", help="Default: the participant's open session.")
label_option = click.option(
    "--label",
    type=click.Choice(list(LABELS), case_sensitive=False),
    help="A stated condition. It comes before a questionnaire's label.",
)


def names_an_activity(command: Command) -> Command:
    """Add the arguments and options that pick out one logged activity, for `changing`."""
    for parameter in (
        cohort_option,
        click.option("--repeat", type=int, metavar="N", help="Which time, if they did it more than once."),
        click.option("--session", metavar="CODE", help="Which session, if they did it in more than one."),
        click.argument("name", metavar="ACTIVITY"),
        click.argument("participant"),
    ):
        command = parameter(command)
    return command


@contextmanager
def changing(
    participant: str,
    name: str,
    session: str | None,
    repeat: int | None,
    cohort: str | None,
    reason: str | None = None,
) -> Iterator[tuple["Session", "Activity"]]:
    """A transaction, and the activity that the command line names."""
    from anxdb.lab.activities import find_activity
    from anxdb.lab.participants import find_participant

    with open_study().write(reason=reason) as db:
        yield db, find_activity(db, find_participant(db, participant, cohort), name, session, repeat)


@cli.group()
def activity() -> None:
    """Log what each participant did, and when.

    \b
    Example:
      anxdb activity start P01 speech
    """


@activity.command("start")
@click.argument("participants", nargs=-1, required=True)
@click.argument("name", metavar="ACTIVITY")
@session_option
@cohort_option
def start(participants: tuple[str, ...], name: str, session: str | None, cohort: str | None) -> None:
    """Start an activity now, for one participant or several.

    \b
    Example:
      anxdb activity start P01 P02 P03 baseline
    """
    from anxdb.db.models.base import now
    from anxdb.lab.activities import start_activity
    from anxdb.lab.participants import find_participant
    from anxdb.lab.sessions import session_for

    instant = now()
    with open_study().write() as db:
        people = [find_participant(db, code, cohort) for code in participants]
        for person in people:
            start_activity(db, person, name, session_for(db, person, session), instant)
    click.echo(f"Started {name} for {', '.join(person.code for person in people)}.")


@activity.command("stop")
@click.argument("participants", nargs=-1, required=True)
@cohort_option
def stop(participants: tuple[str, ...], cohort: str | None) -> None:
    """Stop what these participants are doing, now.

    \b
    Example:
      anxdb activity stop P01 P02 P03
    """
    from anxdb.db.models.base import now
    from anxdb.lab.activities import describe_activity, stop_activity
    from anxdb.lab.participants import find_participant

    instant = now()
    with open_study().write() as db:
        stopped = [stop_activity(db, find_participant(db, code, cohort), instant) for code in participants]
        lines = [f"Stopped {describe_activity(db, each)}." for each in stopped]
    click.echo("\n".join(lines))


@activity.command("add")
@click.argument("participant")
@click.argument("name", metavar="ACTIVITY")
@click.option("--start", metavar="TIME", help="A time alone is on the session's day.")
@click.option("--end", metavar="TIME", help="A time alone is on the day of the start.")
@label_option
@session_option
@cohort_option
def add_activity(
    participant: str,
    name: str,
    label: str | None,
    session: str | None,
    cohort: str | None,
    **times: str | None,
) -> None:
    """Type in an activity that is over.

    \b
    Example:
      anxdb activity add P01 speech --start "2026-03-02 10:05:00" --end 10:07:30
    """
    from anxdb.lab.activities import describe_activity, log_activity, read_times
    from anxdb.lab.participants import find_participant
    from anxdb.lab.sessions import session_for

    with open_study().write() as db:
        person = find_participant(db, participant, cohort)
        sitting = session_for(db, person, session)
        start, end = read_times(db, times["start"], times["end"], sitting.opened_at if sitting else None)
        logged = log_activity(db, person, name, sitting, start, end, LABELS[label or "none"])
        line = f"Logged {describe_activity(db, logged)}."
    click.echo(line)


@activity.command("edit")
@names_an_activity
@click.option("--start", metavar="TIME", help="A time alone is on the activity's own day.")
@click.option("--end", metavar="TIME")
@click.option("--name", "new_name", help="A new name.")
@label_option
@reason_option
def edit_activity(
    start: str | None, end: str | None, new_name: str | None, label: str | None, **which: Any
) -> None:
    """Correct an activity. Results that used it become stale.

    \b
    Example:
      anxdb activity edit P01 speech --end 10:07:45 --reason "stopped early"
    """
    from anxdb.lab.activities import Changes, describe_activity, edit_activity, read_times

    if not (start or end or new_name or label):
        raise click.UsageError("Say what to change, such as --end 10:07:45.")
    with changing(**which) as (db, found):
        started_at, ended_at = read_times(db, start, end, found.started_at)
        changes = Changes(
            name=new_name or found.name,
            started_at=started_at or found.started_at,
            ended_at=ended_at or found.ended_at,
            stated_label=LABELS[label] if label else found.stated_label,
        )
        line = f"Changed {describe_activity(db, edit_activity(db, found, **changes))}."
    click.echo(line)


@activity.command("delete")
@names_an_activity
@reason_option
def delete_activity(**which: Any) -> None:
    """Remove an activity that was logged by mistake. The audit trail keeps its values.

    \b
    Example:
      anxdb activity delete P01 speech --repeat 2 --reason "logged twice"
    """
    from anxdb.lab.activities import delete_activity, describe_activity

    with changing(**which) as (db, found):
        line = f"Deleted {describe_activity(db, found)}."
        delete_activity(db, found)
    click.echo(line)


@activity.command("list")
@listing_options
@format_option
def list_activities(output_format: str, **only: str | None) -> None:
    """List the activities.

    \b
    Example:
      anxdb activity list --participant P01
    """
    from anxdb.cli.output import print_listing

    query = "select * exclude (activity_id, participant_id, person_id, session_id, simulated) from activities"
    print_listing(open_study(), query, output_format, **only)


@cli.group()
def paq() -> None:
    """Record and correct the post-activity questionnaire.

    \b
    Example:
      anxdb paq add P01 speech 4 2 3 4 3
    """


@paq.command("add")
@names_an_activity
@click.argument("answers", nargs=-1, required=True)
def add_paq(answers: tuple[str, ...], **which: Any) -> None:
    """Record ANSWERS exactly as they were given: in order, with - for a blank, or as Q3=4.

    Reversed questions are reversed for you.

    \b
    Example:
      anxdb paq add P01 speech 4 2 3 4 3
    """
    from anxdb.lab.responses import describe_response, read_answers, record_response

    with changing(**which) as (db, found):
        line = describe_response(record_response(db, found, read_answers(db, found, answers)))
    click.echo(line)


@paq.command("edit")
@names_an_activity
@click.argument("answers", nargs=-1, required=True)
@click.option("--reason", required=True, help="Why, for the audit trail.")
def edit_paq(answers: tuple[str, ...], **which: Any) -> None:
    """Correct ANSWERS. Q3=- removes one.

    \b
    Example:
      anxdb paq edit P01 speech Q3=4 --reason "misread form"
    """
    from anxdb.lab.responses import correct_response, describe_response, read_answers

    with changing(**which) as (db, found):
        line = describe_response(correct_response(db, found, read_answers(db, found, answers)))
    click.echo(line)


@paq.command("list")
@listing_options
@format_option
def list_paqs(output_format: str, **only: str | None) -> None:
    """List the answers, scores and labels.

    \b
    Example:
      anxdb paq list --format csv
    """
    from anxdb.cli.output import print_listing

    query = "select * exclude (activity_id, participant_id, recorded_at) from paq_responses"
    print_listing(open_study(), query, output_format, **only)
