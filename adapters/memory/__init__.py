"""Adapters that keep everything in memory, for tests and for embedders who want no files."""
