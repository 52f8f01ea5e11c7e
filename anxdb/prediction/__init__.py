"""Saved models: their cards and files, and scoring new recordings with them."""
