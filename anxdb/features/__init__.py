"""Windows and their features. Arrays in, arrays out."""
