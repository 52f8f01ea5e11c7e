"""Looking after a study: making, backing up, restoring, checking and moving it, withdrawal, and accounts."""
