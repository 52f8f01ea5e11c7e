"""One format a file: bytes in, a recording or checked rows out."""
