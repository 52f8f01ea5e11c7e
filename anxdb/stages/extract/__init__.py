"""Extraction: from each activity's recordings to its windows and features."""
