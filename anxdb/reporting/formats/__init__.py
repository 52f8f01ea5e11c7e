"""One module for each format that a table is written in. In all of them, users' text stays text."""
