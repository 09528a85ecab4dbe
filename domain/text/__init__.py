"""Shortens and compares text."""
