"""Defines what an archive stores."""
