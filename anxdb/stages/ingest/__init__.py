"""Bringing sheets, signal files and whole cohorts into a study. Each import is all or nothing."""
