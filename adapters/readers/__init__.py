"""The PageReader port, on two HTML parsers."""
