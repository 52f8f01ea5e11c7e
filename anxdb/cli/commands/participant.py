"""`anxdb participant` and `anxdb dataset`."""

from typing import Any

import click

from anxdb.cli.app import (
    Callback,
    cli,
    cohort_option,
    format_option,
    open_study,
    reason_option,
    require_a_change,
)
from anxdb.cli.output import print_listing


def detail_options(command: Callback) -> Callback:
    """Add an option for each thing that may be known of a participant."""
    for option in (
        click.option("--consent", is_flag=True, default=None, help="Record that they have consented, now."),
        click.option("--home-location", help="Such as urban or rural."),
        click.option("--gender"),
        click.option("--age", type=float, help="In years."),
        click.option("--person", help="An identifier that links this person's enrolments across cohorts."),
    ):
        command = option(command)
    return command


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
def add_participant(**options: Any) -> None:
    """Enrol a participant under a code. Never use their name.

    \b
    Example:
      anxdb participant add P01 --age 21 --gender female --consent
    """
    enrolled = open_study().participant_add(**options)
    click.echo(f"Enrolled {enrolled.participant} in cohort {enrolled.cohort}.")


@participant.command("edit")
@click.argument("participant", metavar="CODE")
@cohort_option
@click.option("--code", help="A new code.")
@detail_options
@reason_option
def edit_participant(**options: Any) -> None:
    """Correct a participant's details. An empty text clears one.

    \b
    Example:
      anxdb participant edit P01 --age 22 --reason "misread form"
    """
    require_a_change(options, "--age 22", "participant")
    click.echo(f"Changed {open_study().participant_edit(**options).participant}.")


@participant.command("list")
@click.option("--cohort", metavar="NAME", help="Only this cohort.")
@format_option
def list_participants(output_format: str, **only: str | None) -> None:
    """List the participants.

    \b
    Example:
      anxdb participant list --cohort lab
    """
    print_listing(open_study(), "participant", output_format, **only)


def class_options(command: Callback) -> Callback:
    """Add the names of a dataset's two classes."""
    positive = click.option("--positive-class", metavar="NAME", help="What label 1 means, if not anxious.")
    negative = click.option(
        "--negative-class", metavar="NAME", help="What label 0 means, if not non-anxious."
    )
    return positive(negative(command))


@cli.group()
def dataset() -> None:
    """Define the datasets that experiments use.

    \b
    Example:
      anxdb dataset list
    """


@dataset.command("add")
@click.argument("name")
@click.option("--cohort", metavar="NAME", default="lab", show_default=True)
@click.option("--activity", metavar="NAME", multiple=True, help="Default: all that have labels.")
@class_options
def add_dataset(**options: Any) -> None:
    """Make a dataset from some of a cohort's activities.

    \b
    Example:
      anxdb dataset add alone --activity speech --activity interview
    """
    click.echo(f"Made dataset {open_study().dataset_add(**options).dataset}.")


@dataset.command("edit")
@click.argument("name")
@class_options
@reason_option
def edit_dataset(**options: Any) -> None:
    """Say what a dataset's labels mean, for reports.

    \b
    Example:
      anxdb dataset edit workload --positive-class 3-back --negative-class 0-back
    """
    found = open_study().dataset_edit(**options)
    click.echo(f"In {found.dataset}, 1 is {found.positive_class} and 0 is {found.negative_class}.")


@dataset.command("list")
@format_option
def list_datasets(output_format: str) -> None:
    """List the datasets, with their class balance.

    \b
    Example:
      anxdb dataset list
    """
    print_listing(open_study(), "dataset", output_format)
