"""`python -m anxdb`."""

from anxdb.cli import main

main(prog_name="anxdb")
