"""Simulated people, their signals, and whole studies of them."""
