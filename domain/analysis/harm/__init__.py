"""Keeps each harm open as an error until it is mended, whichever analyzers are chosen."""
