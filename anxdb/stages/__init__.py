"""Each stage finds what is missing, computes it and stores it."""
