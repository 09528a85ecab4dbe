"""Prints results and progress."""
