"""Turns two states of a site into events."""
