"""Arrays in, estimates out: contrasts between classes, and distances between datasets."""
