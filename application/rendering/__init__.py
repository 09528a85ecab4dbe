"""Visits that run the page in a browser."""
