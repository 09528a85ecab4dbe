"""Declares what adapters supply."""
