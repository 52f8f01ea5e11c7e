"""The command line: parse, call one function, print."""

import pkgutil
from importlib import import_module

from anxdb.cli import commands
from anxdb.cli.app import cli as main

for _module in pkgutil.iter_modules(commands.__path__):
    import_module(f"{commands.__name__}.{_module.name}")

__all__ = ["main"]
