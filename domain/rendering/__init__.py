"""Holds the rules for a browser."""
