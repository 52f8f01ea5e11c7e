"""The kinds of signal, each the `KIND` of its module. A module added here is found without being listed."""
