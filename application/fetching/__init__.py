"""Takes a request to its outcome."""
