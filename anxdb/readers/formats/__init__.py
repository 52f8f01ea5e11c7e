"""Signal formats, one to a module. A module added here is found without being listed.

Each has `recognises(path, head) -> bool`, given the file's first bytes, and `read(path, hints) ->
list[Recording]`, which reports rates, units and starts as the file states them. A file that none
recognises is read as a plain table.
"""
