"""Tells the differences that nobody made on purpose."""
