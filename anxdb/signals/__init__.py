"""Filters, beats and skin conductance responses. Arrays in, arrays out."""
