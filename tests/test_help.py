import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest

from anxdb.cli import main

ROOT = Path(__file__).parents[1]


def commands(group=main, path=()):
    yield path, group
    for name, command in getattr(group, "commands", {}).items():
        yield from commands(command, (*path, name))


def assert_parses(words):
    """Check a command line's names and options, without running it or looking at files."""
    command = main
    while command is not None:
        with click.Context(command, **command.context_settings) as context:
            _, words, _ = command.make_parser(context).parse_args(list(words))
        command, words = (command.commands[words[0]], words[1:]) if words else (None, [])


@pytest.mark.parametrize(
    ("path", "command"), list(commands()), ids=lambda each: " ".join(each) if isinstance(each, tuple) else ""
)
def test_every_help_has_an_example_that_parses(path, command):
    example = command.help.partition("Example:")[2].replace("\\\n", " ")
    lines = [shlex.split(line) for line in example.splitlines() if line.strip().startswith("anxdb ")]
    assert any(set(path) <= set(words) for words in lines)
    for words in lines:
        assert_parses(words[1:])


def test_every_command_is_in_the_manual():
    manual = "".join(
        page.read_text(encoding="utf-8") for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    )
    missing = [name for name in main.commands if f" {name}" not in manual and f"`{name}" not in manual]
    assert not missing


def test_help_loads_no_heavy_library():
    script = "import sys, anxdb.cli; print(*{'numpy', 'sqlalchemy', 'pydantic', 'duckdb'} & set(sys.modules))"
    assert not subprocess.check_output([sys.executable, "-c", script]).strip()
