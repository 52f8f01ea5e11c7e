"""The methods of `Study`, a file for each group of commands.

A method is named for its command, and a keyword for its option. Each imports what it uses when it is called,
so that opening a study never waits for scikit-learn.
"""
