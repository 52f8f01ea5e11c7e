"""Folds, classifiers and metrics. Arrays in, arrays out."""
