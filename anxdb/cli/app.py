"""The root command, and the options that several commands share.

Commands import what they use when they run, so that `--help` never waits for NumPy or SQLAlchemy.
"""

import io
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from anxdb.errors import AnxdbError

if TYPE_CHECKING:
    from anxdb.db.study import Study

Command = TypeVar("Command", bound=Callable[..., Any])

INTERRUPTED = 130


class _Root(click.Group):
    """Turns the errors that a user can mend into one message and exit status 1."""

    def main(self, *args: Any, **options: Any) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                # Windows gives a file or a pipe the local code page, which lacks most of the world's letters.
                stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
        return super().main(*args, **options)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except AnxdbError as error:
            raise click.ClickException(str(error)) from error
        except BrokenPipeError:
            raise
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            message = f"{place}{error.strerror or error}. Mend that and run the command again."
            raise click.ClickException(message) from error
        except KeyboardInterrupt:
            click.echo("\nInterrupted. What was finished is kept; run the command again to go on.", err=True)
            ctx.exit(INTERRUPTED)


@click.group(cls=_Root, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.option(
    "-C",
    "study",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The study. Default: $ANXDB_STUDY, else the study at or above this folder.",
)
@click.version_option(package_name="anxdb")
def cli(study: Path | None) -> None:
    """From an ECG and EDA lab session to the tables of a paper.

    \b
    Example:
      anxdb demo my-demo
      anxdb -C my-demo status
    """


def study_path() -> Path | None:
    """The folder given with -C, if any."""
    path: Path | None = click.get_current_context().find_root().params["study"]
    return path


def open_study() -> "Study":
    """The study that the command line means."""
    from anxdb.db.study import Study

    return Study(study_path())


cohort_option = click.option("--cohort", metavar="NAME", help="The cohort, if the code is in more than one.")
reason_option = click.option("--reason", help="Why, for the audit trail.")
yes_option = click.option("--yes", is_flag=True, help="Do not ask for confirmation.")
format_option = click.option(
    "--format",
    "output_format",
    type=click.Choice(["table", "csv", "json"]),
    default="table",
    show_default=True,
)
jobs_option = click.option("--jobs", type=click.IntRange(min=1), help="Workers. Default: one for each core.")


def worker_options(command: Command) -> Command:
    """Add --jobs and --scheduler, the arguments of `anxdb.parallel.Workers`."""
    scheduler = click.option(
        "--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address."
    )
    return jobs_option(scheduler(command))


def listing_options(command: Command) -> Command:
    """Add --cohort and --participant, which narrow a list."""
    cohort = click.option("--cohort", metavar="NAME", help="Only this cohort.")
    return cohort(click.option("--participant", metavar="CODE", help="Only this participant.")(command))
