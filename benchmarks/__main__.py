"""`python -m benchmarks [NAME...] [--full]`: run the benchmarks and print one table."""

import pkgutil
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.harness import Row, print_table

NAMES = sorted(
    {each.name for each in pkgutil.iter_modules([str(Path(__file__).parent)])}
    - {"__main__", "harness", "known_truth"}
)


def measure_all(names: tuple[str, ...], full: bool) -> Iterator[Row]:
    for name in names or NAMES:
        with TemporaryDirectory(prefix="anxdb-bench-") as scratch:
            yield from import_module(f"benchmarks.{name}").measure(Path(scratch), full)


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
@click.option("--full", is_flag=True, help="Use the paper's size and ten times that.")
def main(names: tuple[str, ...], full: bool) -> None:
    """Run the named benchmarks, or all."""
    print_table(measure_all(names, full))


if __name__ == "__main__":
    main()
