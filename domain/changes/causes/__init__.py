"""Tells each edit once. Causes are derived from events when they are read."""
