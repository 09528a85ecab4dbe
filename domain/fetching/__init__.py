"""Says what HTTP answers mean, and when to ask."""
