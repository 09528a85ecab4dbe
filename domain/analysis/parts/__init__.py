"""Divides pages into parts, so that axe judges each part once and not on every page."""
