"""What staff do: enrol, log, score, exclude."""
