"""Decides what a run visits, and whether to believe it."""
