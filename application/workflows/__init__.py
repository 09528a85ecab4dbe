"""Chains use cases."""
