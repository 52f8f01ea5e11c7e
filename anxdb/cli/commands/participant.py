"""`anxdb participant` and `anxdb dataset`."""

from typing import Any

import click

from anxdb.cli.app import Command, cli, cohort_option, format_option, open_study, reason_option


def detail_options(command: Command) -> Command:
    """Add an option for each thing that may be known of a participant."""
    for option in (
        click.option("--consent", is_flag=True, help="Record that they have consented, now."),
        click.option("--home-location", help="Such as urban or rural."),
        click.option("--gender"),
        click.option("--age", type=float, help="In years."),
        click.option("--person", help="An identifier that links this person's enrolments across cohorts."),
    ):
        command = option(command)
    return command


def given_details(consent: bool, **details: Any) -> dict[str, Any]:
    """The details that the command line gave."""
    from anxdb.db.models.base import now

    details["consented_at"] = now() if consent else None
    return {name: value for name, value in details.items() if value is not None}


@cli.group()
def participant() -> None:
    """Enrol people.

    \b
    Example:
      anxdb participant add P01 --consent
    """


@participant.command("add")
@click.argument("code")
@click.option("--cohort", metavar="NAME", default="lab", show_default=True)
@detail_options
def add_participant(code: str, cohort: str, **details: Any) -> None:
    """Enrol a participant under a code. Never use their name.

    \b
    Example:
      anxdb participant add P01 --age 21 --gender female --consent
    """
    from anxdb.lab.cohorts import ensure_cohort
    from anxdb.lab.participants import enrol_new

    with open_study().write() as db:
        enrolled = enrol_new(db, ensure_cohort(db, cohort), code, **given_details(**details))
    click.echo(f"Enrolled {enrolled.code} in cohort {enrolled.cohort.name}.")


@participant.command("edit")
@click.argument("code")
@cohort_option
@click.option("--code", "new_code", help="A new code.")
@detail_options
@reason_option
def edit_participant(
    code: str, cohort: str | None, new_code: str | None, reason: str | None, **details: Any
) -> None:
    """Correct a participant's details. An empty text clears one.

    \b
    Example:
      anxdb participant edit P01 --age 22 --reason "misread form"
    """
    from anxdb.lab.participants import edit_participant, find_participant

    changes = given_details(**details)
    if not changes and new_code is None:
        raise click.UsageError("Say what to change, such as --age 22.")
    with open_study().write(reason=reason) as db:
        found = find_participant(db, code, cohort)
        edit_participant(db, found, new_code, **changes)
    click.echo(f"Changed {found.code}.")


@participant.command("list")
@click.option("--cohort", metavar="NAME", help="Only this cohort.")
@format_option
def list_participants(cohort: str | None, output_format: str) -> None:
    """List the participants.

    \b
    Example:
      anxdb participant list --cohort lab
    """
    from anxdb.cli.output import print_listing

    query = "select * exclude (participant_id, person_id) from participants"
    print_listing(open_study(), query, output_format, cohort)


def class_options(command: Command) -> Command:
    """Add the names of a dataset's two classes."""
    positive = click.option("--positive-class", metavar="NAME", help="What label 1 means, if not anxious.")
    negative = click.option(
        "--negative-class", metavar="NAME", help="What label 0 means, if not non-anxious."
    )
    return positive(negative(command))


@cli.group()
def dataset() -> None:
    """Name the choices of labelled activities that experiments use.

    \b
    Example:
      anxdb dataset list
    """


@dataset.command("add")
@click.argument("name")
@click.option("--cohort", metavar="NAME", default="lab", show_default=True)
@click.option(
    "--activity", "activities", metavar="NAME", multiple=True, help="Default: all that have labels."
)
@class_options
def add_dataset(
    name: str,
    cohort: str,
    activities: tuple[str, ...],
    positive_class: str | None,
    negative_class: str | None,
) -> None:
    """Make a dataset from some of a cohort's activities.

    \b
    Example:
      anxdb dataset add alone --activity speech --activity interview
    """
    from anxdb.lab import cohorts

    with open_study().write() as db:
        found = cohorts.find_cohort(db, cohort)
        added = cohorts.add_dataset(db, name, found, cohorts.known_activity_names(db, found, activities))
        cohorts.name_classes(added, positive_class, negative_class)
    click.echo(f"Made dataset {added.name}.")


@dataset.command("edit")
@click.argument("name")
@class_options
@reason_option
def edit_dataset(
    name: str, positive_class: str | None, negative_class: str | None, reason: str | None
) -> None:
    """Say what a dataset's labels mean, for reports.

    \b
    Example:
      anxdb dataset edit workload --positive-class 3-back --negative-class 0-back
    """
    from anxdb.lab.cohorts import find_dataset, name_classes

    with open_study().write(reason=reason) as db:
        found = find_dataset(db, name)
        name_classes(found, positive_class, negative_class)
    click.echo(f"In {found.name}, 1 is {found.positive_class} and 0 is {found.negative_class}.")


@dataset.command("list")
@format_option
def list_datasets(output_format: str) -> None:
    """List the datasets, with their class balance.

    \b
    Example:
      anxdb dataset list
    """
    from anxdb.cli.output import print_listing

    print_listing(open_study(), "select * exclude (dataset_id) from datasets", output_format)
