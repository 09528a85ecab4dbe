"""Findings with a history: which faults are one, and when each came and went."""
