"""The rules of the visual check."""
