"""Holds what the user asked for."""
