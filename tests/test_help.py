import re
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


def names_in_the_manual():
    """Each command that a page names, whole: after `anxdb` and its -C option, or alone in backticks."""
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    manual = "".join(page.read_text(encoding="utf-8") for page in pages)
    words = r"([a-z][a-z-]*)(?: ([a-z][a-z-]*))?"
    typed = re.findall(rf"(?:^|\$ |`)anxdb (?:-C \S+ )?{words}", "".join(code_in(manual)), re.MULTILINE)
    return typed, re.findall(rf"`{words}", manual)


def code_in(manual):
    return (f"{each}\n" for each in re.findall(r"```(?:sh|console)\n.*?```|`[^`\n]+`", manual, re.DOTALL))


def test_every_command_and_subcommand_is_in_the_manual():
    named = {path for found in names_in_the_manual() for each in found for path in (each[:1], each)}
    assert [path for path, _ in commands() if path and path not in named] == []


def test_the_manual_names_no_command_that_does_not_exist():
    for name, subcommand in names_in_the_manual()[0]:
        subcommands = getattr(main.commands[name], "commands", None)
        assert not (subcommands and subcommand) or subcommand in subcommands, (name, subcommand)


@pytest.mark.parametrize(
    "path", [path for path, each in commands() if isinstance(each, click.Group)], ids=str
)
def test_help_lists_each_command_once_with_its_whole_summary(run, path):
    listing = " ".join(run(None, *path, "--help").output.split())
    for name, command in dict(commands())[path].commands.items():
        summary = " ".join(command.help.split()).partition(". ")[0].removesuffix(".")
        assert listing.count(f" {name} {summary}.") == 1


def test_help_loads_no_heavy_library():
    script = "import sys, anxdb.cli; print(*{'numpy', 'sqlalchemy', 'pydantic', 'duckdb'} & set(sys.modules))"
    assert not subprocess.check_output([sys.executable, "-c", script]).strip()
