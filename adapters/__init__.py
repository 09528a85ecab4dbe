"""Translations between the ports and the world: HTTP, files, SQLite, parsers."""
